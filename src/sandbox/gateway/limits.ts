import { z } from "zod";
import type { Clock } from "../state/clock.ts";
import { ApiError } from "../state/errors.ts";
import type { Installation } from "../state/types.ts";
import { Scoped } from "./faults.ts";

const count = z.int().min(0);

export const limitsSchema = z.strictObject({
  rest: count.default(5000),
  graphql: count.default(5000),
  /** How long the two budgets above last. */
  windowSeconds: z.number().positive().default(3600),
  // What counts as content, and for whom, is not documented, so these are off unless set.
  contentPerMinute: count.optional(),
  contentPerHour: count.optional(),
});

type Settings = z.infer<typeof limitsSchema>;

export interface Budget {
  limit: number;
  used: number;
  remaining: number;
  /** Epoch seconds. */
  reset: number;
  exceeded: boolean;
}

const DEFAULTS = limitsSchema.parse({});

export function exceededMessage({ id }: Installation): string {
  return `API rate limit exceeded for installation ID ${id}.`;
}

/** Each installation's rate limits. People have none, so that scripts can be as quick as they like. */
export class Limits {
  readonly #clock: Clock;
  readonly #settings = new Scoped<Settings>();
  readonly #windows = new Map<string, { used: number; reset: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Also refills the budgets. */
  set(owner: string, settings: Settings): void {
    this.#settings.set(owner, settings);
    for (const key of this.#windows.keys()) {
      if (owner === "" || key.startsWith(`${owner} `)) this.#windows.delete(key);
    }
  }

  spend(
    installation: Installation,
    resource: "core" | "graphql",
    points: number,
    headers: Headers,
  ): Budget {
    const settings = this.#settingsOf(installation);
    const limit = resource === "core" ? settings.rest : settings.graphql;
    const budget = this.#take(installation, resource, limit, settings.windowSeconds, points);
    for (const name of ["limit", "used", "remaining", "reset"] as const)
      headers.set(`x-ratelimit-${name}`, String(budget[name]));
    headers.set("x-ratelimit-resource", resource);
    return budget;
  }

  createContent(installation: Installation, items: number, headers: Headers): void {
    const { contentPerMinute, contentPerHour } = this.#settingsOf(installation);
    for (const [limit, seconds] of [
      [contentPerMinute, 60],
      [contentPerHour, 3600],
    ] as const) {
      if (limit === undefined || items === 0) continue;
      const { exceeded, reset } = this.#take(
        installation,
        `content ${seconds}`,
        limit,
        seconds,
        items,
      );
      if (!exceeded) continue;
      headers.set("retry-after", String(Math.ceil(reset - this.#clock.now() / 1000)));
      throw new ApiError(
        403,
        "You have exceeded a secondary rate limit and have been temporarily blocked from content creation. Please retry your request again later.",
      );
    }
  }

  #settingsOf({ owner }: Installation): Settings {
    return this.#settings.at({ owner: owner.login.toLowerCase(), repo: undefined }) ?? DEFAULTS;
  }

  #take(
    { owner }: Installation,
    bucket: string,
    limit: number,
    seconds: number,
    amount: number,
  ): Budget {
    const key = `${owner.login.toLowerCase()} ${bucket}`;
    const now = this.#clock.now() / 1000;
    const known = this.#windows.get(key);
    const window =
      known && known.reset > now ? known : { used: 0, reset: Math.ceil(now + seconds) };
    this.#windows.set(key, window);
    const exceeded = window.used >= limit;
    if (!exceeded) window.used += amount;
    return { ...window, limit, remaining: Math.max(0, limit - window.used), exceeded };
  }
}
