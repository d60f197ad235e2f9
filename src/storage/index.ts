import type { Logger } from "pino";
import type { Adapter } from "./adapter.ts";
import { BullKeyQueue } from "./bull-queue.ts";
import { withDeadline } from "./deadline.ts";
import { about, migrate, stampIfEmpty } from "./format.ts";
import { JsonStore } from "./json-store.ts";
import type { KeyQueue, QueuedKey } from "./queue.ts";
import type { Store } from "./store.ts";

const UPKEEP_INTERVAL_MS = 10_000;

export interface StorageOptions {
  /** Without it, data is kept in `dataDir`. */
  redisUrl?: string;
  dataDir: string;
  log: Logger;
}

export interface Storage {
  store: Store;
  queue(name: string): KeyQueue;
  /** Every key that waits, runs or is delayed, in any queue. */
  queued(): Promise<QueuedKey[]>;
  /** Whether the storage answers now. */
  ready(): Promise<boolean>;
  /** Resolves if the embedded store stops for good, which only a new process can mend. */
  lost?: Promise<Error>;
  /** No queue opened here has a waiting or running key. Wakes that are not yet due do not count. */
  idle(): Promise<boolean>;
  /** Lets running keys finish. Waiting ones stay stored. */
  close(): Promise<void>;
}

export async function openStorage({ redisUrl, dataDir, log }: StorageOptions): Promise<Storage> {
  const adapter = redisUrl
    ? await (await import("./redis/adapter.ts")).openRedis(redisUrl, log)
    : await (await import("./embedded/adapter.ts")).openEmbedded(dataDir, log);
  const storage = assemble(adapter, log);
  try {
    await migrate(storage.store);
  } catch (error) {
    await storage.close();
    throw error;
  }
  return storage;
}

function assemble(adapter: Adapter, log: Logger): Storage {
  const store = new JsonStore(adapter.rows);
  const queues = new Map<string, BullKeyQueue>();
  const wakeCount = (): number => [...queues.values()].reduce((sum, one) => sum + one.wakeCount, 0);
  const upkeep = setInterval(() => {
    Promise.all([
      withDeadline(adapter.rows.removeExpired(Date.now())),
      // A Redis that is flushed keeps its connections, so nothing else would tell.
      stampIfEmpty(store),
      ...[...queues.values()].map((one) => one.mendSchedules()),
    ]).catch((error: Error) => closing ?? log.warn(`Could not tidy the storage: ${error.message}`));
  }, UPKEEP_INTERVAL_MS).unref();
  const queue = (name: string): BullKeyQueue =>
    queues.getOrInsertComputed(name, () => new BullKeyQueue(name, adapter.bull, log));
  let closing: Promise<void> | undefined;

  return {
    store,
    lost: adapter.lost,
    queue,
    async queued() {
      const names = await adapter.bull.queueNames();
      return (await Promise.all(names.map((name) => queue(name).queued()))).flat();
    },
    ready: () =>
      store.get(about, "format").then(
        () => true,
        () => false,
      ),
    async idle() {
      // One queue's run may wake a queue that was counted a moment earlier.
      const before = wakeCount();
      const idle = await Promise.all([...queues.values()].map((one) => one.idle()));
      return idle.every(Boolean) && wakeCount() === before;
    },
    close: () =>
      (closing ??= (async () => {
        clearInterval(upkeep);
        await Promise.all([...queues.values()].map((one) => one.drain()));
        await Promise.all([...queues.values()].map((one) => one.close()));
        await adapter.close();
      })()),
  };
}
