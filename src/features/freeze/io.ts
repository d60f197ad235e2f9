import { listOpenIssuesWithLabel } from "../../github/labelled-issues.ts";
import type { RepoRef } from "../../model/thread.ts";
import { MAX_READ_LAG, MINUTE } from "../../model/time.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { refresh } from "../../reconcile/inbox.ts";
import { storedConfig } from "../../reconcile/read/repo.ts";
import type { Runtime } from "../../reconcile/runtime.ts";
import { openPulls, repos } from "../../reconcile/tables.ts";
import { workQueue } from "../../reconcile/workers.ts";
import type { RunOutcome } from "../../storage/queue.ts";
import { put, remove, type Table, table } from "../../storage/store.ts";
import { digest } from "../../text/digest.ts";
import { type BlockerIssue, blockerLabel, type Freeze, freeze } from "./freeze.ts";

const FREEZE_QUEUE = "freezes";

/** While a repository is frozen, in case the webhook that ends it is lost. */
const POLL = 5 * MINUTE;

/** By repository id, as last read. */
const known = table<{ label: string; issues: BlockerIssue[] }>("blocker-issues");

/** By repository id: the digest of the issues that its pull requests were last woken for. */
const announced = table<string>("announced-blocker-issues");

/** By number: blocker issues that a webhook told of, and that a read may not show yet. */
function reported(repoId: number): Table<BlockerIssue> {
  return table("reported-blocker-issues", repoId);
}

/** Takes in a webhook about an issue that has, or has just lost, the blocker label. */
export async function noteBlockerIssue(
  runtime: Runtime,
  repoId: number,
  issue: BlockerIssue,
  isBlocking: boolean,
): Promise<void> {
  const id = String(issue.number);
  await runtime.store.write([
    isBlocking ? put(reported(repoId), id, issue, MAX_READ_LAG) : remove(reported(repoId), id),
  ]);
  const queue = runtime.queue(FREEZE_QUEUE);
  await Promise.all([0, MAX_READ_LAG].map((delayMs) => queue.wake(String(repoId), { delayMs })));
}

async function readIssues(runtime: Runtime, repo: RepoRef, label: string): Promise<BlockerIssue[]> {
  const { store, app } = runtime;
  const listed = await listOpenIssuesWithLabel(app.installation(repo.installationId), repo, label);
  const all = [...listed, ...(await store.list(reported(repo.id))).map(({ value }) => value)];
  const distinct = new Map(all.map((issue) => [digest([issue.number, issue.title]), issue]));
  const issues = [...distinct.values()].sort((one, other) => one.number - other.number);
  await store.write([put(known, String(repo.id), { label, issues })]);
  return issues;
}

/** Wakes a repository's pull requests if its blocker issues have changed. */
async function followIssues(runtime: Runtime, key: string): Promise<RunOutcome> {
  const { store } = runtime;
  const repo = await store.get(repos, key);
  const label = repo && blockerLabel(storedConfig(runtime, repo));
  if (!label) {
    // Nothing keeps the list current now, and a freeze in it would come back with the setting.
    await store.write([remove(known, key)]);
    return { kind: "done" };
  }
  const [before, told = digest([])] = await Promise.all([
    store.get(known, key),
    store.get(announced, key),
  ]);
  const issues = await readIssues(runtime, repo, label);
  if ([told, digest(before?.issues ?? [])].some((earlier) => earlier !== digest(issues))) {
    for (const { value: pull } of await store.list(openPulls(repo.id))) {
      await refresh(runtime, { repoId: repo.id, number: pull.number }, { background: true });
    }
    await store.write([put(announced, key, digest(issues))]);
  }
  return issues.length > 0 ? { kind: "again", afterMs: POLL } : { kind: "done" };
}

export const freezeWithIo: FeatureWithIo<Freeze> = {
  ...freeze,
  async load({ runtime, repo, config, isFinal }) {
    const label = blockerLabel(config);
    if (!label) return { issues: [], isNews: false };
    const before = await runtime.store.get(known, String(repo.id));
    if (before?.label === label && !isFinal) return { issues: before.issues, isNews: false };
    const issues = await readIssues(runtime, repo, label);
    const isNews = digest(issues) !== digest(before?.issues ?? []);
    // Nothing is saved after the last read before a merge.
    if (isNews && isFinal) await runtime.queue(FREEZE_QUEUE).wake(String(repo.id));
    return { issues, isNews };
  },
  save: ({ repo, data }) => ({
    wakes: data.isNews ? [{ queue: FREEZE_QUEUE, key: String(repo.id) }] : [],
  }),
  start: async (runtime) => workQueue(runtime, FREEZE_QUEUE, 5, followIssues),
};
