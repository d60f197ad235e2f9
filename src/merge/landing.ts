import { LAGGING } from "../features/gate/gate.ts";
import { type GitHubError, isRefusal } from "../github/errors.ts";
import { mergePull, moveBranch } from "../github/merges.ts";
import type { Pull } from "../model/thread.ts";
import { DAY, MAX_READ_LAG } from "../model/time.ts";
import { threadKey } from "../reconcile/tables.ts";
import { put } from "../storage/store.ts";
import { code } from "../text/markdown.ts";
import { isFormerTip, lockBranches, noteMove, setTip, unlockBranches } from "./branches.ts";
import { type Clearance, type Cleared, clear, type Stop, toStop, UNSETTLED } from "./clearance.ts";
import { conclude, hasLanded } from "./conclusion.ts";
import { buildMergeCommit, mayFastForward, noteRefusal } from "./fast-forward.ts";
import { earlierOnBranch, hasBegun, isCycleUnderWay } from "./line.ts";
import { repeatChecks } from "./own-checks.ts";
import { findLostMerge, isCarried } from "./recognition.ts";
import { PATIENCE, type QueueRun } from "./run.ts";
import { branchKey, type Item, type Landing, lastCallers, type Member } from "./tables.ts";

/** Merges the item's members back to back. Returns false if it has to wait. */
export async function land(run: QueueRun, item: Item): Promise<boolean> {
  const [first] = item.members as [Member];
  if (!(await lockBranches(run, item))) {
    const reason = "Another queue is merging into this branch.";
    return waitOrConclude(run, item, { kind: "wait", reason, member: first });
  }
  try {
    const stop = await mergeMembers(run, item).catch((error: unknown) =>
      toStop(item.members.find((member) => !hasLanded(member)) ?? first, error),
    );
    return await waitOrConclude(run, item, stop);
  } finally {
    // Nothing else lands between the merges of a cycle, even while one of them has to wait.
    if (!run.row.items.includes(item) || !isCycleUnderWay(item)) await unlockBranches(run, item);
  }
}

/** A call whose answer was lost may have merged it. Only a read some time later rules that out. */
function mayHaveLanded({ runtime }: QueueRun, { landing }: Member, stop: Stop): boolean {
  if (landing?.calledAt === undefined || landing.result) return false;
  // Where GitHub refuses the read itself, waiting for one is no use.
  const lookedAt = stop.kind === "refused" ? runtime.now() : (landing.lookedAt ?? 0);
  return lookedAt - landing.calledAt < MAX_READ_LAG;
}

async function waitOrConclude(run: QueueRun, item: Item, stop: Stop | undefined): Promise<boolean> {
  const isInDoubt = stop && item.members.some((member) => mayHaveLanded(run, member, stop));
  if (stop && (stop.kind === "wait" || isInDoubt)) {
    if (run.delay(item, stop.reason) || isInDoubt) return false;
  }
  await conclude(run, item, stop);
  return true;
}

async function mergeMembers(run: QueueRun, item: Item): Promise<Stop | undefined> {
  const pending = item.members.filter((member) => !hasLanded(member));
  // Built first, so that the last read is as close to the merge as it can be.
  for (const member of pending.filter((one) => isNextOnBranch(item, one))) {
    const tip = expectedTip(item, member);
    if (tip) await prepare(run, member, tip);
  }
  const isResumed = hasBegun(item);
  const lookedAt = run.runtime.now();
  const clearances = await Promise.all(pending.map((member) => clear(run, member, isResumed)));
  for (const clearance of clearances) await recognise(run, clearance, lookedAt);

  const cleared = new Map<Member, Cleared>();
  for (const clearance of clearances.filter(({ member }) => !hasLanded(member))) {
    const { member } = clearance;
    if (await isCarried(run, item, member)) continue;
    if (!("pull" in clearance)) return clearance;
    if (clearance.kind === "merged") return { kind: "changed", reason: "It is merged.", member };
    const stop =
      lastCallFailed(item, member) ?? (await checkBase(run, item, member, clearance.pull));
    if (stop) return stop;
    cleared.set(member, clearance);
  }
  for (const member of pending.filter((one) => !hasLanded(one))) {
    const clearance = cleared.get(member);
    const tip = expectedTip(item, member);
    if (clearance && !(await isCarried(run, item, member))) {
      const landing = await prepare(run, member, tip ?? clearance.pull.base.tip);
      const stop = await call(run, member, landing, clearance.ownRequired);
      if (stop) return stop;
    } else if (tip) {
      member.landing = { onto: tip, commit: tip, result: tip };
    }
  }
  return undefined;
}

/** Each call renews the doubt, so one that always fails would hold up its queue for ever. */
function lastCallFailed({ delay }: Item, member: Member): Stop | undefined {
  const isLast = delay && (member.landing?.calledAt ?? 0) - delay.since >= PATIENCE;
  return isLast ? { kind: "wait", reason: delay.reason, member } : undefined;
}

function isNextOnBranch(item: Item, member: Member): boolean {
  return earlierOnBranch(item, member).every(hasLanded);
}

/** Undefined where any tip will do, as nothing was tested on a particular one. */
function expectedTip(item: Item, member: Member): string | undefined {
  const tested = item.test?.checkouts.find(({ branch }) => branch === branchKey(member));
  return earlierOnBranch(item, member).at(-1)?.landing?.result ?? tested?.tip;
}

async function prepare(run: QueueRun, member: Member, onto: string): Promise<Landing> {
  const known = member.landing;
  if (known?.onto === onto) return known;
  const commit = (await mayFastForward(run, member))
    ? await buildMergeCommit(run, member, onto)
    : undefined;
  member.landing = { onto, commit, calledAt: known?.calledAt };
  return member.landing;
}

async function recognise(run: QueueRun, clearance: Clearance, lookedAt: number): Promise<void> {
  const { member } = clearance;
  const { landing } = member;
  if (landing?.calledAt === undefined) return;
  const result = await findLostMerge(run, clearance);
  if (result) await noteLanded(run, member, landing, result);
  landing.lookedAt = lookedAt;
}

async function checkBase(
  run: QueueRun,
  item: Item,
  member: Member,
  { base, mergeability }: Pull,
): Promise<Stop | undefined> {
  if (await isFormerTip(run.runtime, branchKey(member), base.tip)) {
    return { kind: "wait", reason: LAGGING.reason, member };
  }
  if (item.test && isNextOnBranch(item, member) && base.tip !== expectedTip(item, member)) {
    setTip(run, branchKey(member), base.tip);
    return { kind: "moved", reason: `${code(base.ref)} has moved since it was tested.`, member };
  }
  // A merge commit that could be built proves that there is no conflict.
  if (mergeability === "unknown" && !member.landing?.commit) {
    return { kind: "wait", reason: UNSETTLED, member };
  }
  return undefined;
}

async function call(
  run: QueueRun,
  member: Member,
  landing: Landing,
  ownRequired: readonly string[],
): Promise<Stop | undefined> {
  const { repo, base, method } = member;
  const { commit, calledAt: earlierCall } = landing;
  const github = run.github(member);
  if (commit) await repeatChecks(github, repo, commit, ownRequired);
  landing.calledAt = run.runtime.now();
  await run.save(put(lastCallers, threadKey(member.ref), run.key, DAY));
  try {
    if (commit) await moveBranch(github, repo, base, { sha: commit, force: false });
    const result = commit ?? (await mergePull(github, repo, member.pull, method));
    await noteLanded(run, member, landing, result);
    return undefined;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    landing.calledAt = earlierCall;
    return explainRefusal(run, member, landing, error);
  }
}

async function explainRefusal(
  run: QueueRun,
  member: Member,
  landing: Landing,
  error: GitHubError,
): Promise<Stop> {
  const stop = toStop(member, error);
  if (landing.commit && /fast.forward/i.test(error.message)) {
    await noteMove(run.runtime, branchKey(member), { before: landing.onto });
    return { ...stop, kind: "wait" };
  }
  if (landing.commit) {
    await noteRefusal(run, member, error.message);
    delete landing.commit;
    return { ...stop, kind: "wait" };
  }
  return /base branch was modified/i.test(error.message) ? { ...stop, kind: "wait" } : stop;
}

async function noteLanded(
  run: QueueRun,
  member: Member,
  landing: Landing,
  result: string,
): Promise<void> {
  landing.result = result;
  await Promise.all([
    run.save(),
    noteMove(run.runtime, branchKey(member), { before: landing.onto }),
  ]);
}
