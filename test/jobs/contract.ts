import { expect, test } from "@jest/globals";
import { HOUR, MINUTE } from "../../src/model/time.ts";
import { callBack, dieAtWrite, openProject } from "./rig.ts";

/**
 * What every executor has to do. The driver is the far side:
 * - `spec`: the job's executor
 * - `runs(project)`: every run that was ever started, oldest first, as `{ env, token }`
 * - `end(run, how)`: ends it as `pass`, `fail` or `lose`
 * - `endUnheard(run)`: has it pass without Bowsprit being told
 * - `isStopped(run)`
 */
export function executorContract(bot, driver) {
  const open = async () => {
    const project = await openProject(bot, driver.spec);
    const runs = async (count) =>
      bot.eventually(async () => {
        await bot.settle();
        const all = await driver.runs(project);
        expect(all).toHaveLength(count);
        return all;
      });
    return { ...project, runs };
  };
  const expectStates = (buildset, states) =>
    bot.eventually(async () => expect(await buildset.states()).toEqual(states));
  const expectStopped = (run) =>
    bot.eventually(async () => expect(await driver.isStopped(run)).toBe(true));

  test("runs a job once with Prow's environment, however often it is asked", async () => {
    const project = await open();
    const buildset = await project.start([{ name: "unit", env: { MODE: "fast", CI: "no" } }]);
    await buildset.start();
    const [run] = await project.runs(1);
    expect(run.env).toMatchObject({
      CI: "true",
      MODE: "fast",
      JOB_NAME: "unit",
      JOB_TYPE: "presubmit",
      PULL_NUMBER: "7",
      PULL_TITLE: "Cost $(X)",
      PULL_REFS: `main:${"a".repeat(40)},7:${"b".repeat(40)}`,
    });
    expect(run.token).toBeUndefined();
    expect(await buildset.build()).toMatchObject({
      state: "running",
      logUrl: expect.stringMatching(/^http/),
    });
    await driver.end(run, "pass");
    await expectStates(buildset, { unit: "SUCCESS" });
    await buildset.start();
    await project.runs(1);
  });

  test("never retries a failed test", async () => {
    const project = await open();
    const buildset = await project.start([{ name: "unit" }]);
    await driver.end((await project.runs(1))[0], "fail");
    await expectStates(buildset, { unit: "FAILURE" });
    await buildset.wait(HOUR);
    await project.runs(1);
  });

  test("retries an infrastructure failure until RETRY_LIMIT", async () => {
    const project = await open();
    const buildset = await project.start([{ name: "unit", attempts: 2 }]);
    await driver.end((await project.runs(1))[0], "lose");
    const [, second] = await project.runs(2);
    expect(second.env.BOWSPRIT_ATTEMPT).toBe("2");
    await driver.end(second, "lose");
    await expectStates(buildset, { unit: "RETRY_LIMIT" });
    expect(await buildset.build()).toMatchObject({
      attempt: 2,
      retried: [{ reason: expect.any(String) }],
    });
    await project.runs(2);
  });

  test("stops a cancelled job, and only then gives its slot away", async () => {
    const project = await open();
    const first = await project.start([{ name: "e2e", concurrency: 1 }]);
    const second = await project.start([{ name: "e2e", concurrency: 1 }]);
    const [run] = await project.runs(1);
    await first.cancel("A push replaced it.");
    expect(await first.build()).toMatchObject({
      result: "CANCELED",
      detail: "A push replaced it.",
    });
    await expectStopped(run);
    await expectStates(second, { e2e: "running" });
  });

  test("stops a job at its timeout", async () => {
    const project = await open();
    const buildset = await project.start([{ name: "unit", timeoutMs: 10 * MINUTE }]);
    const [run] = await project.runs(1);
    await buildset.wait(9 * MINUTE);
    expect(await buildset.states()).toEqual({ unit: "running" });
    await buildset.wait(MINUTE);
    expect(await buildset.states()).toEqual({ unit: "TIMED_OUT" });
    await expectStopped(run);
  });

  test("finds a result that was never reported, rather than timing it out", async () => {
    const project = await open();
    const buildset = await project.start([{ name: "unit" }]);
    await driver.endUnheard((await project.runs(1))[0]);
    await buildset.wait(2 * HOUR);
    await expectStates(buildset, { unit: "SUCCESS" });
  });

  test("starts once when killed after the start and before its record", async () => {
    const project = await open();
    dieAtWrite(bot, ({ steps }) => steps[0].run?.handle);
    const buildset = await project.start([{ name: "unit" }]);
    const [run] = await project.runs(1);
    await buildset.wait(0);
    await buildset.wait(2 * MINUTE);
    await driver.end(run, "pass");
    await expectStates(buildset, { unit: "SUCCESS" });
    await project.runs(1);
  });

  test("starts once when killed after the intent and before the start", async () => {
    const project = await open();
    dieAtWrite(bot, ({ steps }) => steps[0].run, { isStored: true });
    const buildset = await project.start([{ name: "unit" }]);
    await buildset.wait(0);
    await project.runs(0);
    await buildset.wait(2 * MINUTE);
    await driver.end((await project.runs(1))[0], "pass");
    await expectStates(buildset, { unit: "SUCCESS" });
  });

  test("keeps a paused parent alive until its child, which has its outputs, ends", async () => {
    const project = await open();
    const buildset = await project.start([
      { name: "images", timeoutMs: 5 * MINUTE },
      { name: "e2e", needs: ["images"] },
    ]);
    const [parent] = await project.runs(1);
    const call = (path, body?) =>
      callBack(parent.env.BOWSPRIT_CALLBACK_URL + path, parent.token, body);
    expect((await call("/result", { result: "success" })).status).toBe(401);
    expect((await call("/handover", { outputs: { at: "10.0.0.7" }, pause: true })).status).toBe(
      204,
    );
    expect((await call("/handover", { outputs: { at: "elsewhere" } })).status).toBe(409);
    const [, child] = await project.runs(2);
    expect(JSON.parse(child.env.BOWSPRIT_OUTPUTS)).toEqual({ images: { at: "10.0.0.7" } });

    let release;
    const released = call("/release").then(async (answer) => (release = await answer.json()));
    await buildset.wait(10 * MINUTE);
    expect([await buildset.states(), release]).toEqual([
      { images: "paused", e2e: "running" },
      undefined,
    ]);
    await driver.end(child, "fail");
    expect(await released).toEqual({ mayEnd: true });
    await driver.end(parent, "pass");
    await expectStates(buildset, { images: "SUCCESS", e2e: "FAILURE" });
    expect((await call("/release")).status).toBe(410);
  });
}
