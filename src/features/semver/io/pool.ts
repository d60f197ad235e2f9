import { createRequire } from "node:module";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import pLimit from "p-limit";
import { Tinypool } from "tinypool";
import { MINUTE } from "../../../model/time.ts";
import type { Blob, Found, Trees } from "../../../semver/report.ts";
import type { GoJob, Job, Result } from "./worker.ts";

/** The analysis met a limit or crashed. The message says which, to the pull request's author. */
export class GaveUp extends Error {}

const THREADS = 2;
const TIME_LIMIT = MINUTE;
const MEMORY_LIMIT_MB = 2048;

let pool: Tinypool | undefined;
/** Jobs wait here, so that waiting for a thread is not counted as their time. */
const inTurn = pLimit(THREADS);

/** Off the event loop, so that a large analysis delays no command and loses no queue lock. */
export function analyseInThread(job: Job, timeLimit = TIME_LIMIT): Promise<Result> {
  return inTurn(() => run<Result>("analyse", job, new Allowance(timeLimit)));
}

/** The thread asks for files as it finds that it needs them. A failure to fetch them is rethrown. */
export function compareGoInThread(
  trees: Trees,
  { paths, ignoreGenerated }: Pick<GoJob, "paths" | "ignoreGenerated">,
): Promise<Found> {
  return inTurn(async () => {
    const { port1: ours, port2: port } = new MessageChannel();
    const allowance = new Allowance(TIME_LIMIT);
    ours.on("message", (blobs: Blob[]) => {
      allowance.pause();
      trees.read(blobs).then(
        (texts) => {
          allowance.resume();
          ours.postMessage(texts);
        },
        (error) => allowance.controller.abort(error),
      );
    });
    const job: GoJob = { base: trees.base, head: trees.head, port, paths, ignoreGenerated };
    return run<Found>("analyseGo", job, allowance, [port]).finally(() => ours.close());
  });
}

async function run<T>(
  name: string,
  job: unknown,
  allowance: Allowance,
  transferList: MessagePort[] = [],
): Promise<T> {
  pool ??= new Tinypool({
    filename: createRequire(import.meta.url).resolve("#built/features/semver/io/worker.js"),
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: MINUTE,
    trackUnmanagedFds: false,
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_LIMIT_MB },
  });
  const { signal } = allowance.controller;
  allowance.resume();
  try {
    // Tinypool derives this option's type from the wrong overload of `postMessage`.
    return await pool.run(job, { name, signal, transferList: transferList as never });
  } catch (error) {
    if (signal.aborted) throw signal.reason;
    const { code, message } = error as NodeJS.ErrnoException;
    const isOutOfMemory = code === "ERR_WORKER_OUT_OF_MEMORY";
    const what = isOutOfMemory
      ? `needed over ${MEMORY_LIMIT_MB} MB of memory`
      : `crashed: ${message}`;
    throw new GaveUp(`the analysis of this and the other changed files ${what}`, { cause: error });
  } finally {
    allowance.pause();
  }
}

/** A thread's time, which does not run while it waits for GitHub. Aborting ends the thread. */
class Allowance {
  readonly controller = new AbortController();
  readonly #total: number;
  #spent = 0;
  #running: { since: number; timer: NodeJS.Timeout } | undefined;

  constructor(total: number) {
    this.#total = total;
  }

  resume(): void {
    const cause = `the analysis of this and the other changed files took over ${this.#total / 1000} seconds`;
    const timer = setTimeout(
      () => this.controller.abort(new GaveUp(cause)),
      this.#total - this.#spent,
    );
    this.#running = { since: performance.now(), timer: timer.unref() };
  }

  pause(): void {
    if (!this.#running) return;
    clearTimeout(this.#running.timer);
    this.#spent += performance.now() - this.#running.since;
    this.#running = undefined;
  }
}
