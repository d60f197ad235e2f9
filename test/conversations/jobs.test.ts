import { describe, expect, test } from "@jest/globals";
import { retest } from "../../src/cli/retest.ts";
import { flakes } from "../../src/features/jobs/io.ts";
import { listBuildsets } from "../../src/jobs/index.ts";
import { post } from "../../src/reconcile/inbox.ts";
import { useBot, workflow } from "../support/bot.ts";
import {
  declare,
  dispatched,
  failureReport,
  finish,
  jobChecks,
  refOf,
  running,
  WITH_JOB_WORKFLOW,
} from "../support/jobs.ts";

const bot = useBot();
const UNIT = declare("unit");
const GRAPH = declare(
  "build",
  "e2e, needs: [build]",
  "lint, optional: true",
  "soak, manual: true, needs: [build]",
);
const WITH_CI = { ...WITH_JOB_WORKFLOW, ".github/workflows/ci.yml": workflow("CI", "vet") };

const repoWith = (config, options) => bot.repo({ files: WITH_JOB_WORKFLOW, config, ...options });
const pullWith = async (config, options) => bot.open(await repoWith(config), options);

async function setStatus(pr, name, state) {
  await pr.handle.repo.as("root").setStatus(await pr.handle.head(), name, state);
  await bot.settle();
}

async function reconfigure(repo, config) {
  await repo.commit({ ".github/bowsprit.yml": config });
  await bot.settle();
}

test("a command costs a read and a write besides the dispatch, and a result one write", async () => {
  const pr = await pullWith(declare("unit, manual: true"));
  const cost = async (action) =>
    (await bot.requestsDuring(action, pr.handle.repo))
      .map(({ write, path }) => (path.endsWith("dispatches") ? "start" : write ? "write" : "read"))
      .sort();
  expect(await cost(() => pr.say("dev", "/test unit"))).toEqual(["read", "start", "write"]);
  expect(await cost(() => finish(pr, { unit: "failure" }))).toEqual(["write"]);
});

describe("running", () => {
  test("the automatic jobs run in order, and a manual one blocks only once it has run", async () => {
    const pr = await pullWith(GRAPH);
    await pr.approveAndLgtm();
    expect(await running(pr)).toEqual(["build", "lint"]);
    expect((await pr.handle.checkRun("e2e")).details_url).toMatch(/\/builds\/\w+-1$/);
    await finish(pr, { build: "success", lint: "failure", e2e: "success" });
    expect(await jobChecks(pr)).toEqual({ build: "success", e2e: "success", lint: "failure" });
    expect((await pr.handle.checkRun("e2e")).details_url).toContain("/actions/runs/");
    expect(await pr.gate()).toBe("open");

    expect(await pr.say("dev", "/test soak")).toBe("👍");
    expect(await running(pr)).toEqual(["build"]);
    await finish(pr, { build: "success", soak: "failure" });
    expect(await pr.gate()).toMatch(/^- \[`soak`\]\S+ failed.*`\/test soak`[^\n]*$/);
  });

  test("a required job that was skipped for an optional parent is no pass", async () => {
    const pr = await pullWith(declare("build, optional: true", "e2e, needs: [build]"));
    await finish(pr, { build: "failure" });
    expect(await jobChecks(pr)).toEqual({ build: "failure", e2e: "failure" });
    expect(await pr.gate()).toMatch(/`e2e`\S+ was skipped/);
  });

  test("a push cancels the old runs and finishes their checks, however long they ran", async () => {
    const pr = await pullWith(UNIT);
    const old = await pr.handle.head();
    bot.advance(60_000);
    await pr.poke();
    await pr.push({ "api/new.go": "next" });
    expect((await dispatched(pr)).map(({ conclusion }) => conclusion)).toEqual(["cancelled", null]);
    const left = (await pr.handle.repo.checkRuns(old, "all")).filter(({ name }) => name === "unit");
    expect(left.map(({ conclusion }) => conclusion)).toEqual(["cancelled"]);
    expect(await jobChecks(pr)).toEqual({ unit: "in_progress" });
  });

  test.each([
    ["closing", (dev) => dev.close(), (dev) => dev.reopen()],
    ["a return to draft", (dev) => dev.setDraft(true), (dev) => dev.setDraft(false)],
  ])("%s cancels, and undoing it starts what has no result", async (_, stop, resume) => {
    const pr = await pullWith(declare("unit", "lint"));
    await finish(pr, { lint: "success" });
    await pr.act("dev", stop);
    expect([await running(pr), await jobChecks(pr)]).toEqual([
      [],
      { unit: "cancelled", lint: "success" },
    ]);
    await pr.act("dev", resume);
    expect([await running(pr), await jobChecks(pr)]).toEqual([
      ["unit"],
      { unit: "in_progress", lint: "success" },
    ]);
  });

  test("a draft starts nothing by itself, but takes commands", async () => {
    const pr = await pullWith(UNIT, { draft: true });
    expect(await pr.gate()).toContain("A draft starts nothing by itself");
    expect(await running(pr)).toEqual([]);
    await pr.say("dev", "/test all");
    await pr.poke();
    expect(await running(pr)).toEqual(["unit"]);
  });

  test("a conflict says why nothing starts", async () => {
    const repo = await repoWith(UNIT);
    await repo.commit({ "main.go": "mine" }, { branch: "fix" });
    await repo.commit({ "main.go": "theirs" });
    const pr = await bot.open(repo, { branch: "fix", files: undefined });
    expect(await pr.status()).toContain("**Jobs wait.** This PR conflicts with `main`");
    expect(await pr.say("dev", "/test unit")).toMatch(/did not count.*conflicts/);
    expect(await dispatched(pr)).toEqual([]);
  });

  test("an outsider's code runs only with /ok-to-test for that head, whoever asks", async () => {
    const pr = await pullWith(UNIT, { by: "guest" });
    expect(await pr.say("root", "/test unit")).toContain("comes from outside");
    const signal = { rerun: ["unit"], sha: await pr.handle.head(), cause: "a test" };
    await post(bot.runtime, await refOf(pr), [{ kind: "signal", feature: "jobs", signal }]);
    await bot.settle();
    expect(await dispatched(pr)).toEqual([]);
    await pr.say("cy", "/ok-to-test");
    expect(await running(pr)).toEqual(["unit"]);
    await pr.push({ "api/new.go": "something else" });
    expect(await running(pr)).toEqual([]);
    expect(await pr.gate()).toMatch(/`unit` has not run.*`\/ok-to-test`/);
    await pr.say("cy", "/ok-to-test");
    await pr.say("cy", "/ok-to-test cancel");
    expect((await dispatched(pr)).map(({ conclusion }) => conclusion)).toEqual([
      "cancelled",
      "cancelled",
    ]);
  });

  test.each([
    ["jobs are first declared", undefined],
    ["shadow mode ends", `shadow: true\n${UNIT}`],
  ])("nothing starts when %s, until a command", async (_, before) => {
    const repo = await repoWith(before);
    const pr = await bot.open(repo);
    await reconfigure(repo, UNIT);
    await pr.poke();
    expect(await pr.gate()).toMatch(/`unit` has not run.*`\/retest`/);
    expect(await dispatched(pr)).toEqual([]);
    await pr.say("dev", "/retest");
    expect(await running(pr)).toEqual(["unit"]);
  });

  test("a PR from before the App came starts jobs on a push, not on a look", async () => {
    await bot.people.setFaults({ dropWebhooks: true });
    const repo = await bot.repo({ files: WITH_CI, config: UNIT });
    const [found, pushed] = [await bot.open(repo), await bot.open(repo, { files: { a: "a" } })];
    await bot.people.concludeRun((await found.handle.runs())[0], "failure");
    await bot.settle();
    await bot.people.setFaults({});
    bot.advance(600_000);
    await found.say("dev", "/refresh");
    await pushed.push({ a: "b" });
    expect([await running(found), await failureReport(found), await running(pushed)]).toEqual([
      [],
      "",
      ["unit"],
    ]);
  });

  test("a new base branch runs that branch's variants again", async () => {
    const config = declare(
      "unit",
      "docs, skipBranches: 'release-.*'",
      "upgrade, branches: 'release-.*'",
    );
    const repo = await repoWith(config);
    await repo.setBranch("release-1", await repo.tip());
    const pr = await bot.open(repo);
    await finish(pr, { unit: "success" });
    await pr.act("dev", (dev) => dev.retarget("release-1"));
    expect(await running(pr)).toEqual(["unit", "upgrade"]);
    expect((await jobChecks(pr)).docs).toBe("cancelled");
  });

  test("a dependency is tested too, and a push to it, unlike its merge, makes results stale", async () => {
    const repo = await repoWith(UNIT);
    const library = await bot.open(repo, { files: { "lib.go": "1" } });
    const pr = await bot.open(repo, { body: "Depends-On: #1" });
    const tested = async () => {
      const { buildsets } = await listBuildsets(bot.runtime.store, await refOf(pr), { limit: 9 });
      return buildsets.map(({ refs }) => refs.pulls.map(({ sha }) => sha));
    };
    await finish(pr, { unit: "success" });
    await library.push({ "lib.go": "2" });
    expect((await tested())[0]).toEqual([await library.handle.head(), await pr.handle.head()]);
    await finish(pr, { unit: "success" });
    await library.act("root", (root) => root.merge());
    await pr.poke();
    expect([(await tested()).length, await jobChecks(pr)]).toEqual([2, { unit: "success" }]);
  });

  test("an outsider's dependency, or one that is not found, starts nothing", async () => {
    const repo = await repoWith(UNIT);
    const outside = await bot.open(repo, { by: "guest", files: { "lib.go": "1" } });
    const pr = await bot.open(repo, { body: "Depends-On: #1\nDepends-On: #99" });
    expect(await pr.say("root", "/test unit")).toContain("cannot be resolved");
    await pr.act("dev", (dev) => dev.edit({ body: "Depends-On: #1" }));
    expect(await pr.say("root", "/test unit")).toContain("#1` would be tested too");
    expect(await dispatched(pr)).toEqual([]);
    await outside.say("cy", "/ok-to-test");
    expect(await running(pr)).toEqual(["unit"]);
    await finish(pr, { unit: "success" });
    await pr.act("dev", (dev) => dev.edit({ body: "" }));
    expect(await running(pr)).toEqual(["unit"]);
  });

  test("/ok-to-test and its cancel count for a dependency at once", async () => {
    const repo = await repoWith(declare("e2e, manual: true"));
    await bot.open(repo, { by: "guest", files: { "lib.go": "1" } });
    const pr = await bot.open(repo, { body: "Depends-On: #1" });
    expect(await pr.say("cy", "/ok-to-test\n/test e2e")).toBe("👍");
    expect(await pr.say("cy", "/ok-to-test cancel\n/test e2e")).toContain("comes from outside");
    expect((await dispatched(pr)).map(({ conclusion }) => conclusion)).toEqual(["cancelled"]);
  });

  test("an outsider cannot bring in another owner's repository through a member's PR there", async () => {
    const [repo, elsewhere] = [await repoWith(UNIT), await bot.repo()];
    await bot.open(elsewhere);
    const body = `Depends-On: ${elsewhere.fullName}#1`;
    expect(await running(await bot.open(repo, { body }))).toEqual(["unit"]);
    const pr = await bot.open(repo, { by: "guest" });
    await pr.say("cy", "/ok-to-test");
    await pr.act("guest", (guest) => guest.edit({ body }));
    expect(await running(pr)).toEqual([]);
    await pr.say("cy", "/ok-to-test");
    expect(await running(pr)).toEqual(["unit"]);

    const vouchedBase = await elsewhere.tip();
    await elsewhere.commit({ "main.go": "unread" });
    await pr.say("guest", "/test unit");
    const { buildsets } = await listBuildsets(bot.runtime.store, await refOf(pr), { limit: 1 });
    expect(buildsets).toMatchObject([
      { cause: "/test by guest", extraRefs: [{ base: { sha: vouchedBase } }] },
    ]);
  });

  test("a branch rule is met by the job's own check, also when a filter skips the job", async () => {
    const config = declare("unit, optional: true", "docs, runIfChanged: ^docs/");
    const repo = await repoWith(config, { rules: [{ requiredChecks: ["unit", "docs"] }] });
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/^- \[`unit`\]\S+ is running[^\n]*$/);
    await finish(pr, { unit: "success" });
    expect([await pr.gate(), await jobChecks(pr)]).toEqual([
      "open",
      { unit: "success", docs: "neutral" },
    ]);
    await pr.act("dev", (dev) => dev.merge());
  });
});

describe("commands", () => {
  test("each command starts its own choice of jobs, with their parents", async () => {
    const pr = await pullWith(GRAPH);
    await finish(pr, { build: "failure", lint: "failure" });
    for (const [command, jobs] of [
      ["/retest-required", ["build", "e2e"]],
      ["/retest", ["lint"]],
      ["/test LINT, because the runner died", ["lint"]],
      ["/test-manual-required", ["build", "soak"]],
      ["recheck", ["build", "e2e", "lint", "soak"]],
    ]) {
      await pr.say("dev", command);
      const { buildsets } = await listBuildsets(bot.runtime.store, await refOf(pr), { limit: 1 });
      expect([command, buildsets[0].jobs.map(({ name }) => name)]).toEqual([command, jobs]);
    }
  });

  test("recheck restarts running jobs, and reruns workflows too", async () => {
    const pr = await bot.open(await bot.repo({ files: WITH_CI, config: UNIT }));
    await bot.people.concludeRun((await pr.handle.runs())[0], "success");
    await pr.say("dev", "recheck\n/test unit");
    expect((await dispatched(pr)).map(({ conclusion }) => conclusion)).toEqual(["cancelled", null]);
    expect((await pr.handle.runs())[0].run_attempt).toBe(2);
    expect(await pr.say("dev", "/test unti")).toMatch(
      /called `unti`[^]*`\/test unit`: required[^]*`\/test vet`/,
    );
  });

  test("restarting one child leaves the parent that its sibling waits for", async () => {
    const pr = await pullWith(declare("build", "one, needs: [build]", "two, needs: [build]"));
    await pr.say("dev", "/test one");
    const [first] = await dispatched(pr);
    await bot.people.concludeRun(first, "success");
    await bot.settle();
    expect(await running(pr)).toEqual(["build", "two"]);
    await pr.push({ "api/new.go": "next" });
    expect(await running(pr)).toEqual(["build"]);
  });

  test("the re-run button runs a job, and a pass on the same code is flaky", async () => {
    const pr = await pullWith(UNIT);
    const flaky = async () => bot.runtime.store.count(flakes((await refOf(pr)).repoId, "unit"));
    await finish(pr, { unit: "failure" });
    const { id } = await pr.handle.checkRun("unit");
    await pr.act("cy", ({ repo }) => repo.rest(`POST /check-runs/${id}/rerequest`));
    await finish(pr, { unit: "success" });
    await pr.poke();
    expect([(await pr.handle.checkRun("unit")).output.title, await flaky()]).toEqual([
      expect.stringContaining("flaky"),
      1,
    ]);

    await pr.say("dev", "/test unit");
    await finish(pr, { unit: "failure" });
    await pr.handle.repo.as("root").commit({ "main.go": "the fix" });
    await pr.say("dev", "/retest");
    await finish(pr, { unit: "success" });
    expect(await flaky()).toBe(1);
  });

  test("Re-run all checks runs the automatic jobs, and the manual ones that have run", async () => {
    const pr = await pullWith(declare("unit", "e2e, manual: true", "soak, manual: true"));
    await pr.say("dev", "/test e2e");
    await finish(pr, { unit: "success", e2e: "failure" });
    const { check_suite: suite } = await pr.handle.checkRun("unit");
    await pr.act("cy", ({ repo }) => repo.rest(`POST /check-suites/${suite.id}/rerequest`));
    expect(await running(pr)).toEqual(["e2e", "unit"]);
  });

  test("an external result goes stale when a dependency is pushed to, also during its run", async () => {
    const repo = await repoWith("jobs: [{ name: zuul, external: true }]");
    const library = await bot.open(repo, { files: { "lib.go": "1" } });
    const pr = await bot.open(repo, { body: "Depends-On: #1" });
    await pr.approveAndLgtm();
    await setStatus(pr, "zuul", "success");
    await library.push({ "lib.go": "2" });
    expect(await pr.gate()).toContain("is out of date. A dependency was added or pushed to");
    await setStatus(pr, "zuul", "pending");
    await library.push({ "lib.go": "3" });
    await setStatus(pr, "zuul", "success");
    expect(await pr.gate()).toContain("is out of date");
    await setStatus(pr, "zuul", "success");
    await library.act("root", (root) => root.merge());
    expect(await pr.gate()).toBe("open");
  });

  test("an external job is required by its status, never started, and its commands get silence", async () => {
    const pr = await pullWith(`jobs:
  - { name: images, external: ci/prow/images }
  - { name: kuttl, external: ci/prow/kuttl, optional: true }
  - { name: docs, external: true, runIfChanged: ^docs/ }`);
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(
      /^- The required job `ci\/prow\/images` has not reported[^\n]*$/,
    );
    await setStatus(pr, "ci/prow/kuttl", "failure");
    await setStatus(pr, "ci/prow/images", "failure");
    expect(await pr.gate()).toMatch(/^- `ci\/prow\/images` failed[^\n]*$/);
    for (const command of ["/test images", "/test ?", "/retest", "recheck", "/skip"]) {
      expect(await pr.say("dev", command)).toBe("");
    }
    await setStatus(pr, "ci/prow/images", "success");
    expect([await pr.gate(), await jobChecks(pr), await failureReport(pr)]).toEqual([
      "open",
      {},
      "",
    ]);
  });

  test("bowsprit retest runs a job again only where it failed", async () => {
    const repo = await bot.repo({ files: WITH_CI, config: UNIT });
    const [red, green] = [await bot.open(repo), await bot.open(repo, { files: { a: "a" } })];
    await finish(red, { unit: "failure" });
    await finish(green, { unit: "success" });
    await bot.people.concludeRun((await green.handle.runs())[0], "failure");
    const [owner, name] = repo.fullName.split("/");
    const ask = async (job, isDryRun) => {
      await bot.settle();
      const pulls = await retest(bot.runtime, { owner, name, job, isDryRun });
      await bot.settle();
      return pulls.map(({ number }) => number);
    };
    expect([await ask("unit", true), await running(red)]).toEqual([[1], []]);
    expect([await ask("unit", false), await running(red), await running(green)]).toEqual([
      [1],
      ["unit"],
      [],
    ]);
    expect([await ask("vet", false), (await green.handle.runs())[0].run_attempt]).toEqual([[2], 2]);
  });
});

describe("/override and /skip", () => {
  test("an admin's override passes a job until the next push, and is shown", async () => {
    const pr = await pullWith(UNIT);
    await pr.approveAndLgtm();
    await finish(pr, { unit: "failure" });
    expect(await pr.say("dev", "/override unit")).toContain("Only admins can override");
    expect(await pr.say("root", "/override bowsprit/gate")).toMatch(
      /did not count[^]*`\/override unit`/,
    );
    expect(await pr.say("root", "/override unit the cloud is down")).toBe("👍");
    expect([await pr.gate(), await jobChecks(pr), await failureReport(pr)]).toEqual([
      "open",
      { unit: "success" },
      "",
    ]);
    expect(await pr.status()).toMatch(/`unit` was .*overridden.* by `root`: `the cloud is down`/);
    await pr.say("root", "/override cancel");
    expect(await jobChecks(pr)).toEqual({ unit: "failure" });
    await pr.say("root", "/override unit");
    await pr.push({}, { amend: true, message: "Reworded" });
    expect(await pr.gate()).toContain("is running");
  });

  test("it covers other checks, and says when GitHub's rules still block", async () => {
    const pr = await bot.open(await bot.repo({ rules: [{ requiredChecks: ["sign off"] }] }));
    await pr.approveAndLgtm();
    await setStatus(pr, "zuul", "failure");
    expect(await pr.say("root", "/override zuul")).toBe("👍");
    expect(await pr.say("root", '/override "sign off"')).toContain(
      "rules for `main` still require `sign off`",
    );
    expect(await pr.gate()).toBe("open");
  });

  test("the config adds users, teams and root approvers, but not on their own PRs", async () => {
    const repo = await bot.repo({
      files: { OWNERS: "approvers: [ann]", "api/OWNERS": "approvers: [eve]" },
      members: ["root", "ann", "bob", "cy", "dev", "eve"],
      teams: { ci: ["bob"] },
      config:
        "override: { users: ['@Cy', dev, guest], teams: [ci], rootApprovers: true }\nchecks: { required: [dco] }",
    });
    const pr = await bot.open(repo);
    for (const login of ["ann", "bob", "cy"])
      expect(await pr.say(login, "/override dco")).toBe("👍");
    for (const login of ["dev", "eve", "guest"])
      expect(await pr.say(login, "/override dco")).toContain("did not count");
  });

  test("/skip hides an optional job's failure until its next run, and no required one's", async () => {
    const pr = await pullWith(declare("unit", "lint, optional: true"));
    await finish(pr, { unit: "failure", lint: "failure" });
    expect(await pr.say("dev", "/skip")).toBe("👍");
    expect(await jobChecks(pr)).toEqual({ unit: "failure", lint: "neutral" });
    expect(await failureReport(pr)).not.toContain("lint");
    await pr.say("dev", "/test lint");
    await finish(pr, { lint: "failure" });
    expect(await failureReport(pr)).toContain("lint");
  });
});

test("the failure report is posted anew for each failure, edited for a pass, and then removed", async () => {
  const pr = await bot.open(await bot.repo({ files: WITH_CI, config: UNIT }));
  const ids = async () =>
    (await pr.handle.comments())
      .filter(({ body }) => body.includes("<!-- test report -->"))
      .map(({ id }) => id);
  const concludeCi = async (conclusion) => {
    await bot.people.concludeRun((await pr.handle.runs())[0], conclusion);
    await bot.settle();
  };
  await finish(pr, { unit: "failure" });
  const [first] = await ids();
  await concludeCi("failure");
  const second = await ids();
  expect([second.length, second[0] > first]).toEqual([1, true]);
  expect(await failureReport(pr)).toMatch(
    /^@dev: 2 tests[^]*\| `unit` \| [\da-f]{40} \| \[link\]\S+ \| true \| `\/test unit` \|\n\| `vet` /,
  );
  await pr.say("dev", "/retest");
  await finish(pr, { unit: "success" });
  expect([await ids(), await failureReport(pr)]).toEqual([
    second,
    expect.stringContaining("1 test **failed**"),
  ]);
  await concludeCi("success");
  expect(await ids()).toEqual([]);
});

test("with the pages off, nothing links to them", async () => {
  const repo = await repoWith(`${declare("build", "e2e, needs: [build]")}pages: false\n`);
  const pr = await bot.open(repo);
  const texts = [await pr.handle.checkRuns()];
  await finish(pr, { build: "failure" });
  texts.push(await pr.handle.checkRuns(), await pr.handle.comments());
  expect(await failureReport(pr)).toContain("| SKIPPED |");
  expect(JSON.stringify(texts)).not.toMatch(/\/builds\/|\/dashboard\//);
});
