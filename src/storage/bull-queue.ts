import { type IQueueBackend, type JobsOptions, Queue, Worker } from "bullmq";
import type { Logger } from "pino";
import type { BullConnections } from "./adapter.ts";
import { withDeadline } from "./deadline.ts";
import { endOfSlot, retryDelay } from "./delays.ts";
import { outageLog } from "./outage-log.ts";
import type { KeyQueue, QueueDepth, QueuedKey, Run, RunOutcome, WakeOptions } from "./queue.ts";

/**
 * Only a `run` job runs a key, and it is never delayed or ranked low, because it absorbs the key's
 * other wakes. A wake that can wait is a `timer` job, which adds the `run` job when its turn comes.
 */
type JobName = "run" | "timer";
type BullWorker = Worker<Wake, void, JobName, IQueueBackend, number, object>;

interface Wake {
  key: string;
  /** How many runs in a row have thrown. */
  failures?: number;
  isBackground?: boolean;
}

export const PREFIX = "bowsprit:queue";
const UNLIMITED = 2 ** 31 - 1;
/** BullMQ fills all its free places before it starts on any, and then starts on all at once. */
const TAKEN_AT_ONCE = 16;

/** BullMQ's own retries serve only when storage fails in the middle of a job. */
const JOB_OPTIONS = {
  removeOnComplete: true,
  removeOnFail: true,
  attempts: UNLIMITED,
  backoff: 1000,
  stackTraceLimit: 0,
};

/** A dead process's key is free after the lock and at most two checks: 25 s. */
const WORKER_OPTIONS = {
  lockDuration: 15_000,
  lockRenewTime: 5000,
  stalledInterval: 5000,
  maxStalledCount: UNLIMITED,
  runRetryDelay: 500,
};

export class BullKeyQueue implements KeyQueue {
  /** Goes up when a wake starts and when it ends. */
  wakeCount = 0;
  #wakesInFlight = 0;
  readonly #draining = new AbortController();
  readonly draining: AbortSignal = this.#draining.signal;
  readonly #bull: BullConnections;
  readonly #log: Logger;
  readonly #report: (error: Error) => void;
  readonly #queue: Queue<Wake, void, JobName, Wake, void, JobName, IQueueBackend, object>;
  readonly #workers: BullWorker[] = [];
  readonly #running = new Map<string, Promise<void>>();
  readonly #schedules = new Map<string, number>();

  constructor(name: string, bull: BullConnections, log: Logger) {
    this.#bull = bull;
    this.#log = log.child({ queue: name });
    this.#report = outageLog(this.#log, "Queue");
    const options = {
      connection: bull.producer,
      prefix: PREFIX,
      defaultJobOptions: JOB_OPTIONS,
      streams: { events: { maxLen: 100 } },
      // Either step, if it met an outage, would leave the queue broken for good.
      skipVersionCheck: true,
      skipWaitingForReady: true,
    };
    this.#queue = new Queue(name, options, bull.backend);
    this.#queue.on("error", this.#report);
    bull.onReconnect?.(() => {
      for (const [key, every] of this.#schedules) this.every(key, every).catch(this.#report);
    });
  }

  wake(key: string, { delayMs = 0, background = false, first }: WakeOptions = {}): Promise<void> {
    const priority = background ? 1 : 0;
    const wake = { key, ...(background && { isBackground: true }) };
    if (delayMs > 0) {
      const timestamp = Date.now();
      const due = endOfSlot(timestamp, delayMs);
      const options = { priority, timestamp, delay: due - timestamp };
      return this.#add("timer", wake, { ...options, ...once(`at-${due}-${priority}`, key) });
    }
    if (background) return this.#add("timer", wake, { priority, ...once("background", key) });
    return this.#add("run", wake, { lifo: first, ...once("run", key) });
  }

  async every(key: string, intervalMs: number): Promise<void> {
    this.#schedules.set(key, intervalMs);
    const job = { name: "timer" as const, data: { key }, opts: JOB_OPTIONS };
    const id = encodeURIComponent(key) as JobName;
    await withDeadline(this.#queue.upsertJobScheduler(id, { every: intervalMs }, job));
  }

  async mendSchedules(): Promise<void> {
    for (const [key, intervalMs] of this.#schedules) {
      const isStored = await withDeadline(
        this.#queue.getJobScheduler(encodeURIComponent(key) as JobName),
      );
      if (!isStored) await this.every(key, intervalMs);
    }
  }

  async queued(): Promise<QueuedKey[]> {
    const jobs = await this.#queue.getJobs(["waiting", "prioritized", "active", "delayed"]);
    return jobs.filter(Boolean).map(({ data }) => ({ queue: this.#queue.name, key: data.key }));
  }

  work(run: Run, concurrency: number): void {
    let begun = 0;
    const room = (): number => Math.min(concurrency, begun + TAKEN_AT_ONCE);
    const count = (change: number): void => {
      begun += change;
      worker.concurrency = room();
      // BullMQ would not notice the new room until a job ends, and has no public way to be told.
      if (change > 0) worker["mainLoopQueue"]?.add(Promise.resolve());
    };
    const worker: BullWorker = new Worker(
      this.#queue.name,
      ({ name, data }) =>
        name === "timer"
          ? this.#add("run", data, once("run", data.key))
          : this.#alone(data.key, async () => {
              await absorbBackgroundWake(worker.getBackend(), data.key);
              count(1);
              await this.#run(run, data).finally(() => count(-1));
            }),
      { ...WORKER_OPTIONS, concurrency: room(), connection: this.#bull.worker, prefix: PREFIX },
      this.#bull.backend,
    );
    worker.on("error", this.#report);
    worker.on("failed", (_job, error) => this.#report(error));
    this.#workers.push(worker);
  }

  async depth(): Promise<QueueDepth> {
    const [counts, oldest] = await Promise.all([
      this.#counts(),
      withDeadline(this.#queue.getJobs(["waiting", "prioritized"], 0, 0, true)),
    ]);
    const now = Date.now();
    const ages = oldest.filter(Boolean).map((job) => now - job.timestamp - (job.opts.delay ?? 0));
    return { ...counts, oldestWaitingMs: Math.max(0, ...ages) };
  }

  async idle(): Promise<boolean> {
    const { waiting, active } = await this.#counts();
    return waiting + active + this.#wakesInFlight + this.#running.size === 0;
  }

  /** Waits for running keys however long they take, but not for storage that is down. */
  async drain(): Promise<void> {
    const closed = Promise.all(this.#workers.map((worker) => worker.close()));
    this.#draining.abort();
    do {
      await Promise.allSettled(this.#running.values());
      await withDeadline(closed).catch(this.#report);
    } while (this.#running.size > 0);
  }

  async close(): Promise<void> {
    const cutOff = this.#workers.map((worker) => worker.getBackend().close(true));
    await withDeadline(Promise.all([...cutOff, this.#queue.close()])).catch(this.#report);
  }

  async #counts(): Promise<Omit<QueueDepth, "oldestWaitingMs">> {
    const counts = this.#queue.getJobCounts("waiting", "prioritized", "active", "delayed");
    const { waiting = 0, prioritized = 0, active = 0, delayed = 0 } = await withDeadline(counts);
    return { waiting: waiting + prioritized, active, delayed };
  }

  async #add(name: JobName, wake: Wake, options: JobsOptions): Promise<void> {
    // On PostgreSQL, BullMQ would never answer.
    if (this.#queue.closing) throw new Error("The queue is closed.");
    this.wakeCount++;
    this.#wakesInFlight++;
    try {
      await withDeadline(this.#queue.add(name, wake, options));
    } finally {
      this.wakeCount++;
      this.#wakesInFlight--;
    }
  }

  /** After an outage that outlasts its lock, BullMQ hands out a job that is still running here. */
  async #alone(key: string, task: () => Promise<void>): Promise<void> {
    while (this.#running.has(key)) await Promise.allSettled([this.#running.get(key)]);
    const running = task().finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    await running;
  }

  async #run(run: Run, wake: Wake): Promise<void> {
    const { key, failures = 0, isBackground = false } = wake;
    let outcome: RunOutcome;
    try {
      outcome = await run(key, { isBackground });
    } catch (err) {
      const retryInMs = retryDelay(failures);
      this.#log.error({ err, key, failures: failures + 1, retryInMs }, "Run failed");
      return this.#comeBack({ key, failures: failures + 1 }, retryInMs);
    }
    if (outcome.kind === "again") await this.#comeBack({ key }, outcome.afterMs);
    if (outcome.kind === "postponed") await this.#comeBack(wake, outcome.afterMs);
  }

  /** The last run knows best. If earlier requests stayed, each would start a chain of its own. */
  #comeBack(wake: Wake, afterMs: number): Promise<void> {
    const deduplication = { ...once("again", wake.key).deduplication, replace: true };
    return this.#add("timer", wake, { delay: Math.max(1, Math.ceil(afterMs)), deduplication });
  }
}

function once(purpose: string, key: string): Required<Pick<JobsOptions, "deduplication">> {
  return { deduplication: { id: `${purpose}/${key}`, keepLastIfActive: true } };
}

async function absorbBackgroundWake(backend: IQueueBackend, key: string): Promise<void> {
  const jobId = await backend.getDeduplicationJobId(once("background", key).deduplication.id);
  if (jobId) await backend.remove(jobId, false);
}
