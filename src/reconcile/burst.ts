/** Whether a run may start now. A yes counts as a start. */
export type Pace = () => boolean;

/** In milliseconds: the time, and how much of it the event loop has spent with nothing to do. */
export type LoopClock = () => { now: number; idle: number };

/** Low enough to be seen by a process that runs have slowed down already. */
const BURST = { webhooks: 20, withinMs: 250 };
const IDLE_BETWEEN_STARTS = 1;
const LONGEST_BETWEEN_STARTS = 20;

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
  readonly #arrivals = new Float64Array(BURST.webhooks).fill(Number.NEGATIVE_INFINITY);
  #oldest = 0;

  constructor(clock = eventLoop) {
    this.#clock = clock;
  }

  noteWebhook(): void {
    this.#arrivals[this.#oldest] = this.#clock().now;
    this.#oldest = (this.#oldest + 1) % BURST.webhooks;
  }

  /** For one queue. In a burst, its runs start when the process has time to spare, or 50 a second. */
  pace(): Pace {
    let lastStart = this.#clock();
    return () => {
      const present = this.#clock();
      const mayStart =
        present.now - (this.#arrivals[this.#oldest] ?? 0) > BURST.withinMs ||
        present.idle - lastStart.idle >= IDLE_BETWEEN_STARTS ||
        present.now - lastStart.now >= LONGEST_BETWEEN_STARTS;
      if (mayStart) lastStart = present;
      return mayStart;
    };
  }
}
