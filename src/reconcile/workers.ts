import { RateLimited } from "../github/errors.ts";
import { SECOND } from "../model/time.ts";
import { keepsFailing, noteFailure, noteRecovery } from "../recovery/failures.ts";
import { FairShare } from "../recovery/fair-share.ts";
import { repoBehind, repoNamedBy } from "../recovery/keys.ts";
import { park } from "../recovery/pauses.ts";
import { type FailingWork, failingWork } from "../recovery/tables.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { BRANCH_QUEUE, followBasePush } from "./base-push.ts";
import { THREAD_QUEUE } from "./inbox.ts";
import { reconcile } from "./run.ts";
import type { Runtime } from "./runtime.ts";
import { parseThreadKey } from "./tables.ts";

/** `failing` is given once the key has failed for long enough that people should be told. */
type Run = (runtime: Runtime, key: string, failing?: FailingWork) => Promise<RunOutcome>;

const THREAD_WORKERS = 400;

/**
 * Works a queue whose runs talk to GitHub. A rate limit delays the key and frees the worker, a
 * paused repository's keys are set aside, and failures are recorded until a run succeeds.
 */
export function workQueue(runtime: Runtime, name: string, concurrency: number, run: Run): void {
  const share = name === THREAD_QUEUE ? new FairShare(concurrency) : undefined;
  runtime.queue(name).work(async (key) => {
    const { store, now } = runtime;
    const log = runtime.log.child({ queue: name, key });
    const scoped = { ...runtime, log };
    const [named, failing] = await Promise.all([
      repoNamedBy(runtime, key),
      store.get(failingWork, `${name}/${key}`),
    ]);
    const repo = named ?? (failing && (await repoBehind(runtime, name, key)));
    const work = { queue: name, key };
    const installationId = repo?.installationId;
    const wait = share?.enter(installationId ?? 0, now());
    if (wait) return { kind: "again", afterMs: wait };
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
      // If the store is what fails, the run's own error says so.
      await Promise.allSettled([
        noteFailure(scoped, { ...work, repoId: repo?.id, installationId }, failing, error),
      ]);
      throw error;
    } finally {
      share?.leave(installationId ?? 0);
    }
  }, concurrency);
}

export function startReconciling(runtime: Runtime): void {
  workQueue(runtime, THREAD_QUEUE, THREAD_WORKERS, (scoped, key, failing) =>
    reconcile(scoped, parseThreadKey(key), failing),
  );
  workQueue(runtime, BRANCH_QUEUE, 10, followBasePush);
}
