import { MINUTE, SECOND } from "../model/time.ts";

/** GitHub refused, or did not answer. After a 5xx or no answer, a write may still have happened. */
export class GitHubError extends Error {
  /** 0 without an answer. */
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }

  /** A whole sentence, for a terminal or a page. */
  get summary(): string {
    const outcome = this.status ? `GitHub answered ${this.status}` : "Could not reach GitHub";
    return `${outcome} (${this.message}).`;
  }

  /** GitHub understood and said no, so nothing was changed and asking again will not help. */
  get isRefusal(): boolean {
    return this.status >= 400 && this.status < 500 && this.status !== 401;
  }
}

/** The installation is suspended or gone. That says nothing about the thing that was asked for. */
export class NoAccess extends GitHubError {
  override get isRefusal(): boolean {
    return false;
  }
}

/** A read is older than the App's own write. */
export class NotShownYet extends Error {}

export class RateLimited extends Error {
  readonly retryAfterMs: number;

  constructor(retryAfterMs: number) {
    super(`GitHub's rate limit is used up for ${Math.ceil(retryAfterMs / SECOND)} s`);
    this.retryAfterMs = retryAfterMs;
  }
}

export type Headers = Record<string, string | number | undefined>;

export function rateLimitWait(headers: Headers): number {
  const retryAfter = Number(headers["retry-after"]);
  if (retryAfter >= 0) return Math.max(retryAfter, 1) * SECOND;
  if (headers["x-ratelimit-remaining"] !== "0") return MINUTE;
  // Measured on GitHub's clock, which this machine's may not match.
  const githubNow = Date.parse(String(headers.date)) || Date.now();
  return Math.max(Number(headers["x-ratelimit-reset"]) * SECOND - githubNow, SECOND) || MINUTE;
}

export function isRefusal(error: unknown, ...statuses: number[]): error is GitHubError {
  if (!(error instanceof GitHubError) || !error.isRefusal) return false;
  return statuses.length === 0 || statuses.includes(error.status);
}

export function undefinedIfMissing(error: unknown): undefined {
  if (!isRefusal(error, 404)) throw error;
  return undefined;
}
