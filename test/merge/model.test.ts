import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { MINUTE, SECOND } from "../../src/model/time.ts";
import { History } from "./history.ts";
import { Stage } from "./stage.ts";

const COUNT = Number(process.env.MODEL_HISTORIES ?? 4);
const FIRST_SEED = Number(process.env.MODEL_SEED ?? 1);
/** How many share one App and one sandbox. */
const TOGETHER = 20;
const STEPS = 10;

async function play(stage, histories) {
  const all = (act) => Promise.all(histories.map(act));
  const [{ random }] = histories;
  await all((history) => history.start());
  await stage.settle();
  const restartAt = 3 + Math.floor(random() * (STEPS - 3));
  for (let step = 0; step < STEPS; step++) {
    stage.advance(2 * SECOND);
    await all((history) => history.step());
    if (step === restartAt) {
      await sleep(random() * 20 * histories.length);
      await stage.restart();
      for (const history of histories) history.hasLostWebhooks = true;
    } else if (random() < 0.7) await stage.settle();
  }
  stage.advance(2 * SECOND);
  await all((history) => history.calmDown());
  // Only the App's own timers, the jobs and the gate's own requests move things on.
  for (let round = 0; round < 30; round++) {
    await stage.settle();
    stage.advance(Math.min(2 ** round * SECOND, 5 * MINUTE));
    await stage.settle();
    if (round > 5 && (await all((history) => history.unmerged())).flat().length === 0) break;
    await all((history) => history.finishJobs());
    if (round % 3 === 1) await all((history) => history.answerGate());
  }
}

test(
  `in ${COUNT} random histories nothing merges without what it needs, and all that is ready merges`,
  async () => {
    const startedAt = Date.now();
    const problems = [];
    let merges = 0;
    for (let done = 0; done < COUNT && problems.length < 10;) {
      const stage = new Stage();
      const known = problems.length;
      const histories = Array.from(
        { length: Math.min(TOGETHER, COUNT - done) },
        () => new History(stage, FIRST_SEED + done++),
      );
      try {
        await stage.start();
        await play(stage, histories);
        for (const history of histories) problems.push(...(await history.violations()));
        problems.push(...stage.defects);
      } finally {
        await stage.stop();
      }
      merges += histories.flatMap((history) => history.merged()).length;
      const seconds = Math.round((Date.now() - startedAt) / SECOND);
      const progress = `${done} histories, ${merges} merges, ${problems.length} problems, ${seconds} s\n`;
      const news = [...problems.slice(known), progress].join("\n");
      if (process.env.MODEL_HISTORIES) process.stderr.write(news);
    }
    expect(problems).toEqual([]);
    expect(merges).toBeGreaterThanOrEqual(2 * COUNT);
  },
  MINUTE + COUNT * 10 * SECOND,
);
