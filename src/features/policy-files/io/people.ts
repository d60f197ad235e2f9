import { People } from "../../../model/people.ts";
import { ALIASES_FILE } from "../../../owners/paths.ts";
import type { Verification } from "../../../owners/verify.ts";
import type { LoadContext } from "../../../reconcile/feature-io.ts";
import { isUser, lookUpStandings } from "../../../reconcile/read/people.ts";
import { policyIndex } from "../../../reconcile/read/policy.ts";
import type { FileProblem } from "../../../text/yaml.ts";
import { upcoming } from "../../upcoming.ts";
import { type PolicyFiles, VERIFY_OWNERS } from "../policy-files.ts";
import { verifyEach } from "./verify.ts";

/** Each one who is no collaborator costs a request. */
const MAX_NEW_PEOPLE = 100;

interface Addition {
  file: string;
  line: number;
  login: string;
  /** False where the base's file is broken, so that an old name cannot stop its repair. */
  isSurelyNew: boolean;
}

async function findAdditions(
  context: LoadContext<PolicyFiles>,
  changed: ReadonlyMap<string, Verification>,
): Promise<Addition[]> {
  const { thread, runtime } = context;
  const { files } = thread.revision.diff;
  const renames = new Map(files.map(({ path, previousPath }) => [path, previousPath]));
  const earlierPath = (path: string): string => renames.get(path) ?? path;
  const index = await policyIndex({ ...context, store: runtime.store }, thread.base);
  const paths = new Set([ALIASES_FILE, ...[...changed.keys()].map(earlierPath)]);
  const base = new Map<string, Verification>();
  const baseFiles = [...index].filter(([path]) => paths.has(path));
  for await (const { path, verification } of verifyEach(context, baseFiles))
    base.set(path, verification);
  const dropsAliases = files.some(
    (file) => file.path === ALIASES_FILE && file.status === "removed",
  );
  const aliasFile =
    changed.get(ALIASES_FILE) ?? (dropsAliases ? undefined : base.get(ALIASES_FILE));
  const aliases = new Set(aliasFile?.aliases);
  return [...changed].flatMap(([file, { people }]) => {
    const before = base.get(earlierPath(file));
    const old = new Set(before?.people.map(({ login }) => login));
    const isSurelyNew = !before?.problems.length && !aliasFile?.problems.length;
    return people
      .filter(({ login }) => isUser(login) && !old.has(login) && !aliases.has(login))
      .map(({ login, line }) => ({ file, line, login, isSurelyNew }));
  });
}

/** The names that the pull request adds, and that belong to no member or collaborator. */
export async function findUnknownPeople(
  context: LoadContext<PolicyFiles>,
  changed: ReadonlyMap<string, Verification>,
): Promise<Pick<Verification, "problems" | "warnings">> {
  if (![...changed.values()].some(({ people }) => people.length > 0))
    return { problems: [], warnings: [] };
  const additions = await findAdditions(context, changed);
  const logins = new Set(
    [...new Set(additions.map(({ login }) => login))].slice(0, MAX_NEW_PEOPLE),
  );
  const isFinal = context.isFinal || upcoming(context.events, [VERIFY_OWNERS]).length > 0;
  const people = new People(await lookUpStandings({ ...context, isFinal }, logins), []);
  const unknown = additions.filter(({ login }) => logins.has(login) && !people.isTrusted(login));
  const describe = ({ file, line, login }: Addition): FileProblem => ({
    file,
    line,
    cause: `"${login}" is not an alias, an organization member or a collaborator`,
  });
  const unchecked = additions
    .filter(({ login }) => !logins.has(login))
    .slice(0, 1)
    .map(({ file, line }) => ({
      file,
      line,
      cause: `only the first ${MAX_NEW_PEOPLE} new names were looked up`,
    }));
  return {
    problems: unknown.filter(({ isSurelyNew }) => isSurelyNew).map(describe),
    warnings: [...unchecked, ...unknown.filter(({ isSurelyNew }) => !isSurelyNew).map(describe)],
  };
}
