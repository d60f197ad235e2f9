import { SECOND } from "../model/time.ts";
import type { Pace } from "./burst.ts";

/** How many keys can wait their turn in the process. The rest go back to the store, at a cost. */
export const PLACES = 5000;
/** A command on a key that waits in a background line waits with it, so that line is short. */
export const BACKGROUND_PLACES = 200;
const SHORTEST_ABSENCE = SECOND;
/** Keys that were sent back return one by one, spread over this long at most. */
const LONGEST_SPREAD = 30 * SECOND;
const SPACING = 10;
const PACE_CHECK = 2;

export interface Owner {
  /** Undefined for work that is no installation's. */
  installationId: number | undefined;
  isBackground: boolean;
}

export type Turn = { kind: "begun"; end: () => void } | { kind: "postponed"; afterMs: number };

interface Line {
  name: string;
  isBackground: boolean;
  running: number;
  waiting: { since: number; give: (turn: Turn) => void }[];
  lastReturn: number;
}

/**
 * Shares one queue's workers in one process. Each installation has a line, and another for its
 * background work. No line gets more workers or places than are left free, so one alone has half
 * of them. A worker that comes free goes to the line with the fewest, and then in rotation.
 */
export class FairShare {
  readonly #lines = new Map<string, Line>();
  readonly #pace: Pace;
  #freeWorkers: number;
  #waiting = 0;
  #willDealSoon = false;

  constructor(workers: number, pace: Pace) {
    this.#freeWorkers = workers;
    this.#pace = pace;
  }

  async turn(owner: Owner): Promise<Turn> {
    const line = this.#lineOf(owner);
    const now = performance.now();
    const places = Math.min(PLACES - this.#waiting, line.isBackground ? BACKGROUND_PLACES : PLACES);
    if (line.waiting.length > 0 && line.waiting.length >= places) {
      line.lastReturn = now + ((Math.max(line.lastReturn - now, 0) + SPACING) % LONGEST_SPREAD);
      return { kind: "postponed", afterMs: line.lastReturn - now + SHORTEST_ABSENCE };
    }
    return new Promise((give) => {
      line.waiting.push({ since: now, give });
      this.#waiting++;
      this.#deal();
    });
  }

  /** Sends every waiting key back to the store. */
  dismiss(): void {
    for (const { waiting } of this.#lines.values()) {
      for (const { give } of waiting.splice(0)) give({ kind: "postponed", afterMs: 0 });
    }
    this.#waiting = 0;
  }

  depth(): { waiting: number; oldestWaitingMs: number } {
    const now = performance.now();
    const ages = [...this.#lines.values()].map(({ waiting }) => now - (waiting[0]?.since ?? now));
    return { waiting: this.#waiting, oldestWaitingMs: Math.max(0, ...ages) };
  }

  #lineOf({ installationId, isBackground }: Owner): Line {
    const name = `${installationId} ${isBackground}`;
    const line = this.#lines.get(name) ?? {
      name,
      isBackground,
      running: 0,
      waiting: [],
      lastReturn: 0,
    };
    this.#lines.set(name, line);
    return line;
  }

  /** One at a time, as the pace does not feel a run until it has begun to work. */
  #deal(): void {
    const line = this.#next();
    if (!line) return;
    if (this.#pace(line)) this.#begin(line);
    this.#dealSoon();
  }

  #dealSoon(): void {
    if (this.#willDealSoon) return;
    this.#willDealSoon = true;
    setTimeout(() => {
      this.#willDealSoon = false;
      this.#deal();
    }, PACE_CHECK);
  }

  #next(): Line | undefined {
    const rank = ({ running, isBackground }: Line): number => 2 * running + Number(isBackground);
    let next: Line | undefined;
    for (const line of this.#lines.values()) {
      const mayRun = line.waiting.length > 0 && line.running < this.#freeWorkers;
      if (mayRun && (!next || rank(line) < rank(next))) next = line;
    }
    return next;
  }

  #begin(line: Line): void {
    line.running++;
    this.#freeWorkers--;
    this.#waiting--;
    // To the back of the rotation.
    this.#lines.delete(line.name);
    this.#lines.set(line.name, line);
    line.waiting.shift()?.give({ kind: "begun", end: () => this.#end(line) });
  }

  #end(line: Line): void {
    line.running--;
    this.#freeWorkers++;
    if (line.running + line.waiting.length === 0) this.#lines.delete(line.name);
    this.#deal();
  }
}
