import type { Logger } from "pino";

const QUIET_MS = 10_000;

/**
 * Logs an error that repeats many times a second only now and then. It logs the message alone,
 * because ioredis attaches the failed command to its errors, and that may hold the password.
 */
export function outageLog(log: Logger, subject: string): (error: Error) => void {
  let quietUntil = 0;
  return (error) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + QUIET_MS;
    log.error(`${subject}: ${reasonOf(error)}`);
  };
}

/** Failing to reach a name with several addresses gives an error with only a code. */
export function reasonOf(error: NodeJS.ErrnoException): string {
  return error.message || (error.code ?? error.name);
}
