import { isDeepStrictEqual } from "node:util";
import { hasRecentTideStatus } from "../../github/open-pulls.ts";
import type { ThreadAnswer } from "../../github/thread/read.ts";
import type { Config } from "../../model/decision.ts";
import { isApp, type Login, People } from "../../model/people.ts";
import { MAX_READ_LAG } from "../../model/time.ts";
import { put, update } from "../../storage/store.ts";
import type { Runtime } from "../runtime.ts";
import { type RepoRow, repoIds, repoKey, repos } from "../tables.ts";
import { type Lookup, lookUpStandings } from "./people.ts";

export function isInShadow(
  { settings }: Runtime,
  repo: Pick<RepoRow, "owner" | "isProwAtWork">,
  config: Config,
): boolean {
  const byOperator = settings.shadowOwners.includes(repo.owner.toLowerCase());
  return byOperator || (config.settings.shadow ?? repo.isProwAtWork ?? false);
}

export function storedConfig({ configReader }: Runtime, repo: RepoRow): Config {
  return configReader.effective(repo.configFiles ?? [], repo.lastValidConfigFiles);
}

type RepoRead = Pick<ThreadAnswer, "repo" | "configFiles"> & { at: number };

/** Stores what a thread's read told about the repository as a whole, and returns the new row. */
export async function updateRepo(
  lookup: Lookup,
  row: RepoRow,
  answer: ThreadAnswer & RepoRead,
): Promise<RepoRow> {
  const { runtime } = lookup;
  const { settings } = runtime.configReader.parse(answer.configFiles);
  if (settings?.shadow !== undefined || row.isProwAtWork) return storeRepo(runtime, row, answer);
  const isProwAtWork =
    (await showsProw(lookup, answer)) ||
    (row.isProwAtWork ?? (await hasRecentTideStatus(lookup.github, answer.repo)));
  return storeRepo(runtime, row, answer, { isProwAtWork });
}

export async function storeRepo(
  { store, configReader }: Runtime,
  row: RepoRow,
  { repo, configFiles, at }: RepoRead,
  findings?: Pick<RepoRow, "isProwAtWork">,
): Promise<RepoRow> {
  const news: Partial<RepoRow> = {
    ...findings,
    owner: repo.owner,
    name: repo.name,
    details: repo,
    configFiles,
    ...(configReader.parse(configFiles).settings && { lastValidConfigFiles: configFiles }),
  };
  if (isDeepStrictEqual({ ...row, ...news }, row)) return row;
  if (repoKey(repo) !== repoKey(row)) await store.write([put(repoIds, repoKey(repo), row.id)]);
  return update(store, repos, String(row.id), (latest = row) => ({
    ...latest,
    ...news,
    ...(at < (latest.hiddenAt ?? 0) + MAX_READ_LAG && { details: { ...repo, isPrivate: true } }),
    ...(latest.isProwAtWork && { isProwAtWork: true }),
  }));
}

async function showsProw(lookup: Lookup, { thread, conversation }: ThreadAnswer): Promise<boolean> {
  if (thread.kind !== "pull") return false;
  if (thread.checks.some(({ id }) => id === "status:tide")) return true;
  const notifiers = conversation.events.flatMap((event): Login[] =>
    event.kind === "comment" &&
    event.body.startsWith("[APPROVALNOTIFIER]") &&
    !event.body.includes("<!-- bowsprit:")
      ? [event.by]
      : [],
  );
  const people = new People(await lookUpStandings(lookup, notifiers), []);
  // A workflow can be made to repeat an outsider's text. Other Apps were given write access.
  return notifiers.some((login) =>
    isApp(login) ? login !== "github-actions[bot]" : people.can(login, "write"),
  );
}
