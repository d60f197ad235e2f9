import { LRUCache } from "lru-cache";
import { MINUTE } from "../model/time.ts";

/** Whether a run may start now. A yes counts as a start. */
export type Pace = () => boolean;

/** In milliseconds: the time, and how much of it the event loop has spent with nothing to do. */
export type LoopClock = () => { now: number; idle: number };

/** Low enough to be seen by a process that runs have slowed down already. */
const BURST = { webhooks: 20, withinMs: 250 };
/** Any one of these earns a start. Counting webhooks gives runs the same share on any machine. */
const BETWEEN_STARTS = { idleMs: 1, webhooks: 32, ms: 100 };
/** With this many webhooks waiting for the store, an idle event loop is no sign of spare time. */
const STORE_IS_BEHIND = 8;

const eventLoop: LoopClock = () => ({
  now: performance.now(),
  idle: performance.nodeTiming.idleTime,
});

/**
 * Lets runs give way to a burst of webhooks. GitHub gives up on a webhook that is answered late,
 * while a run that starts late only takes in more of them with the same requests.
 */
export class Burst {
  readonly #clock: LoopClock;
  /** The installations that made a burst of late, whose keys may still fill the queue. */
  readonly #busy = new LRUCache<number, true>({ max: 1000, ttl: MINUTE, ttlAutopurge: true });
  #latest: { at: number; installationId: number }[] = [];
  #count = 0;
  #unanswered = 0;

  constructor(clock = eventLoop) {
    this.#clock = clock;
  }

  /** Stores a webhook. Its key goes `first` if it would wait behind another installation's burst. */
  async receive(installationId: number, store: (first: boolean) => Promise<void>): Promise<void> {
    const { now } = this.#clock();
    const [oldest] = this.#latest;
    if (this.#isOn(now) && oldest?.installationId === installationId)
      this.#busy.set(installationId, true);
    this.#latest = [...this.#latest.slice(1 - BURST.webhooks), { at: now, installationId }];
    this.#count++;
    this.#unanswered++;
    await store(this.#busy.size > 0 && !this.#busy.has(installationId)).finally(
      () => this.#unanswered--,
    );
  }

  /** For one queue. In a burst, its runs start when the process has time to spare, or now and then. */
  pace(): Pace {
    let lastStart = { ...this.#clock(), count: this.#count };
    return () => {
      const present = { ...this.#clock(), count: this.#count };
      const mayStart =
        !this.#isOn(present.now) ||
        (present.idle - lastStart.idle >= BETWEEN_STARTS.idleMs &&
          this.#unanswered < STORE_IS_BEHIND) ||
        present.count - lastStart.count >= BETWEEN_STARTS.webhooks ||
        present.now - lastStart.now >= BETWEEN_STARTS.ms;
      if (mayStart) lastStart = present;
      return mayStart;
    };
  }

  #isOn(now: number): boolean {
    const oldest = this.#latest.at(-BURST.webhooks);
    return oldest !== undefined && now - oldest.at <= BURST.withinMs;
  }
}
