import { describe, expect, test } from "@jest/globals";
import { PROJECT, useBot, workflow } from "../support/bot.ts";

const bot = useBot();
const files = {
  ...PROJECT,
  ".github/workflows/ci.yml": workflow("CI", "unit", "lint", "docs"),
  ".github/workflows/e2e.yml": workflow("End to end", "e2e"),
};

const runOf = async (pr, name) => (await pr.handle.runs()).find((run) => run.name === name);

async function conclude(pr, name, conclusion, jobs) {
  await bot.people.concludeRun(await runOf(pr, name), conclusion, jobs);
  await bot.settle();
}

async function runningJobs(pr) {
  const checks = await pr.handle.checkRuns();
  return checks
    .filter(({ app, status }) => app.slug === "github-actions" && status !== "completed")
    .map(({ name }) => name)
    .sort();
}

async function pullWithFailures(options) {
  const pr = await bot.open(
    await bot.repo({ files, config: "checks: { optional: [docs] }" }),
    options,
  );
  await conclude(pr, "CI", "failure", { lint: "success" });
  await conclude(pr, "End to end", "success");
  return pr;
}

test.each([
  ["/test lint", ["lint"]],
  ["/test Unit, e2e because the runner died", ["e2e", "unit"]],
  ["/test ci.yml", ["docs", "lint", "unit"]],
  ["/test End to end", ["e2e"]],
  ["/test all", ["docs", "e2e", "lint", "unit"]],
  ["recheck flaky DNS", ["docs", "e2e", "lint", "unit"]],
  ["/retest", ["docs", "unit"]],
  ["/retest-required", ["unit"]],
])("%s runs %j", async (command, jobs) => {
  const pr = await pullWithFailures();
  expect(await pr.say("dev", command)).toBe("👍");
  expect(await runningJobs(pr)).toEqual(jobs);
});

test("/test ? and a wrong name list what can run, and run nothing", async () => {
  const pr = await pullWithFailures();
  expect(await pr.say("guest", "/test ?")).toMatch(/`\/test ci\.yml`, or one job: .*`\/test unit`/);
  expect(await pr.say("dev", "/test unti")).toMatch(
    /Nothing here is called `unti`[^]*`\/test e2e`/,
  );
  expect(await pr.say("guest", "/retest")).toContain("Only organization members");
  expect(await runningJobs(pr)).toEqual([]);
});

test("a rerun of an unfinished run waits, keeps the gate shut, and then happens once", async () => {
  const pr = await bot.open(await bot.repo({ files }));
  await pr.approveAndLgtm();
  await conclude(pr, "End to end", "success");
  await pr.say("dev", "/test unit lint");
  await pr.say("dev", "/test unit");
  for (const job of ["unit", "lint"]) {
    await conclude(pr, "CI", "success");
    expect(await runningJobs(pr)).toEqual([job]);
    expect(await pr.gate()).toContain("`lint` is running");
  }
  await conclude(pr, "CI", "success");
  expect((await runOf(pr, "CI")).run_attempt).toBe(3);
  expect(await pr.gate()).toBe("open");
});

test("a push drops a rerun that is still waiting", async () => {
  const pr = await bot.open(await bot.repo({ files }));
  await pr.say("dev", "recheck");
  await pr.push({ "api/new.go": "next" });
  await conclude(pr, "CI", "success");
  expect((await runOf(pr, "CI")).run_attempt).toBe(1);
});

describe("an outsider's code", () => {
  const waiting = async (pr) =>
    (await pr.handle.runs()).filter((run) =>
      [run.status, run.conclusion].includes("action_required"),
    ).length;

  test("waits for /ok-to-test, which covers that content through a clean rebase", async () => {
    const repo = await bot.repo({ files });
    const pr = await bot.open(repo, { by: "guest" });
    expect(await pr.labels()).toEqual(["needs-ok-to-test"]);
    expect(await pr.gate()).toContain("`/ok-to-test`");
    expect(await pr.say("guest", "/ok-to-test")).toContain("did not count");
    expect(await pr.say("root", "/test all")).toContain("comes from outside");
    expect(await waiting(pr)).toBe(2);

    await pr.say("cy", "/ok-to-test");
    expect([await pr.labels(), await waiting(pr)]).toEqual([["ok-to-test"], 0]);
    await conclude(pr, "CI", "failure");
    expect(await pr.say("guest", "/retest")).toBe("👍");

    await repo.commit({ "main.go": "moved on" });
    await pr.act("guest", (guest) => guest.rebase());
    expect([await pr.labels(), await waiting(pr)]).toEqual([["ok-to-test"], 0]);
    await pr.push({ "api/new.go": "something else" });
    expect([await pr.labels(), await waiting(pr)]).toEqual([["needs-ok-to-test"], 2]);
  });

  test("/ok-to-test always covers later pushes, until it is cancelled", async () => {
    const pr = await bot.open(await bot.repo({ files }), { by: "guest" });
    await pr.say("cy", "/ok-to-test always");
    await pr.push({ "api/new.go": "later" });
    expect(await waiting(pr)).toBe(0);
    await pr.say("cy", "/ok-to-test cancel");
    await pr.push({ "api/new.go": "later still" });
    expect(await waiting(pr)).toBe(2);
  });

  test("an App in trust.apps is trusted, and a user of the same name is not", async () => {
    const repo = await bot.repo({ config: "trust: { apps: [renovate] }" });
    expect(await (await bot.open(repo, { by: "renovate[bot]" })).labels()).toEqual([]);
    expect(await (await bot.open(repo, { by: "renovate" })).labels()).toEqual(["needs-ok-to-test"]);
  });
});

test("/retest right after /test of another job is not dropped", async () => {
  const pr = await pullWithFailures();
  await bot.people.setFaults({ dropWebhooks: true });
  await pr.say("dev", "/test lint");
  await pr.poke();
  await bot.people.setFaults({});
  await pr.say("dev", "/retest-required");
  await conclude(pr, "CI", "failure", { lint: "success" });
  expect(await runningJobs(pr)).toEqual(["unit"]);
});
