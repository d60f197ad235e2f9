import { AsyncLocalStorage } from "node:async_hooks";
import { endOfSlot, retryDelay } from "../../src/storage/delays.ts";

/** The name of the queue whose run is executing. */
export const currentQueue = new AsyncLocalStorage();

/** One queue of keys in memory. Delayed keys run only on `tick`. */
export class MemoryQueue {
  #waiting = [];
  #running = new Map();
  #timers = new Map();
  #worker;

  constructor(name, now, onError) {
    Object.assign(this, { name, now, onError });
  }

  wake(key, { delayMs = 0, background = false, first = false } = {}) {
    const wake = { key, isBackground: background };
    if (delayMs === 0) return this.#add(wake, first);
    const due = endOfSlot(this.now(), delayMs);
    this.#timers.set(`at ${due} ${background} ${key}`, { due, wake });
  }

  every(key, intervalMs) {
    const known = this.#timers.get(`every ${key}`);
    const due = known?.intervalMs === intervalMs ? known.due : this.now();
    this.#timers.set(`every ${key}`, { due, wake: { key, isBackground: false }, intervalMs });
    this.tick();
  }

  work(run, concurrency) {
    this.#worker = { run, concurrency };
    this.#dispatch();
  }

  /** Waits for the runs in hand. If their process has died, they are repeated by the next one. */
  async stop({ hasDied }) {
    if (this.#worker) this.#worker.hasDied = hasDied;
    this.#worker = undefined;
    await Promise.all(this.#running.values());
  }

  tick() {
    for (const [id, timer] of this.#timers) {
      if (timer.due > this.now()) continue;
      if (timer.intervalMs) timer.due = this.now() + timer.intervalMs;
      else this.#timers.delete(id);
      this.#add(timer.wake);
    }
  }

  queued() {
    const wakes = [...this.#waiting, ...this.#timers.values().map(({ wake }) => wake)];
    const keys = [...wakes.map(({ key }) => key), ...this.#running.keys()];
    return keys.map((key) => ({ queue: this.name, key }));
  }

  depth() {
    return {
      waiting: this.#waiting.length,
      active: this.#running.size,
      delayed: this.#timers.size,
      oldestWaitingMs: Math.max(0, ...this.#waiting.map(({ since }) => this.now() - since)),
    };
  }

  get isIdle() {
    return this.#waiting.length + this.#running.size === 0;
  }

  #add(wake, first = false) {
    const known = this.#waiting.find(({ key }) => key === wake.key);
    if (known && (wake.isBackground || !known.isBackground)) return;
    this.#waiting = this.#waiting.filter((other) => other !== known);
    this.#waiting[first ? "unshift" : "push"]({ ...wake, since: this.now() });
    this.#dispatch();
  }

  #dispatch() {
    while (this.#running.size < this.#worker?.concurrency) {
      const free = this.#waiting.filter(({ key }) => !this.#running.has(key));
      const wake = free.find(({ isBackground }) => !isBackground) ?? free[0];
      if (!wake) return;
      this.#waiting = this.#waiting.filter((other) => other !== wake);
      const run = this.#run(this.#worker, wake).finally(() => {
        this.#running.delete(wake.key);
        this.#dispatch();
      });
      this.#running.set(wake.key, run);
    }
  }

  async #run(worker, wake) {
    const { key, isBackground, failures = 0 } = wake;
    const comeBack = (next, afterMs) =>
      this.#timers.set(`again ${key}`, { due: this.now() + afterMs, wake: next });
    await Promise.resolve();
    try {
      const { kind, afterMs } = await currentQueue.run(this.name, worker.run, key, {
        isBackground,
      });
      if (kind === "again") comeBack({ key, isBackground: false }, afterMs);
      if (kind === "postponed") comeBack(wake, afterMs);
    } catch (error) {
      if (!worker.hasDied) this.onError(error, `${this.name} ${key}`);
      comeBack({ key, isBackground: false, failures: failures + 1 }, retryDelay(failures));
    }
    if (worker.hasDied) this.#add(wake);
  }
}
