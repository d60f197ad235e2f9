import { expect, test } from "@jest/globals";
import { judge } from "../../bench/faults/oracle/index.ts";
import { APP } from "../../bench/faults/project.ts";
import { faultRun } from "../../bench/faults/run.ts";
import { STORES } from "../../bench/support/rig.ts";

const SHORT = {
  commands: 300,
  seed: 1,
  repos: 3,
  pullsAtOnce: 24,
  longestPauseMs: 3000,
  roundMs: 8000,
  quietMs: 12_000,
};

function inEachPull(forge) {
  return ({ pulls }) => pulls.forEach(forge);
}

/** Changes to a repository's history, by what the oracle has to call them. */
const FORGERIES = {
  "lost command": inEachPull(({ comments }) => comments.forEach((one) => one.reactedBy.pop())),
  "doubled comment": inEachPull(({ comments }) =>
    comments.push(...comments.filter(({ by }) => by === APP)),
  ),
  "doubled job": ({ runs }) => runs.push(...runs),
  "lost job": ({ runs }) => runs.splice(0),
  "wrong label": inEachPull(({ labels }) => labels.unshift({ at: 0, value: ["lgtm"] })),
  "wrong merge": inEachPull((pull) => (pull.merge ??= { at: Number.MAX_SAFE_INTEGER })),
};

function expectForgeriesFound(chronicles) {
  for (const [violation, forge] of Object.entries(FORGERIES)) {
    const forged = new Map(JSON.parse(JSON.stringify([...chronicles])));
    forged.forEach(forge);
    expect(judge(forged).violations).toContainEqual(expect.stringContaining(violation));
  }
}

// Most of the time goes in waiting, so the stores run side by side.
test.concurrent.each(STORES)(
  "nothing is lost, doubled or wrongly merged under faults, on the %s store",
  async (store) => {
    const outcome = await faultRun(store, SHORT);
    expect(outcome.violations).toEqual([]);
    expect(outcome.commands).toBe(SHORT.commands);
    for (const count of ["kills", "errorRate", "dropWebhooks", "jobs", "refusals"])
      expect(outcome[count]).toBeGreaterThan(0);
    expectForgeriesFound(outcome.chronicles);
  },
  15 * 60_000,
);
