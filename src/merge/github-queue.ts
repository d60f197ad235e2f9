import { isRefusal } from "../github/errors.ts";
import { dequeue, enqueue, type QueueEntry, readMergeQueue } from "../github/merge-queue.ts";
import { MAX_READ_LAG, SECOND } from "../model/time.ts";
import { isInShadow, storedConfig } from "../reconcile/read/repo.ts";
import { repos } from "../reconcile/tables.ts";
import { remove } from "../storage/store.ts";
import { clear, type Stop, toStop, UNSETTLED } from "./clearance.ts";
import { conclude } from "./conclusion.ts";
import { type FinalRead, readFinally } from "./final-read.ts";
import { lineUp } from "./line.ts";
import { followGroups, type GitHubQueue, noteExpulsion } from "./merge-groups.ts";
import type { QueueRun } from "./run.ts";
import { expelled, type Item, type Member } from "./tables.ts";
import { failureExit } from "./wording.ts";

/** Keeps one branch's merge queue at GitHub holding the ready pull requests, and no others. */
export async function runGitHubQueue(run: QueueRun): Promise<void> {
  const { runtime, row } = run;
  const [, repoId = "", ...name] = run.key.split("/");
  const repo = await runtime.store.get(repos, repoId);
  await lineUp(run);
  if (!repo?.details || isInShadow(runtime, repo, storedConfig(runtime, repo))) {
    row.groups = [];
    return;
  }
  const branch = name.join("/");
  const reads = new Map<number, Promise<FinalRead | undefined>>();
  const queue: GitHubQueue = {
    repo: repo.details,
    branch,
    entries: await readMergeQueue(run.github({ repo }), repo, branch),
    read(number) {
      const read = reads.get(number) ?? readFinally(runtime, { repoId: repo.id, number });
      reads.set(number, read);
      return read;
    },
  };
  for (const entry of queue.entries) {
    const isReady = row.items.some(({ members }) => members[0]?.ref.number === entry.number);
    if (!isReady) await removeIfBlocked(run, queue, entry);
  }
  for (const item of row.items) await followItem(run, queue, item);
  await followGroups(run, queue);
}

async function removeIfBlocked(
  run: QueueRun,
  queue: GitHubQueue,
  entry: QueueEntry,
): Promise<void> {
  const read = await queue.read(entry.number);
  if (read?.isLagging) return run.comeBackIn(SECOND);
  if (!read?.rulesGitHubQueue || read.blockers.length === 0) return;
  await noteExpulsion(run, queue, entry.number);
  await dequeue(run.github(queue), entry.pullId).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    // It may have left by itself. If not, the gate on its merge group still stops it.
    run.runtime.log.info({ pull: entry.number, reason: error.message }, "Could not dequeue");
  });
}

async function followItem(run: QueueRun, queue: GitHubQueue, item: Item): Promise<void> {
  const [member] = item.members as [Member];
  const now = run.runtime.now();
  const position = queue.entries.findIndex(({ number }) => number === member.ref.number) + 1;
  if (position > 0) {
    item.enqueued = { at: item.enqueued?.at ?? now, position };
    const note = `**Position ${position} in GitHub's merge queue.** It waits for the checks on its merge group.`;
    return run.showPlace(item, note);
  }
  if (!item.enqueued) return handOver(run, item, member);
  if (!item.enqueued.position && now - item.enqueued.at < MAX_READ_LAG) {
    return run.comeBackIn(SECOND);
  }
  const { repoId, number } = member.ref;
  const read = await queue.read(number);
  if (read?.pull.isInMergeQueue) return run.comeBackIn(SECOND);
  // Putting it back unasked would loop on a failing check, or overrule whoever removed it.
  const isDropped =
    !(await run.runtime.store.get(expelled(repoId), String(number))) &&
    read?.candidate !== undefined;
  const reason = item.groupFailure ?? "GitHub or a person took it out of GitHub's merge queue.";
  await run.dismiss(item, () => (isDropped ? failureExit(reason) : { kind: "changed" }));
}

async function handOver(run: QueueRun, item: Item, member: Member): Promise<void> {
  const attempt = async (): Promise<Stop | undefined> => {
    const clearance = await clear(run, member);
    if (!("pull" in clearance)) return clearance;
    const { pull } = clearance;
    if (pull.merged) return { kind: "changed", reason: "It is merged.", member };
    if (pull.isInMergeQueue) return undefined;
    if (pull.mergeability === "unknown") return { kind: "wait", reason: UNSETTLED, member };
    await run.runtime.store.write([remove(expelled(member.ref.repoId), String(pull.number))]);
    await enqueue(run.github(member), pull.nodeId, pull.head.sha);
    return undefined;
  };
  const stop = await attempt().catch((error: unknown) => toStop(member, error));
  if (!stop) {
    item.enqueued = { at: run.runtime.now() };
    run.comeBackIn(SECOND);
  } else if (stop.kind !== "wait" || !run.delay(item, stop.reason)) await conclude(run, item, stop);
}
