export const DEADLINE_MS = 4000;

let unanswered = 0;

/** How many of this process's calls wait for storage. A new one waits behind them. */
export function unansweredCalls(): number {
  return unanswered;
}

/** The call is not cancelled, so a write that was late may still take effect. */
export function withDeadline<Result>(call: Promise<Result>): Promise<Result> {
  unanswered++;
  return new Promise<Result>((resolve, reject) => {
    const timer = setTimeout(() => {
      // If this process was the slow one, the answer is already waiting: let it in first.
      setImmediate(() => reject(new Error(`Storage gave no answer in ${DEADLINE_MS / 1000} s.`)));
    }, DEADLINE_MS);
    call.finally(() => clearTimeout(timer)).then(resolve, reject);
  }).finally(() => unanswered--);
}
