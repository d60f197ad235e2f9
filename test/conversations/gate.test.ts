import { setTimeout as sleep } from "node:timers/promises";
import { expect, jest, test } from "@jest/globals";
import { GitHubError } from "../../src/github/errors.ts";
import { PROJECT, useBot, workflow } from "../support/bot.ts";

const bot = useBot();
const WITH_CI = { ...PROJECT, ".github/workflows/ci.yml": workflow("CI", "unit") };

async function setStatus(pr, name, state) {
  await pr.handle.repo.as("root").setStatus(await pr.handle.head(), name, state);
  await bot.settle();
}

async function conclude(pr, conclusion) {
  await bot.people.concludeRun((await pr.handle.runs())[0], conclusion);
  await bot.settle();
}

test("it lists every blocker at once, each with its next step", async () => {
  const repo = await bot.repo({ files: WITH_CI, config: "checks: { required: [dco] }" });
  const pr = await bot.open(repo, { draft: true, body: "/hold" });
  await conclude(pr, "failure");
  await repo.commit({ "api/new.go": "in the way" });
  await bot.eventually(async () => expect(await pr.gate()).toContain("conflicts with `main`"));
  expect((await pr.gate()).split("\n")).toEqual([
    expect.stringMatching(/Not approved.*`ann`.*`\/approve`/),
    expect.stringMatching(/No lgtm.*`\/lgtm`/),
    expect.stringMatching(/On hold by `dev`.*`\/unhold`/),
    expect.stringMatching(/`unit`.* failed.*`\/retest`/),
    expect.stringMatching(/`dco` has not reported/),
    expect.stringMatching(/draft/),
    expect.stringMatching(/conflicts.*rebase/),
  ]);
});

test("the latest result of each check counts, optional ones aside", async () => {
  const pr = await bot.open(
    await bot.repo({
      files: WITH_CI,
      config: "shadow: false\nchecks: { optional: ['codecov/*'] }",
    }),
  );
  await pr.approveAndLgtm();
  await setStatus(pr, "codecov/patch", "failure");
  await setStatus(pr, "tide", "pending");
  await setStatus(pr, "zuul", "success");
  expect(await pr.gate()).toBe("- `unit` is running. Wait for it.");
  await conclude(pr, "success");
  expect(await pr.gate()).toBe("open");
  await setStatus(pr, "zuul", "pending");
  expect(await pr.gate()).toContain("`zuul` is running");
});

test("a check that the branch's rules require blocks while it is missing", async () => {
  const rules = [{ requiredChecks: ["bowsprit/gate", "sign-off"] }];
  const pr = await bot.open(await bot.repo({ rules }));
  await pr.approveAndLgtm();
  expect(await pr.gate()).toMatch(/^- The required check `sign-off` has not reported[^\n]*$/);
  await setStatus(pr, "sign-off", "success");
  expect(await pr.gate()).toBe("open");
});

const FORBIDDEN = "Resource not accessible by integration";
const FREE_PLAN = "Upgrade to GitHub Pro or make this repository public to enable this feature.";

test.each([
  ["are read over REST", undefined, /^- .*`lint` has not.*\n- .*`sign-off` has not[^\n]*$/],
  ["block if REST hides them too", FORBIDDEN, /`lint`.*\n- GitHub will not show.*`metadata: read`/],
  ["are no obstacle on a plan without them", FREE_PLAN, /^- .*`lint` has not[^\n]*$/],
])("branch rules that GraphQL hides %s", async (_, refusal, gate) => {
  const rules = [{ kind: "classic", requiredChecks: ["lint"] }, { requiredChecks: ["sign-off"] }];
  const repo = await bot.repo({ rules });
  const [owner, name] = repo.fullName.split("/");
  const { app } = bot.runtime;
  const github = app.installation((await app.findRepo({ owner, name })).installationId);
  const [graphql, rest] = [github.graphql.bind(github), github.restAnswer.bind(github)];
  jest.spyOn(github, "graphql").mockImplementation(async (...request) => {
    const { data, errors = [] } = await graphql(...request);
    const base = data?.repository?.thread?.baseRef;
    for (const field of base ? ["refUpdateRule", "rules"] : []) {
      base[field] = null;
      const path = ["repository", "thread", "baseRef", field];
      errors.push({ type: "FORBIDDEN", message: FORBIDDEN, path });
    }
    return { data, errors };
  });
  jest.spyOn(github, "restAnswer").mockImplementation(async (route, parameters) => {
    if (refusal && route.includes("/rules/")) throw new GitHubError(refusal, 403);
    return rest(route, parameters);
  });
  const pr = await bot.open(repo);
  expect(await pr.say("root", "/approve\n/lgtm")).toBe("👍");
  expect(await pr.gate()).toMatch(gate);
});

test("after a push, the last head's checks get time to appear", async () => {
  const pr = await bot.open(await bot.repo());
  await pr.approveAndLgtm();
  await setStatus(pr, "zuul", "success");
  await pr.push({}, { amend: true, message: "Reworded" });
  expect(await pr.gate()).toContain("`zuul` ran on the last commit");
  bot.advance(121_000);
  await pr.poke();
  expect(await pr.gate()).toBe("open");
});

test("a run from before a retarget never counts, even when it is run again", async () => {
  const repo = await bot.repo({ files: WITH_CI });
  await repo.setBranch("release", await repo.tip());
  const pr = await bot.open(repo);
  await conclude(pr, "success");
  await pr.act("dev", (dev) => dev.retarget("release"));
  bot.advance(1000);
  await pr.say("root", "/approve\n/lgtm\n/test all");
  await conclude(pr, "success");
  expect(await pr.gate()).toContain("`unit` ran before the base became `release`");
  await pr.act("dev", (dev) => dev.close().then(() => dev.reopen()));
  await conclude(pr, "success");
  expect(await pr.gate()).toBe("open");
});

test("it is green only while every open PR with that head passes", async () => {
  const repo = await bot.repo();
  await repo.setBranch("release", await repo.tip());
  const pr = await bot.open(repo, { branch: "fix" });
  await pr.approveAndLgtm();
  const twin = await repo.as("dev").openPull({ branch: "fix", base: "release" });
  await bot.settle();
  expect(await pr.gate()).toMatch(/### #1\n\nNothing blocks this PR\.\n\n### #2\n\n- Not approved/);
  await twin.close();
  await bot.settle();
  expect(await pr.gate()).toBe("open");
});

test("a command costs two requests, a CI result one, and what changes nothing none", async () => {
  const pr = await bot.open(
    await bot.repo({ files: WITH_CI, config: "checks: { optional: [codecov] }" }),
  );
  await pr.say("ann", "/hold");
  const cost = async (action) =>
    (await bot.requestsDuring(action, pr.handle.repo)).map(({ write }) =>
      write ? "write" : "read",
    );
  expect(await cost(() => pr.say("ann", "/unhold"))).toEqual(["read", "write"]);
  expect(await cost(() => conclude(pr, "failure"))).toEqual(["write"]);
  expect(await cost(() => setStatus(pr, "codecov", "failure"))).toEqual([]);
});

test("a required job blocks although its workflow is optional", async () => {
  const config = "checks: { required: [unit], optional: [CI] }";
  const pr = await bot.open(await bot.repo({ files: WITH_CI, config }));
  await conclude(pr, "failure");
  expect(await pr.gate()).toMatch(/`unit`.* failed/);
});

test("it follows an OWNERS change on the base, also when reads lag behind that push", async () => {
  const repo = await bot.repo();
  const pr = await bot.open(repo);
  await pr.say("ann", "/approve\n/lgtm");
  await sleep(1800);
  await bot.people.setFaults({ readLagMs: 1800 });
  await repo.commit({ "api/OWNERS": "approvers: [cy]\n" });
  await bot.eventually(async () => expect(await pr.gate()).toContain("Not approved"));
});

test("metrics count commands, queues and the budget, and name nobody", async () => {
  const pr = await bot.open(await bot.repo());
  await pr.say("ann", "/hold\n/aprove");
  const metrics = await (await fetch(`${bot.app.url}/metrics`)).text();
  for (const line of [
    /^bowsprit_commands_total\{outcome="refused"\} [1-9]/m,
    /^bowsprit_command_latency_seconds_count [1-9]/m,
    /^bowsprit_queue_age_seconds\{queue="threads"\} 0/m,
    /^bowsprit_github_budget_share\{resource="graphql"\} 0\.9/m,
    /^bowsprit_webhooks_total\{status="200"\} [1-9]/m,
    /^bowsprit_failing_keys 0/m,
  ]) {
    expect(metrics).toMatch(line);
  }
  expect(metrics).not.toMatch(/widgets|"ann"/);

  jest.spyOn(bot.runtime.store, "count").mockRejectedValueOnce(new Error("The store is away"));
  const partial = await (await fetch(`${bot.app.url}/metrics`)).text();
  expect(partial).toMatch(/^bowsprit_webhooks_total/m);
  expect(partial).not.toMatch(/^bowsprit_(queue_|failing_keys)/m);
});
