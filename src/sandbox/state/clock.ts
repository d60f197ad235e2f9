/** GitHub's timestamps stop at the second, so two events can tie. */
export function timestamp(epochMs: number): string {
  return `${new Date(epochMs).toISOString().slice(0, 19)}Z`;
}

export class Clock {
  readonly #source: () => number;
  #offsetMs = 0;

  constructor(source: () => number) {
    this.#source = source;
  }

  now(): number {
    return this.#source() + this.#offsetMs;
  }

  timestamp(): string {
    return timestamp(this.now());
  }

  advance(ms: number): void {
    this.#offsetMs += ms;
  }
}
