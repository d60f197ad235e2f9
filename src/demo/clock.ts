import { HOUR } from "../model/time.ts";

/** Starts in the past, so that the examples' history takes hours and yet is played in seconds. */
export class DemoClock {
  #behindMs = 3 * HOUR;

  now = (): number => Date.now() - this.#behindMs;

  get isInThePast(): boolean {
    return this.#behindMs > 0;
  }

  /** It never goes back, and stops at the present. */
  skipTo(time: number): void {
    this.#behindMs = Math.min(Math.max(Date.now() - time, 0), this.#behindMs);
  }
}
