import { expect, test } from "@jest/globals";
import { faultRun } from "../../bench/faults/run.ts";
import { STORES } from "../../bench/support/rig.ts";

const SHORT = {
  commands: 300,
  seed: 1,
  repos: 3,
  pullsAtOnce: 12,
  longestPauseMs: 5000,
  roundMs: 8000,
  quietMs: 12_000,
};

// Most of the time goes in waiting, so the stores run side by side.
test.concurrent.each(STORES)(
  "nothing is lost, doubled or wrongly merged under faults, on the %s store",
  async (store) => {
    const outcome = await faultRun(store, SHORT);
    expect(outcome.violations).toEqual([]);
    expect(outcome.commands).toBe(SHORT.commands);
    for (const count of ["kills", "errorRate", "dropWebhooks", "jobs", "refusals"])
      expect(outcome[count]).toBeGreaterThan(0);
  },
  15 * 60_000,
);
