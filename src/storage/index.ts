import type { Logger } from "pino";
import type { Adapter } from "./adapter.ts";
import { BullKeyQueue } from "./bull-queue.ts";
import { withDeadline } from "./deadline.ts";
import { JsonStore } from "./json-store.ts";
import type { KeyQueue } from "./queue.ts";
import { put, requireRow, type Store, table } from "./store.ts";

const FORMAT_VERSION = 1;
const EXPIRY_INTERVAL_MS = 30_000;

export interface StorageOptions {
  /** Without it, data is kept in `dataDir`. */
  redisUrl?: string;
  dataDir: string;
  log: Logger;
}

export interface Storage {
  store: Store;
  queue(name: string): KeyQueue;
  /** Whether the storage answers now. */
  ready(): Promise<boolean>;
  /** Resolves if the embedded store stops for good, which only a new process can mend. */
  lost?: Promise<Error>;
  /** No queue opened here has a waiting or running key. Wakes that are not yet due do not count. */
  idle(): Promise<boolean>;
  /** Lets running keys finish. Waiting ones stay stored. */
  close(): Promise<void>;
}

const about = table<number>("storage");

export async function openStorage({ redisUrl, dataDir, log }: StorageOptions): Promise<Storage> {
  const adapter = redisUrl
    ? await (await import("./redis/adapter.ts")).openRedis(redisUrl, log)
    : await (await import("./embedded/adapter.ts")).openEmbedded(dataDir, log);
  const storage = assemble(adapter, log);
  try {
    await checkFormat(storage.store);
  } catch (error) {
    await storage.close();
    throw error;
  }
  return storage;
}

async function checkFormat(store: Store): Promise<void> {
  await store.write([requireRow(about, "format", undefined), put(about, "format", FORMAT_VERSION)]);
  const found = await store.get(about, "format");
  if (found !== FORMAT_VERSION) {
    throw new Error(
      `The stored data has format ${found}, written by a newer Bowsprit. This one reads format ` +
        `${FORMAT_VERSION}: upgrade Bowsprit, or restore a backup made before the upgrade.`,
    );
  }
}

function assemble(adapter: Adapter, log: Logger): Storage {
  const store = new JsonStore(adapter.rows);
  const queues = new Map<string, BullKeyQueue>();
  const wakeCount = (): number => [...queues.values()].reduce((sum, one) => sum + one.wakeCount, 0);
  const expiry = setInterval(() => {
    withDeadline(adapter.rows.removeExpired(Date.now())).catch((error: Error) =>
      log.warn(`Could not remove expired rows: ${error.message}`),
    );
  }, EXPIRY_INTERVAL_MS).unref();
  let closing: Promise<void> | undefined;

  return {
    store,
    lost: adapter.lost,
    queue(name) {
      const queue = queues.get(name) ?? new BullKeyQueue(name, adapter.bull, log);
      queues.set(name, queue);
      return queue;
    },
    ready: () =>
      store.get(about, "format").then(
        () => true,
        () => false,
      ),
    async idle() {
      // One queue's run may wake a queue that was counted a moment earlier.
      const before = wakeCount();
      const idle = await Promise.all([...queues.values()].map((queue) => queue.idle()));
      return idle.every(Boolean) && wakeCount() === before;
    },
    close: () =>
      (closing ??= (async () => {
        clearInterval(expiry);
        await Promise.all([...queues.values()].map((queue) => queue.drain()));
        await Promise.all([...queues.values()].map((queue) => queue.close()));
        await adapter.close();
      })()),
  };
}
