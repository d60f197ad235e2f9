const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 60_000;
const WIDEST_SLOT_MS = 2 ** 16;

export function retryDelay(earlierFailures: number): number {
  return Math.min(FIRST_RETRY_MS * 2 ** earlierFailures, LONGEST_RETRY_MS);
}

/** Rounds a deadline up by at most a third of the delay, so that nearby ones share a timer. */
export function endOfSlot(now: number, delayMs: number): number {
  const width = Math.min(2 ** Math.floor(Math.log2(Math.max(1, delayMs / 3))), WIDEST_SLOT_MS);
  return Math.ceil((now + delayMs) / width) * width;
}
