import { RateLimited } from "../github/errors.ts";
import { SECOND } from "../model/time.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { BRANCH_QUEUE, followBasePush } from "./base-push.ts";
import { THREAD_QUEUE } from "./inbox.ts";
import { reconcile } from "./run.ts";
import type { Runtime } from "./runtime.ts";
import { parseThreadKey } from "./tables.ts";

/** Works a queue whose runs talk to GitHub. A rate limit delays the key and frees the worker. */
export function workQueue(
  runtime: Runtime,
  name: string,
  concurrency: number,
  run: (runtime: Runtime, key: string) => Promise<RunOutcome>,
): void {
  runtime.queue(name).work(async (key) => {
    const log = runtime.log.child({ queue: name, key });
    try {
      return await run({ ...runtime, log }, key);
    } catch (error) {
      if (!(error instanceof RateLimited)) throw error;
      log.warn(error.message);
      return { kind: "again", afterMs: Math.max(error.retryAfterMs, SECOND) };
    }
  }, concurrency);
}

export function startReconciling(runtime: Runtime): void {
  workQueue(runtime, THREAD_QUEUE, 100, (scoped, key) => reconcile(scoped, parseThreadKey(key)));
  workQueue(runtime, BRANCH_QUEUE, 2, followBasePush);
}
