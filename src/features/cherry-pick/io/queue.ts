import { randomUUID } from "node:crypto";
import { isRefusal, RateLimited } from "../../../github/errors.ts";
import type { ThreadRef } from "../../../model/thread.ts";
import { MINUTE } from "../../../model/time.ts";
import { post, THREAD_QUEUE } from "../../../reconcile/inbox.ts";
import { isInShadow, storedConfig } from "../../../reconcile/read/repo.ts";
import type { Runtime } from "../../../reconcile/runtime.ts";
import { parseThreadKey, repos, threadKey } from "../../../reconcile/tables.ts";
import { workQueue } from "../../../reconcile/workers.ts";
import type { FailingWork } from "../../../recovery/tables.ts";
import type { RunOutcome } from "../../../storage/queue.ts";
import { remove, type Table, table, update } from "../../../storage/store.ts";
import { cherryPick } from "../cherry-pick.ts";
import type { CherryPick, Order, Result } from "../types.ts";
import { backport, type Job } from "./backport.ts";
import { CannotPick } from "./clone.ts";

/** Its keys are a thread's key and a branch, so that one branch never waits for another. */
const BACKPORT_QUEUE = "backports";
const CONCURRENCY = 3;
const GIVE_UP_AFTER = 30 * MINUTE;

/** By the id of the request. */
function jobs(key: string): Table<Job> {
  return table("backport-jobs", key);
}

export async function enqueue(runtime: Runtime, ref: ThreadRef, order: Order): Promise<void> {
  const key = `${threadKey(ref)}/${order.branch}`;
  const fresh = { id: randomUUID(), order, number: ref.number };
  await update(runtime.store, jobs(key), order.id, (job) => job ?? fresh);
  await runtime.queue(BACKPORT_QUEUE).wake(key);
}

export function startBackporting(runtime: Runtime): void {
  workQueue(runtime, BACKPORT_QUEUE, CONCURRENCY, runNextJob);
}

async function runNextJob(
  runtime: Runtime,
  key: string,
  failing?: FailingWork,
): Promise<RunOutcome> {
  const ref = parseThreadKey(key);
  const [first, next] = await runtime.store.list(jobs(key), { limit: 2 });
  if (!first) {
    // The last run may have died between storing its result and waking the thread.
    await runtime.queue(THREAD_QUEUE).wake(threadKey(ref));
    return { kind: "done" };
  }
  const { id, value: job } = first;
  let result: Result;
  try {
    result = await attempt(runtime, ref, job);
  } catch (error) {
    const isOverdue = failing && runtime.now() - failing.since > GIVE_UP_AFTER;
    const isFinal = error instanceof CannotPick || isRefusal(error) || isOverdue;
    if (!isFinal || error instanceof RateLimited) throw error;
    runtime.log.warn({ err: error }, "A backport failed");
    result = { kind: "failed", cause: (error as Error).message };
  }
  const signal: CherryPick["signal"] = { order: job.order, result };
  await post(runtime, ref, [{ kind: "signal", feature: cherryPick.name, signal }], {
    changes: [remove(jobs(key), id)],
  });
  return next ? { kind: "again", afterMs: 0 } : { kind: "done" };
}

async function attempt(runtime: Runtime, { repoId }: ThreadRef, job: Job): Promise<Result> {
  const row = await runtime.store.get(repos, String(repoId));
  if (!row?.details) return { kind: "dropped" };
  const config = storedConfig(runtime, row);
  const isOn = config.features.some(({ name }) => name === cherryPick.name);
  if (!isOn || isInShadow(runtime, row, config)) return { kind: "dropped" };
  return backport(runtime, { ...row.details, installationId: row.installationId }, job);
}
