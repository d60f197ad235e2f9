import { RateLimited } from "../github/errors.ts";
import { SECOND } from "../model/time.ts";
import { keepsFailing, noteFailure, noteRecovery } from "../recovery/failures.ts";
import { installationBehind, repoBehind, repoNamedBy } from "../recovery/keys.ts";
import { park } from "../recovery/pauses.ts";
import { type FailingWork, failingWork } from "../recovery/tables.ts";
import type { QueuedKey, RunOutcome } from "../storage/queue.ts";
import { BRANCH_QUEUE, followBasePush } from "./base-push.ts";
import { FairShare, PLACES } from "./fair-share.ts";
import { THREAD_QUEUE } from "./inbox.ts";
import { reconcile } from "./run.ts";
import type { Runtime } from "./runtime.ts";
import { parseThreadKey } from "./tables.ts";

/** `failing` is given once the key has failed for long enough that people should be told. */
type Run = (runtime: Runtime, key: string, failing?: FailingWork) => Promise<RunOutcome>;

/** Twice the requests that an installation may have in flight, so that those are the limit. */
const THREAD_WORKERS = 100;

/**
 * Works a queue whose runs talk to GitHub. One line of `FairShare` has at most `concurrency` runs at
 * once, and all twice that. A rate limit delays the key and frees the worker, a paused
 * repository's keys are set aside, and failures are recorded until a run succeeds.
 */
export function workQueue(runtime: Runtime, name: string, concurrency: number, run: Run): void {
  const workers = 2 * concurrency;
  const share = new FairShare(workers, runtime.burst.pace());
  const queue = runtime.queue(name);
  runtime.metrics.watchShare(name, share);
  queue.draining.addEventListener("abort", () => share.dismiss());
  queue.work(async (key, { isBackground }) => {
    const installationId = await installationBehind(runtime, name, key);
    if (queue.draining.aborted) return { kind: "postponed", afterMs: 0 };
    const turn = await share.turn({ installationId, isBackground });
    if (turn.kind === "postponed") return turn;
    return runKey(runtime, { queue: name, key }, run).finally(turn.end);
  }, workers + PLACES);
}

async function runKey(runtime: Runtime, work: QueuedKey, run: Run): Promise<RunOutcome> {
  const { store, now } = runtime;
  const { queue, key } = work;
  const log = runtime.log.child({ queue, key });
  const scoped = { ...runtime, log };
  const [named, failing] = await Promise.all([
    repoNamedBy(runtime, key),
    store.get(failingWork, `${queue}/${key}`),
  ]);
  const repo = named ?? (failing && (await repoBehind(runtime, queue, key)));
  try {
    if (repo?.pause) await park(scoped, repo.id, work);
    const outcome: RunOutcome = repo?.pause
      ? { kind: "done" }
      : await run(scoped, key, failing && keepsFailing(failing, now()) ? failing : undefined);
    if (failing) await noteRecovery(scoped, failing);
    return outcome;
  } catch (error) {
    if (error instanceof RateLimited) {
      log.warn(error.message);
      return { kind: "again", afterMs: Math.max(error.retryAfterMs, SECOND) };
    }
    const failed = { ...work, repoId: repo?.id };
    // If the store is what fails, the run's own error says so.
    await Promise.allSettled([noteFailure(scoped, failed, failing, error)]);
    throw error;
  }
}

export function startReconciling(runtime: Runtime): void {
  workQueue(runtime, THREAD_QUEUE, THREAD_WORKERS, (scoped, key, failing) =>
    reconcile(scoped, parseThreadKey(key), failing),
  );
  workQueue(runtime, BRANCH_QUEUE, 10, followBasePush);
}
