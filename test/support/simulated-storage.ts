import { AsyncLocalStorage } from "node:async_hooks";
import { JsonStore } from "../../src/storage/json-store.ts";

/** The name of the queue whose run is executing. */
export const currentQueue = new AsyncLocalStorage();

/**
 * The store and the queues in memory, on a clock that the test moves, for tests that need hours to
 * pass and processes to die. Delayed keys run only on `tick`.
 */
export class SimulatedStorage {
  #tables = new Map();
  #timers = new Map();
  #waiting = new Map();
  #running = new Map();
  #process = { workers: new Map(), isDead: true };

  constructor(now, onError) {
    this.now = now;
    this.onError = onError;
  }

  /** What a new process gets. */
  open() {
    const process = { workers: new Map(), isDead: false };
    this.#process = process;
    const guarded =
      (action) =>
      async (...args) => {
        // Real storage answers in a later turn, which lets other work come between.
        await new Promise(setImmediate);
        if (process.isDead) throw new Error("The process has died");
        return action(...args);
      };
    const rows = {
      get: guarded((table, ids) => ids.map((id) => this.#json(table, id) ?? null)),
      list: guarded((table, range) => this.#list(table, range)),
      count: guarded((table) => this.#list(table, {}).length),
      write: guarded((changes, realNow) => this.#write(changes, realNow)),
    };
    const queue = (name) => ({
      wake: guarded((key, { delayMs = 0 } = {}) => this.#wake({ name, key }, delayMs)),
      every: guarded((key, intervalMs) => this.#repeat({ name, key }, intervalMs)),
      draining: new AbortController().signal,
      work: (run) => {
        process.workers.set(name, (key) => run(key, { isBackground: false }));
        this.#dispatch();
      },
    });
    return { store: new JsonStore(rows), queue, ready: async () => true };
  }

  /** Runs that are under way get no further than their next use of the store, and are repeated. */
  async kill() {
    this.#process.isDead = true;
    await Promise.all(this.#running.values());
  }

  get isIdle() {
    return this.#waiting.size + this.#running.size === 0;
  }

  tick() {
    for (const [id, { due, job, intervalMs }] of this.#timers) {
      if (due > this.now()) continue;
      if (intervalMs) this.#repeat(job, intervalMs);
      else this.#timers.delete(id);
      this.#wake(job, 0);
    }
  }

  #json(table, id) {
    const row = this.#tables.get(table)?.get(id);
    return row && row.expiresAt > this.now() ? row.json : undefined;
  }

  #list(table, { above, below, limit, reverse }) {
    const ids = [...(this.#tables.get(table)?.keys() ?? [])]
      .filter((id) => !(id <= above || id >= below) && this.#json(table, id))
      .sort();
    return (reverse ? ids.reverse() : ids)
      .slice(0, limit)
      .map((id) => [id, this.#json(table, id), 0]);
  }

  #write(changes, realNow) {
    const holds = ({ kind, table, id, json }) =>
      kind !== "require" || (this.#json(table, id) ?? "") === json;
    if (!changes.every(holds)) return false;
    for (const { kind, table, id, json, expiresAt } of changes) {
      if (kind === "clear" || !this.#tables.has(table)) this.#tables.set(table, new Map());
      const rows = this.#tables.get(table);
      const lifetime = expiresAt ? expiresAt - realNow : Infinity;
      if (kind === "put") rows.set(id, { json, expiresAt: this.now() + lifetime });
      if (kind === "remove") rows.delete(id);
    }
    return true;
  }

  #repeat(job, intervalMs) {
    this.#timers.set(`every ${job.name} ${job.key}`, {
      due: this.now() + intervalMs,
      job,
      intervalMs,
    });
  }

  #wake(job, delayMs, timer = Symbol()) {
    if (delayMs > 0) return void this.#timers.set(timer, { due: this.now() + delayMs, job });
    this.#waiting.set(`${job.name} ${job.key}`, job);
    this.#dispatch();
  }

  #dispatch() {
    const process = this.#process;
    for (const [id, job] of this.#waiting) {
      if (process.isDead || this.#running.has(id) || !process.workers.has(job.name)) continue;
      this.#waiting.delete(id);
      const run = this.#run(process, id, job).finally(() => {
        this.#running.delete(id);
        this.#dispatch();
      });
      this.#running.set(id, run);
    }
  }

  async #run(process, id, job) {
    await Promise.resolve();
    let outcome;
    try {
      outcome = await currentQueue.run(job.name, process.workers.get(job.name), job.key);
    } catch (error) {
      if (!process.isDead) this.onError(error, id);
      outcome = { kind: "again", afterMs: 500 };
    }
    if (process.isDead) this.#waiting.set(id, job);
    else if (outcome.kind !== "done") this.#wake(job, Math.max(outcome.afterMs, 1), id);
  }
}
