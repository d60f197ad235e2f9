import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { markdownTable } from "../src/text/markdown.ts";
import { faultRun, type Outcome } from "./faults/run.ts";
import { STORES } from "./support/rig.ts";

const variables = z.object({
  FAULT_COMMANDS: z.coerce.number().int().positive().default(10_000),
  FAULT_SEED: z.coerce.number().int().default(1),
  FAULT_STORE: z.enum(STORES).optional(),
});

const ROWS: Record<string, (outcome: Outcome) => number | string> = {
  Commands: ({ commands }) => commands,
  "Still unanswered when the faults ended": ({ backlog }) => backlog,
  "Refused with a reason": ({ refusals }) => refusals,
  "Of those, as unprovable": ({ unprovable }) => unprovable.length,
  "Of those, over a second from any push": ({ unprovable }) =>
    unprovable.filter((ms) => ms > 1000).length,
  "Pull requests": ({ pulls }) => pulls,
  Pushes: ({ pushes }) => pushes,
  "Job runs": ({ jobs }) => jobs,
  Merges: ({ merges }) => merges,
  "Of those, past a last-moment blocker": ({ overshoots }) =>
    `${overshoots.length}, by ${Math.round(Math.max(0, ...overshoots))} ms at most`,
  "Processes killed": ({ kills }) => kills,
  "Redis restarts": ({ redisRestarts }) => redisRestarts,
  "502s": ({ errorRate }) => errorRate,
  "Spells of rate limiting": ({ rateLimits }) => rateLimits,
  "Webhooks dropped": ({ dropWebhooks }) => dropWebhooks,
  "Webhooks repeated": ({ duplicateWebhooks }) => duplicateWebhooks,
  "Webhooks held back": ({ reorderWebhooks }) => reorderWebhooks,
  "Seconds of faults": ({ faultSeconds }) => faultSeconds,
  "Seconds to settle": ({ settleSeconds }) => settleSeconds,
  Violations: ({ violations }) => violations.length,
};

async function reportViolations(store: string, { violations, chronicles }: Outcome): Promise<void> {
  const file = join(await mkdtemp(join(tmpdir(), "bowsprit-faults-")), "history.json");
  await writeFile(file, JSON.stringify(Object.fromEntries(chronicles)));
  console.log([`${store}, with its history in ${file}:`, ...violations].join("\n- "), "\n");
  process.exitCode = 1;
}

export async function run(): Promise<void> {
  const { FAULT_COMMANDS: commands, FAULT_SEED: seed, FAULT_STORE } = variables.parse(process.env);
  const stores = FAULT_STORE ? [FAULT_STORE] : STORES;
  const pullsAtOnce = Math.min(Math.ceil(commands / 25), 100);
  const pace = { repos: 12, pullsAtOnce, longestPauseMs: 8000, roundMs: 20_000, quietMs: 65_000 };
  const outcomes: Outcome[] = [];
  for (const store of stores) {
    const outcome = await faultRun(store, { commands, seed, ...pace });
    if (outcome.violations.length > 0) await reportViolations(store, outcome);
    outcomes.push(outcome);
  }
  const rows = Object.entries(ROWS).map(([name, cell]) => [
    name,
    ...outcomes.map(cell).map(String),
  ]);
  console.log(markdownTable([`Seed ${seed}`, ...stores], rows));
}
