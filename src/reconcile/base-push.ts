import { MERGEABILITY_WAIT } from "../features/needs-rebase/needs-rebase.ts";
import { readConfigFiles } from "../github/config-files.ts";
import { type ListedPull, listOpenPulls } from "../github/open-pulls.ts";
import type { PullSummary } from "../model/decision.ts";
import { changedPaths } from "../model/thread.ts";
import { SECOND } from "../model/time.ts";
import { knownTips } from "../recovery/tables.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { put, sortable, table } from "../storage/store.ts";
import { refresh } from "./inbox.ts";
import { storedDiff } from "./read/diffs.ts";
import { governingFiles, policyIndex, type RepoAccess } from "./read/policy.ts";
import type { Runtime } from "./runtime.ts";
import { openPulls, pullsWithBase, repos } from "./tables.ts";

export const BRANCH_QUEUE = "branches";

const DEBOUNCE = SECOND;

/** By queue key. */
const pushTimes = table<number>("base-pushes");

/** Without a branch, the config may have changed, which concerns every pull request. */
export async function noteBasePush(
  runtime: Runtime,
  repoId: number,
  branch?: string,
): Promise<void> {
  const concerned = branch === undefined ? openPulls(repoId) : pullsWithBase(repoId, branch);
  if ((await runtime.store.list<unknown>(concerned, { limit: 1 })).length === 0) return;
  const key = `${repoId}/${branch ?? ""}`;
  await runtime.store.write([put(pushTimes, key, runtime.now(), MERGEABILITY_WAIT)]);
  await runtime.queue(BRANCH_QUEUE).wake(key, { delayMs: DEBOUNCE, background: true });
}

/** Lists the open pull requests once, and wakes those whose conflicts, OWNERS or config changed. */
export async function followBasePush(runtime: Runtime, key: string): Promise<RunOutcome> {
  const { store, app, configReader } = runtime;
  const [repoId = "", ...branch] = key.split("/");
  const repo = await store.get(repos, repoId);
  if (!repo) return { kind: "done" };
  const github = app.installation(repo.installationId);
  const [pulls, configFiles, pushedAt, tips] = await Promise.all([
    listOpenPulls(github, repo, branch.join("/") || undefined),
    readConfigFiles(github, repo),
    store.get(pushTimes, key),
    store.list(knownTips(repo.id)),
  ]);
  const configDigest = configReader.effective(configFiles).digest;
  const summaries = await store.getMany(
    openPulls(repo.id),
    pulls.map(({ number }) => sortable(number)),
  );
  for (const [index, pull] of pulls.entries()) {
    const summary = summaries[index];
    if (!summary) continue;
    if (
      summary.configDigest !== configDigest ||
      (await isAffected({ store, github, repo }, pull, summary))
    ) {
      await refresh(runtime, { repoId: repo.id, number: pull.number }, { background: true });
    }
  }
  const isBehind = ({ base }: ListedPull): boolean =>
    tips.some(({ id: ref, value: tip }) => ref === base.ref && tip !== base.tip);
  const isUnsettled = pulls.some((pull) => pull.mergeability === "unknown" || isBehind(pull));
  if (!isUnsettled || pushedAt === undefined) return { kind: "done" };
  return { kind: "again", afterMs: Math.max(runtime.now() - pushedAt, 2 * SECOND) };
}

async function isAffected(
  access: RepoAccess,
  pull: ListedPull,
  summary: PullSummary,
): Promise<boolean> {
  const hasConflict = (of: ListedPull | PullSummary): boolean => of.mergeability === "conflicting";
  if (pull.mergeability !== "unknown" && hasConflict(pull) !== hasConflict(summary)) return true;
  const diff = await storedDiff(access.store, access.repo.id, summary.head, pull.base.ref);
  if (!diff) return true;
  const index = await policyIndex(access, pull.base);
  return governingFiles(index, changedPaths(diff)).digest !== summary.policyDigest;
}
