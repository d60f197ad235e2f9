import { NotShownYet } from "../github/errors.ts";
import { SECOND } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { followTips, TIP_POLL } from "./branches.ts";
import { runGitHubQueue } from "./github-queue.ts";
import { land } from "./landing.ts";
import { hasBegun, isCycleUnderWay, lineUp } from "./line.ts";
import { QueueRun } from "./run.ts";
import { resizeWindow, speculate } from "./speculation.ts";
import { branchKey, type Item, mergeQueues, type Test } from "./tables.ts";
import { failureExit, failureOf, placeNote } from "./wording.ts";

const LAG_POLL = 250;
const DELAY_WORTH_TELLING = 10 * SECOND;

/** One turn of the loop for one queue. Nothing else in the App merges. */
export async function runMergeQueue(runtime: Runtime, key: string): Promise<RunOutcome> {
  const run = new QueueRun(runtime, key, await runtime.store.get(mergeQueues, key));
  try {
    if (key.startsWith("direct/")) await mergeDirectly(run);
    else if (key.startsWith("gate/")) await runGate(run);
    else await runGitHubQueue(run);
  } catch (error) {
    if (!(error instanceof NotShownYet)) throw error;
    return { kind: "again", afterMs: LAG_POLL };
  }
  await run.save();
  if (run.row.items.length + run.row.groups.length > 0) run.comeBackIn(TIP_POLL);
  return run.againInMs < Infinity ? { kind: "again", afterMs: run.againInMs } : { kind: "done" };
}

/** One that has to wait holds up no other, unless it is a cycle that has begun to land. */
async function mergeDirectly(run: QueueRun): Promise<void> {
  await lineUp(run);
  for (const item of run.row.items) {
    const hasLeft = await land(run, item);
    if (!hasLeft && item.delay && run.runtime.now() - item.delay.since > DELAY_WORTH_TELLING) {
      await run.showPlace(item, `**Waiting to merge.** ${item.delay.reason}`);
    }
    if (!hasLeft && isCycleUnderWay(item)) return;
  }
}

async function runGate(run: QueueRun): Promise<void> {
  while (await advanceGate(run));
  for (const [index, item] of run.row.items.entries()) {
    await run.showPlace(item, placeNote(item, index));
  }
}

/** Returns whether the front of the line has changed. */
async function advanceGate(run: QueueRun): Promise<boolean> {
  const { row } = run;
  // Its merge has moved a tip, which must not pass for an outside push.
  const begun = row.items.find(hasBegun);
  if (begun) return land(run, begun);
  const ready = await lineUp(run);
  if (!(await followTips(run))) {
    run.comeBackIn(LAG_POLL);
    return false;
  }
  const homeless = row.items.find(({ members }) =>
    members.some((member) => !row.tips.some(({ branch }) => branch === branchKey(member))),
  );
  if (homeless) {
    await run.dismiss(homeless, () => ({ kind: "refused", reason: "A base branch is gone." }));
    return true;
  }
  await speculate(run, ready);
  const [front] = row.items;
  if (!front?.test || front.test.verdict === "running") return false;
  if (front.test.verdict === "passed") return land(run, front);
  await eject(run, front, front.test);
  return true;
}

/** Only at the front is a failure certain to be the item's own. */
async function eject(run: QueueRun, item: Item, test: Test): Promise<void> {
  resizeWindow(run.row, item, (size) => Math.floor(size / 2));
  await run.dismiss(item, (member) => {
    const reason = failureOf(test, member);
    return reason ? failureExit(reason) : { kind: "changed" };
  });
}
