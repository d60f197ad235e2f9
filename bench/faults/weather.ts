import { setTimeout as sleep } from "node:timers/promises";
import type { People } from "../../src/sandbox/people.ts";
import { pick, seededRandom } from "../support/random.ts";
import { ORGANIZATIONS } from "./project.ts";

const SPELL_MS = 3000;
const AMPLE = { rest: 1e8, graphql: 1e8 };
const SCARCE = { rest: 2, graphql: 5, windowSeconds: 3 };

const USUAL = {
  dropWebhooks: 0.05,
  duplicateWebhooks: 0.05,
  reorderWebhooks: 0.1,
  errorRate: 0.03,
};

/** These take turns, each on top of the usual faults. */
const SPELLS = [
  { readLagMs: 1500, mergeableDelayMs: 1000 },
  { errorRate: 0.3 },
  { duplicateWebhooks: 0.3, reorderWebhooks: 0.6, reorderMs: 8000 },
  { readLagMs: 500, dropWebhooks: 0.5 },
  {},
];

export interface Weather {
  dropWebhooks: number;
  duplicateWebhooks: number;
  reorderWebhooks: number;
  errorRate: number;
  rateLimits: number;
}

export function raiseLimits(people: People): Promise<void> {
  return people.setLimits(AMPLE);
}

/** Makes GitHub misbehave until the signal, and tells how often each fault struck. */
export async function misbehave(
  people: People,
  { seed, signal }: { seed: number; signal: AbortSignal },
): Promise<Weather> {
  const random = seededRandom(seed);
  const total = { dropWebhooks: 0, duplicateWebhooks: 0, reorderWebhooks: 0, errorRate: 0 };
  const change = async (faults: Parameters<People["setFaults"]>[0]): Promise<void> => {
    for (const [fault, count] of Object.entries(await people.setFaults(faults)))
      total[fault as keyof typeof total] += count;
  };
  let rateLimits = 0;
  for (let turn = 0; !signal.aborted; turn++) {
    await change({ ...USUAL, ...SPELLS[turn % SPELLS.length], seed: random() });
    const starved = turn % 3 === 1 ? pick(random, ORGANIZATIONS) : undefined;
    if (starved) await people.setLimits(SCARCE, starved);
    await sleep(SPELL_MS);
    if (!starved) continue;
    await people.setLimits(AMPLE, starved);
    rateLimits++;
  }
  await change({});
  return { ...total, rateLimits };
}
