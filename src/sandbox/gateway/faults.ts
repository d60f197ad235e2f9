import { createHash } from "node:crypto";
import { z } from "zod";

const share = z.union([z.boolean().transform(Number), z.number().min(0).max(1)]).default(0);

export const faultsSchema = z.strictObject({
  dropWebhooks: share,
  duplicateWebhooks: share,
  reorderWebhooks: share,
  reorderMs: z.number().min(0).default(2000),
  errorRate: z.number().min(0).max(1).default(0),
  readLagMs: z.number().min(0).default(0),
  mergeableDelayMs: z.number().min(0).default(0),
  seed: z.number().default(1),
});

type Chance = "dropWebhooks" | "duplicateWebhooks" | "reorderWebhooks" | "errorRate";

/** How often each fault has struck. */
export type Strikes = Partial<Record<Chance, number>>;

/** Where a request or a webhook belongs, in lower case. */
export interface Place {
  owner: string | undefined;
  /** A full name. */
  repo: string | undefined;
}

export class Faults {
  readonly settings: z.infer<typeof faultsSchema>;
  readonly strikes: Strikes = {};
  readonly #draws = { dropWebhooks: 0, duplicateWebhooks: 0, reorderWebhooks: 0, errorRate: 0 };

  constructor(settings = faultsSchema.parse({})) {
    this.settings = settings;
  }

  /** Undefined if the fault spares this turn, or else a number from 0 to 1. A seed repeats them. */
  strike(fault: Chance): number | undefined {
    const rate = this.settings[fault];
    if (rate === 0) return undefined;
    const digest = createHash("sha1")
      .update(`${this.settings.seed} ${fault} ${this.#draws[fault]++}`)
      .digest();
    const draw = digest.readUInt32BE() / 2 ** 32;
    if (draw >= rate) return undefined;
    this.strikes[fault] = (this.strikes[fault] ?? 0) + 1;
    return draw / rate;
  }
}

/** Settings for everything (the scope ""), an owner or a repository. The narrowest applies. */
export class Scoped<T> extends Map<string, T> {
  at({ owner, repo }: Place): T | undefined {
    return this.get(repo ?? owner ?? "") ?? this.get(owner ?? "") ?? this.get("");
  }
}
