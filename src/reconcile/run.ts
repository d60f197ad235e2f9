import { RateLimited } from "../github/errors.ts";
import type { Decision } from "../model/decision.ts";
import type { ThreadRef } from "../model/thread.ts";
import { MAX_READ_LAG, SECOND } from "../model/time.ts";
import { explainLostGrants, showFailure, showUnreadable } from "../recovery/notices.ts";
import { recoverOpening } from "../recovery/opening.ts";
import { CATCH_UP_QUEUE, type FailingWork, INSTALLATION_QUEUE } from "../recovery/tables.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { remove } from "../storage/store.ts";
import { apply } from "./apply/apply.ts";
import { decide } from "./decide/decide.ts";
import { refresh, registerRepo } from "./inbox.ts";
import { freshRead, reusableRead } from "./read/answer.ts";
import { disputedStatuses } from "./read/record.ts";
import { assemble, type Situation } from "./read/snapshot.ts";
import { readStored, type Stored } from "./read/stored.ts";
import type { Runtime } from "./runtime.ts";
import { inbox } from "./tables.ts";

export interface Judgement {
  situation: Situation;
  decision: Decision;
}

/** Reads GitHub anew and decides, changing nothing there. Undefined if it has no such thread. */
export async function judge(
  runtime: Runtime,
  stored: Stored,
  { isFinal = false } = {},
): Promise<Judgement | undefined> {
  const read = await freshRead(runtime, stored);
  return read && decided(await assemble(runtime, stored, read, { isFinal }));
}

/** Spares the read after a CI event, unless the gate would open: that takes a fresh look. */
async function judgeFromLastRead(runtime: Runtime, stored: Stored): Promise<Judgement | undefined> {
  const read = reusableRead(stored, runtime.now());
  const judgement = read && decided(await assemble(runtime, stored, read, { isReused: true }));
  const hasNews = stored.inbox.some(({ facts }) =>
    facts.some(({ kind }) => kind !== "own-comment"),
  );
  return judgement?.decision.blockers.length || !hasNews ? judgement : undefined;
}

/** What cannot be decided must not leave an open gate behind: it may have been a hold. */
async function judgeOrShutGate(
  runtime: Runtime,
  stored: Stored,
  failing: FailingWork | undefined,
): Promise<Judgement | undefined> {
  const read = await freshRead(runtime, stored).catch(async (error: unknown) => {
    if (failing && !(error instanceof RateLimited)) await showUnreadable(runtime, stored, failing);
    throw error;
  });
  if (!read) return undefined;
  if (read.repo.owner !== stored.repo.owner) {
    // Its installation has changed too, and the old one's writes would be refused for good.
    await registerRepo(runtime, read.repo);
    await runtime.queue(INSTALLATION_QUEUE).wake("discover");
    throw new Error("The repository has a new owner");
  }
  try {
    return decided(await assemble(runtime, stored, read));
  } catch (error) {
    const shut = decided(await assemble(runtime, stored, read, { isGateOnly: true }));
    if (failing) showFailure(shut, failing);
    await apply(runtime, shut.situation, shut.decision);
    throw error;
  }
}

function decided(situation: Situation): Judgement {
  return { situation, decision: decide(situation.snapshot, situation.config) };
}

/** One turn of the loop for one thread: read, decide, apply. `failing` is shown on it. */
export async function reconcile(
  runtime: Runtime,
  ref: ThreadRef,
  failing?: FailingWork,
): Promise<RunOutcome> {
  const stored = await readStored(runtime.store, ref);
  if (!stored) return { kind: "done" };
  const judgement =
    (await judgeFromLastRead(runtime, stored)) ?? (await judgeOrShutGate(runtime, stored, failing));
  if (!judgement) return awaitThread(runtime, stored);

  const { situation, decision } = judgement;
  explainLostGrants(judgement);
  if (failing) showFailure(judgement, failing);
  if (situation.intake.needsCatchUp) await runtime.queue(CATCH_UP_QUEUE).wake("deliveries");
  const waits = await apply(runtime, situation, decision);
  if (situation.intake.needsCatchUp) await recoverOpening(runtime, situation);
  // The failure is over, so one more run takes the notice down.
  if (failing) await refresh(runtime, ref);
  if (decision.wakeAt !== undefined) waits.push(decision.wakeAt - runtime.now());
  if (situation.intake.lag !== "none") waits.push(lagWait(runtime, situation.intake.laggingSince));
  if (disputedStatuses(situation.record, situation.read).length > 0) waits.push(2 * SECOND);
  return waits.length > 0
    ? { kind: "again", afterMs: Math.max(Math.min(...waits), 0) }
    : { kind: "done" };
}

/** A thread that GitHub does not show is either very new or deleted. */
async function awaitThread(runtime: Runtime, stored: Stored): Promise<RunOutcome> {
  const receivedAt = stored.inbox.at(-1)?.receivedAt ?? 0;
  if (runtime.now() - receivedAt < 20 * MAX_READ_LAG) {
    return { kind: "again", afterMs: lagWait(runtime, receivedAt) };
  }
  await runtime.store.write(stored.inbox.map(({ id }) => remove(inbox(stored.ref), id)));
  return { kind: "done" };
}

function lagWait(runtime: Runtime, since: number): number {
  return Math.min(Math.max((runtime.now() - since) / 4, 250), MAX_READ_LAG);
}
