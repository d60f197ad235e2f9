import { type LinkedPull, readLinkedPulls } from "../../../github/linked-pulls.ts";
import { fullName } from "../../../model/thread.ts";
import type { LoadContext } from "../../../reconcile/feature-io.ts";
import { isUser, lookUpAccess } from "../../../reconcile/read/people.ts";
import { threadKey } from "../../../reconcile/tables.ts";
import { neededBy } from "../graph.ts";
import { type PullName, parseDependsOn } from "../lines.ts";
import type { Dependencies, DependsOn } from "../types.ts";
import { published } from "./published.ts";

export interface Resolution extends Pick<Dependencies, "unresolved"> {
  pulls: (LinkedPull & { isInCycle: boolean })[];
}

const MAX_DEPENDENCIES = 50;

/** The same words for what is missing and what is private, so that neither gives the other away. */
const NOT_FOUND = "names no pull request that can be seen from here";
const NOT_UNDERSTOOD =
  "was not understood: write a pull request's URL on this GitHub, `owner/repo#N` or `#N`";

export function keyOf({ repo, number }: Pick<LinkedPull, "repo" | "number">): string {
  return threadKey({ repoId: repo.id, number });
}

/** Follows the descriptions outwards, with one request for each step away from the pull request. */
export async function resolve(context: LoadContext<DependsOn>): Promise<Resolution> {
  const root: LinkedPull = { ...context.thread, repo: context.repo };
  const byName = new Map<string, LinkedPull | undefined>([
    [nameOf({ ...root.repo, number: root.number }), root],
  ]);
  const pulls = new Map([[keyOf(root), root]]);
  const edges = new Map<string, string[]>();
  const unresolved: Resolution["unresolved"] = [];

  for (let frontier = root.state === "open" ? [root] : []; frontier.length > 0;) {
    const references = (await stillNeeding(context, frontier)).flatMap((from) =>
      parseDependsOn(from.body, from.repo).map((reference) => ({ from, ...reference })),
    );
    const unread = new Map(
      references.flatMap(({ target }) =>
        target && !byName.has(nameOf(target)) ? [[nameOf(target), target]] : [],
      ),
    );
    if (byName.size - 1 + unread.size > MAX_DEPENDENCIES) {
      return {
        pulls: [],
        unresolved: [
          { line: "Depends-On", why: `leads to more than ${MAX_DEPENDENCIES} pull requests` },
        ],
      };
    }
    const found = await readVisible(context, [...unread.values()]);
    for (const [index, name] of [...unread.keys()].entries()) byName.set(name, found[index]);

    frontier = [];
    for (const { from, line, target } of references) {
      const pull = target && byName.get(nameOf(target));
      if (!pull) {
        const where = from === root ? "" : ` (in ${fullName(from.repo)}#${from.number})`;
        unresolved.push({ line: line + where, why: target ? NOT_FOUND : NOT_UNDERSTOOD });
        continue;
      }
      const needed = edges.get(keyOf(from)) ?? [];
      if (!needed.includes(keyOf(pull))) edges.set(keyOf(from), [...needed, keyOf(pull)]);
      if (!pulls.has(keyOf(pull))) frontier.push(pull);
      pulls.set(keyOf(pull), pull);
    }
  }
  return {
    unresolved: unresolved.slice(0, MAX_DEPENDENCIES),
    pulls: neededBy(edges, keyOf(root)).map((key) => {
      const pull = pulls.get(key) as LinkedPull;
      const isInCycle = pull.state === "open" && neededBy(edges, key).includes(keyOf(root));
      return { ...pull, isInCycle };
    }),
  };
}

/** One that merged as part of a cycle still needs the rest, which may not have landed yet. */
async function stillNeeding(
  { runtime }: LoadContext<DependsOn>,
  pulls: readonly LinkedPull[],
): Promise<LinkedPull[]> {
  const merged = pulls.filter(({ state }) => state === "merged");
  const told = merged.length > 0 ? await runtime.store.getMany(published, merged.map(keyOf)) : [];
  return pulls.filter((pull) => pull.state === "open" || told[merged.indexOf(pull)]?.isInCycle);
}

function nameOf(name: PullName): string {
  return `${fullName(name)}#${name.number}`.toLowerCase();
}

/** Another private repository counts only from a private one, and for an author who can read it. */
async function readVisible(
  context: LoadContext<DependsOn>,
  names: PullName[],
): Promise<(LinkedPull | undefined)[]> {
  if (names.length === 0) return [];
  const { github, repo: home, thread } = context;
  const isVisible = async ({ repo }: LinkedPull): Promise<boolean> => {
    if (!repo.isPrivate || repo.id === home.id) return true;
    if (!home.isPrivate || !isUser(thread.author)) return false;
    const access = await lookUpAccess({ ...context, repo }, [thread.author]);
    return (access.get(thread.author)?.permission ?? "none") !== "none";
  };
  const pulls = await readLinkedPulls(github, home.installationId, names);
  return Promise.all(
    pulls.map(async (pull) => (pull && (await isVisible(pull)) ? pull : undefined)),
  );
}
