import { LRUCache } from "lru-cache";
import { MINUTE } from "../model/time.ts";
import { unansweredCalls } from "../storage/deadline.ts";

/** Whether a run may start now. A yes counts as a start. */
export type Pace = (line: { running: number }) => boolean;

/** `idle` is how many of the milliseconds until `now` the event loop had nothing to do. */
export type Gauges = () => { now: number; idle: number; storageCalls: number };

/** Low enough to be seen by a process that runs have slowed down already. */
const BURST = { webhooks: 20, withinMs: 250 };
/** Any one of these earns a start. Counting webhooks gives runs the same share on any machine. */
const BETWEEN_STARTS = { idleMs: 1, webhooks: 32, ms: 100 };
/** More runs would finish no sooner, and each call for another installation would wait behind theirs. */
const STORAGE_IS_BEHIND = 16;

const ownGauges: Gauges = () => ({
  now: performance.now(),
  idle: performance.nodeTiming.idleTime,
  storageCalls: unansweredCalls(),
});

/**
 * Lets runs give way to a burst of webhooks. GitHub gives up on a webhook that is answered late,
 * while a run that starts late only takes in more of them with the same requests.
 */
export class Burst {
  readonly #gauges: Gauges;
  /** The installations that made a burst of late, whose keys may still fill the queue. */
  readonly #busy = new LRUCache<number, true>({ max: 1000, ttl: MINUTE, ttlAutopurge: true });
  #latest: { at: number; installationId: number }[] = [];
  #count = 0;

  constructor(gauges = ownGauges) {
    this.#gauges = gauges;
  }

  /** Returns whether its key should go first, as it would wait behind another installation's burst. */
  noteWebhook(installationId: number): boolean {
    const { now } = this.#gauges();
    const [oldest] = this.#latest;
    if (this.#isOn(now) && oldest?.installationId === installationId)
      this.#busy.set(installationId, true);
    this.#latest = [...this.#latest.slice(1 - BURST.webhooks), { at: now, installationId }];
    this.#count++;
    return this.#busy.size > 0 && !this.#busy.has(installationId);
  }

  /** For one queue. Its runs start when the process has time to spare, or now and then. */
  pace(): Pace {
    let lastStart = { ...this.#gauges(), count: this.#count };
    return ({ running }) => {
      const present = { ...this.#gauges(), count: this.#count };
      const hasStorage = running === 0 || present.storageCalls < STORAGE_IS_BEHIND;
      const hasLoop =
        !this.#isOn(present.now) || present.idle - lastStart.idle >= BETWEEN_STARTS.idleMs;
      const mayStart =
        (hasStorage && hasLoop) ||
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
