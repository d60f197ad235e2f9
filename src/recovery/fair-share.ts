import { SECOND } from "../model/time.ts";

const SHORTEST_WAIT = SECOND / 4;
/** Keys that were turned away come back at most a hundred a second. */
const SPACING = 10;

/**
 * Shares one process's workers between installations. None gets more than are left free, so one
 * alone has half of them, and a newcomer always finds room.
 */
export class FairShare {
  readonly #running = new Map<number, number>();
  readonly #nextReturn = new Map<number, number>();
  #free: number;

  constructor(workers: number) {
    this.#free = workers;
  }

  /** Takes a worker and returns 0, or returns how long to wait before asking again. */
  enter(installationId: number, now: number): number {
    const running = this.#running.get(installationId) ?? 0;
    if (running > 0 && running >= this.#free) {
      const returnAt = Math.max(this.#nextReturn.get(installationId) ?? 0, now) + SPACING;
      this.#nextReturn.set(installationId, returnAt);
      return returnAt - now + SHORTEST_WAIT;
    }
    this.#running.set(installationId, running + 1);
    this.#free--;
    return 0;
  }

  leave(installationId: number): void {
    this.#free++;
    const running = (this.#running.get(installationId) ?? 1) - 1;
    if (running > 0) this.#running.set(installationId, running);
    else for (const map of [this.#running, this.#nextReturn]) map.delete(installationId);
  }
}
