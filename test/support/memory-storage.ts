import { JsonStore } from "../../src/storage/json-store.ts";
import { MemoryQueue } from "./memory-queue.ts";
import { MemoryRows } from "./memory-rows.ts";

/** A storage on the real clock that costs almost nothing. It passes the adapters' contract tests. */
export function openMemoryStorage(log) {
  const memory = new MemoryStorage(Date.now, (err, key) => log.error({ err, key }, "Run failed"));
  const storage = memory.open();
  const ticking = setInterval(() => memory.tick(), 5);
  return {
    ...storage,
    async close() {
      clearInterval(ticking);
      await storage.close();
    },
  };
}

/** The store and the queues in memory. They outlive a process, and a test may move their clock. */
export class MemoryStorage {
  #rows;
  #queues = new Map();
  #process = { isDead: true, draining: new AbortController() };

  constructor(now, onError) {
    Object.assign(this, { now, onError });
    this.#rows = new MemoryRows(now);
  }

  /** What a new process gets. */
  open() {
    const process = { isDead: false, draining: new AbortController() };
    this.#process = process;
    const guarded = (target, ...methods) =>
      Object.fromEntries(
        methods.map((method) => [
          method,
          async (...args) => {
            // Real storage answers in a later turn, which lets other work come between.
            await new Promise(setImmediate);
            if (process.isDead) throw new Error("The process has died");
            return target[method](...args);
          },
        ]),
      );
    const opened = new Map();
    const queue = (name) => {
      const keys = this.#queues.getOrInsertComputed(
        name,
        () => new MemoryQueue(name, this.now, this.onError),
      );
      if (!opened.has(name)) {
        opened.set(name, {
          ...guarded(keys, "wake", "every", "depth"),
          work: (run, concurrency) => keys.work(run, concurrency),
          draining: process.draining.signal,
        });
      }
      return opened.get(name);
    };
    return {
      store: new JsonStore(guarded(this.#rows, "get", "list", "count", "write", "tables")),
      queue,
      ready: async () => true,
      ...guarded(this, "idle", "queued"),
      close: () => this.#stop({ hasDied: false }),
    };
  }

  /** Runs that are under way get no further than their next use of the store, and are repeated. */
  kill() {
    this.#process.isDead = true;
    return this.#stop({ hasDied: true });
  }

  idle() {
    return [...this.#queues.values()].every(({ isIdle }) => isIdle);
  }

  queued() {
    return [...this.#queues.values()].flatMap((queue) => queue.queued());
  }

  tick() {
    for (const queue of this.#queues.values()) queue.tick();
  }

  async #stop(how) {
    const stopped = [...this.#queues.values()].map((queue) => queue.stop(how));
    this.#process.draining.abort();
    await Promise.all(stopped);
  }
}
