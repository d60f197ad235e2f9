import { describe, expect, test } from "@jest/globals";
import { JOB_CONFIG, JOB_FILES, runningJobs } from "../../bench/support/job-runs.ts";
import { MERGE_QUEUE } from "../../src/merge/tables.ts";
import { MINUTE } from "../../src/model/time.ts";
import { BOT, PROJECT, useBot } from "../support/bot.ts";
import {
  areMerged,
  beforeRequest,
  finishJobs,
  intercept,
  isMerged,
  runningStates,
} from "../support/merging.ts";

const bot = useBot();

const REQUIRE_GATE = { requiredChecks: ["bowsprit/gate"] };
const ENQUEUE =
  "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
const DEQUEUE =
  "mutation($id: ID!) { dequeuePullRequest(input: { id: $id }) { clientMutationId } }";

function project(merge, { files, config: rest = "", ...options } = {}) {
  const config = `${JOB_CONFIG}${rest}merge: { ${merge} }`;
  return bot.repo({ config, files: { ...PROJECT, ...JOB_FILES, ...files }, ...options });
}

/** Pull requests whose jobs have passed on each alone. */
async function openTested(repo, count) {
  const prs = [];
  while (prs.length < count) {
    prs.push(await bot.open(repo, { files: { [`api/${prs.length}.go`]: "package api\n" } }));
  }
  await finishJobs(bot, repo);
  return prs;
}

/** A queue in the order of the numbers, where no earlier result is for the present base. */
async function queued(repo, count) {
  const prs = await openTested(repo, count);
  await repo.commit({ "news.txt": "moved" });
  for (const pr of prs) await pr.approveAndLgtm();
  return prs;
}

const holds = (number) => (job) => job.pulls.some((pull) => pull.number === number);
const note = async (pr) => (await pr.handle.checkRun("bowsprit/gate")).output.summary;
const mergeCalls = async (repo) =>
  (await bot.people.requests(repo.fullName)).filter(({ path }) => path.endsWith("/merge"));

async function wakeQueue(mode, repo) {
  await bot.runtime.queue(MERGE_QUEUE).wake(`${mode}/${(await repo.rest("GET ")).id}/main`);
  await bot.settle();
}

describe("gate mode", () => {
  test("tests each on those ahead, and fast-forwards through them with no further job", async () => {
    const files = {
      ".github/workflows/push.yml":
        "on: { push: { branches-ignore: [change-*] } }\njobs: { deploy: {} }",
    };
    const repo = await project("mode: gate", {
      files,
      rules: [{ ...REQUIRE_GATE, bypass: ["root"] }],
    });
    const prs = await queued(repo, 3);
    expect(await runningStates(repo)).toEqual([[1], [1, 2], [1, 2, 3]]);
    expect(await note(prs[1])).toMatch(/Position 2 in the merge queue.*waits for \[`unit`\]/);
    await finishJobs(bot, repo);
    expect(await areMerged(prs)).toEqual([true, true, true]);
    expect(await repo.runs({ event: "workflow_dispatch" })).toHaveLength(6);
    expect(await mergeCalls(repo)).toEqual([]);
    const deleted = (await bot.people.requests(repo.fullName)).filter(
      ({ method }) => method === "DELETE",
    );
    expect(deleted.map(({ status }) => status)).toEqual([204, 204, 204]);
    const pushed = new Set((await repo.runs({ event: "push" })).map((run) => run.head_branch));
    expect([...pushed]).toEqual(["main"]);
    const { message } = await repo.rest(`GET /git/commits/${await repo.tip()}`);
    expect(message).toMatch(/^Merge pull request #3 /);
  });

  test("two that pass alone and fail together never both land", async () => {
    const repo = await project("mode: gate");
    const prs = await openTested(repo, 2);
    const start = await repo.tip();
    await Promise.all(prs.map((pr) => pr.handle.as("root").comment("/approve\n/lgtm")));
    await bot.settle();
    const together = (job) => job.pulls.length === 2 || job.base !== start;
    while ((await finishJobs(bot, repo, together)).length > 0);
    const merged = await areMerged(prs);
    expect(merged.toSorted()).toEqual([false, true]);
    const loser = prs[merged.indexOf(false)];
    expect(await loser.replies(0)).toEqual([expect.stringMatching(/Removed from the merge queue/)]);
    expect(await loser.gate()).toMatch(/`unit`.* failed in the merge queue/);
    expect(await loser.say("eve", "/requeue")).toMatch(/did not count/);
    await loser.say("dev", "/requeue");
    expect(await runningStates(repo)).toEqual([[loser.number]]);
  });

  test("links to no job's page with the pages off", async () => {
    const [pr] = await queued(await project("mode: gate", { config: "pages: false\n" }), 1);
    expect(await note(pr)).toMatch(/waits for `unit`\./);
  });

  test("reuses a pull request's own results for exactly that state", async () => {
    const repo = await project("mode: gate");
    const [pr] = await openTested(repo, 1);
    await pr.approveAndLgtm();
    expect([await isMerged(pr), (await repo.runs()).length]).toEqual([true, 1]);
  });

  test("a failure ejects that one, and those behind start again without it", async () => {
    const repo = await project("mode: gate");
    const prs = await queued(repo, 4);
    for (const job of (await runningJobs(repo)).filter(holds(2)))
      await bot.people.concludeRun(job, "failure");
    await bot.settle();
    expect(await runningStates(repo)).toEqual([[1], [1, 3], [1, 3, 4]]);
    expect(await note(prs[1])).toMatch(/failed. It waits to see whether the PR ahead of it caused/);
    await finishJobs(bot, repo);
    expect(await areMerged(prs)).toEqual([true, false, true, true]);
    expect([await prs[2].replies(0), await prs[3].replies(0)]).toEqual([[], []]);
  });

  test("a run that a person cancels counts as a failure", async () => {
    const repo = await project("mode: gate");
    const [pr] = await queued(repo, 1);
    await bot.people.concludeRun((await runningJobs(repo))[0], "cancelled");
    await bot.settle();
    expect([await pr.gate(), await runningStates(repo)]).toEqual([
      expect.stringMatching(/failed/),
      [],
    ]);
  });

  test("the window widens with a merge and narrows with a failure", async () => {
    const repo = await project("mode: gate, window: { start: 1, floor: 1 }");
    const prs = await queued(repo, 5);
    expect(await runningStates(repo)).toEqual([[1]]);
    expect(await note(prs[1])).toMatch(/room in the window/);
    await finishJobs(bot, repo);
    expect(await runningStates(repo)).toEqual([[2], [2, 3]]);
    await finishJobs(bot, repo, holds(2));
    expect(await runningStates(repo)).toEqual([[3]]);
  });

  test("a hold, a promotion and an outside push each restart what they change", async () => {
    const repo = await project("mode: gate");
    const prs = await queued(repo, 3);
    await prs[1].say("bob", "/hold");
    expect(await runningStates(repo)).toEqual([[1], [1, 3]]);
    expect(await prs[2].say("bob", "/promote")).toMatch(/Only admins/);
    await prs[2].say("root", "/promote");
    expect(await runningStates(repo)).toEqual([[3], [3, 1]]);
    const base = await repo.commit({ "news.txt": "moved again" });
    await bot.settle();
    expect(await runningJobs(repo)).toMatchObject([{ base }, { base }]);
  });

  test("priority labels overtake those that are not being tested", async () => {
    const repo = await project("mode: gate, window: { ceiling: 1 }, priority: [[urgent]]");
    const prs = await queued(repo, 3);
    await prs[2].act("root", (it) => it.addLabels("urgent"));
    await finishJobs(bot, repo);
    expect(await runningStates(repo)).toEqual([[3]]);
  });

  test("a push that slips in after the last read stops the fast-forward, each time", async () => {
    const repo = await project("mode: gate");
    const [pr] = await queued(repo, 1);
    for (const late of ["once", "twice"]) {
      bot.advance(6 * MINUTE);
      beforeRequest(/PATCH .*heads\/main$/, () => repo.commit({ late }));
      await finishJobs(bot, repo);
      await bot.eventually(async () =>
        expect(await runningJobs(repo)).toMatchObject([{ base: await repo.tip() }]),
      );
    }
    expect(await isMerged(pr)).toBe(false);
  });

  test("pushes no merge commit to a repository that has turned them off", async () => {
    const repo = await project("mode: gate", { allow_merge_commit: false });
    const [pr] = await openTested(repo, 1);
    await pr.approveAndLgtm();
    expect(await pr.status()).toMatch(/Not merged.*Merge commits are not allowed/);
  });

  test("says so when a fast-forward lands what the PR proposed a moment ago", async () => {
    const repo = await project("mode: gate");
    const [pr] = await queued(repo, 1);
    beforeRequest(/PATCH .*heads\/main$/, () => pr.handle.push({ "api/0.go": "unreviewed" }));
    await finishJobs(bot, repo);
    expect([await repo.read("api/0.go"), await isMerged(pr)]).toEqual(["package api\n", false]);
    expect(await pr.replies(0)).toEqual([
      expect.stringMatching(/changed while it was being merged/),
    ]);
  });

  test("says so too when the answer to that fast-forward is lost", async () => {
    const repo = await project("mode: gate");
    const [pr] = await queued(repo, 1);
    beforeRequest(/PATCH .*heads\/main$/, async (send) => {
      await pr.handle.push({ "api/0.go": "unreviewed" });
      await send();
      return new Response("", { status: 502 });
    });
    await finishJobs(bot, repo);
    await bot.eventually(async () =>
      expect((await pr.replies(0)).join()).toMatch(/changed while it was being merged/),
    );
  });

  test("says so when a lagging read hides a retarget just before the merge call", async () => {
    bot.expectsTrouble = true;
    const repo = await project("mode: gate, method: squash");
    await repo.setBranch("release", await repo.tip());
    const [pr] = await openTested(repo, 1);
    beforeRequest(/PUT .*merge$/, async () => {
      await bot.people.setFaults({ readLagMs: 300 });
      await pr.handle.retarget("release");
    });
    await pr.approveAndLgtm();
    await bot.eventually(async () =>
      expect((await pr.replies(0)).join()).toMatch(/nobody checked/),
    );
  });

  test("does not take another branch's merge for its own call that failed", async () => {
    const repo = await project("mode: gate, method: squash");
    await repo.setBranch("release", await repo.tip());
    const [pr] = await openTested(repo, 1);
    const recover = intercept(/"PUT".*merge/, () => new Response("", { status: 502 }));
    await pr.approveAndLgtm();
    await pr.act("dev", (it) => it.retarget("release"));
    await wakeQueue("gate", repo);
    recover();
    await finishJobs(bot, repo);
    await pr.approveAndLgtm();
    await wakeQueue("gate", repo);
    expect([await isMerged(pr), await pr.replies(0)]).toEqual([true, []]);
  });

  test("a squash keeps the results behind it, except where a PR holds the squashed commits", async () => {
    const repo = await project("mode: gate, method: squash");
    const prs = await openTested(repo, 2);
    const from = await prs[0].handle.head();
    await repo.commit({ "api/0.go": null, "api/2.go": "x" }, { branch: "on-top", from });
    prs.push(await bot.open(repo, { branch: "on-top", files: { "api/2.go": "package api\n" } }));
    await finishJobs(bot, repo);
    await repo.commit({ "news.txt": "moved" });
    for (const pr of prs) await pr.approveAndLgtm();
    await finishJobs(bot, repo);
    expect(await areMerged(prs)).toEqual([true, true, false]);
    expect(await runningStates(repo)).toEqual([[2, 3]]);
  });

  test("uses the merge call where the rules forbid a push", async () => {
    const repo = await project("mode: gate", {
      rules: [{ requirePullRequest: true, bypass: ["root"] }],
    });
    const prs = await queued(repo, 2);
    await finishJobs(bot, repo);
    await bot.eventually(async () => expect(await areMerged(prs)).toEqual([true, true]));
    expect([(await mergeCalls(repo)).length, (await repo.runs()).length]).toEqual([2, 4]);
  });

  test("keeps a fork's workflow files off the scratch branch", async () => {
    const repo = await project("mode: gate");
    const files = { ".github/workflows/new.yml": "on: push\njobs: { steal: {} }" };
    const pr = await bot.open(repo, { by: "eve", files });
    await pr.say("root", "/ok-to-test\n/approve\n/lgtm");
    const requests = await bot.requestsDuring(() => finishJobs(bot, repo), repo);
    expect(await isMerged(pr)).toBe(true);
    expect(requests.filter(({ path }) => /git\/refs|merges$/.test(path))).toEqual([]);
  });

  test("repositories share a queue, but a public one never sees a private one's changes", async () => {
    const repos = [];
    for (const name of ["lib", "secret", "app"]) {
      const options = { name: `shared/${name}`, private: name === "secret" };
      repos.push(await project("mode: gate, queue: all", options));
    }
    const prs = [];
    for (const repo of repos) prs.push(...(await queued(repo, 1)));
    const others = async (repo) => (await runningJobs(repo)).map((job) => job.others);
    expect(await Promise.all(repos.map(others))).toEqual([[[]], [["lib#1"]], [["lib#1"]]]);
    await finishJobs(bot, repos[2]);
    expect(await note(prs[2])).toMatch(/Position 3.*waits for the 2 PRs ahead/);
    for (const repo of repos) await finishJobs(bot, repo);
    expect(await areMerged(prs)).toEqual([true, true, true]);
  });

  test.each(["pr", "queue"])(
    "a shared queue reuses no result (%s) from before another repository's merge",
    async (where) => {
      const lib = await project("mode: gate, queue: all", { name: `reuse-${where}/lib` });
      const app = await project("mode: gate, queue: all", { name: `reuse-${where}/app` });
      const [[first], [second]] = [await openTested(lib, 1), await openTested(app, 1)];
      if (where === "queue") {
        await app.commit({ "news.txt": "moved" });
        await second.approveAndLgtm();
        await bot.people.setFaults({ dropWebhooks: true });
        await second.act("bob", (it) => it.comment("/hold"));
        await bot.people.setFaults({});
        await finishJobs(bot, app);
      }
      await first.approveAndLgtm();
      await second.say("root", "/approve\n/lgtm\n/unhold");
      expect(await areMerged([first, second])).toEqual([true, false]);
      await finishJobs(bot, app);
      expect(await isMerged(second)).toBe(true);
    },
  );
});

describe("pull requests that need each other", () => {
  let orgs = 0;

  /** All that is missing is the second one's review. */
  async function cycle(mode, rules) {
    const org = `cycle${++orgs}`;
    const repos = [
      await project(`mode: ${mode}`, { name: `${org}/lib` }),
      await project(`mode: ${mode}`, { name: `${org}/app`, rules }),
    ];
    const lib = await bot.open(repos[0]);
    const app = await bot.open(repos[1], { body: `Depends-On: ${org}/lib#1` });
    await lib.act("dev", (it) => it.edit({ body: `Depends-On: ${org}/app#1` }));
    const finish = async () => [
      ...(await finishJobs(bot, repos[0])),
      ...(await finishJobs(bot, repos[1])),
    ];
    await finish();
    await lib.approveAndLgtm();
    return { prs: [lib, app], finish };
  }

  test("wait for each other, and are tested as one", async () => {
    const { prs, finish } = await cycle("gate");
    expect(await prs[0].gate()).toMatch(/need each other/);
    await prs[1].approveAndLgtm();
    expect(await areMerged(prs)).toEqual([false, false]);
    expect(await finish()).toMatchObject([
      { isQueued: true, others: ["app#1"] },
      { isQueued: true, others: ["lib#1"] },
    ]);
    expect(await areMerged(prs)).toEqual([true, true]);
  });

  test("finish a ring of three when the first merge's answer is lost", async () => {
    const repo = await project("mode: direct");
    const open = (needs) =>
      bot.open(repo, { body: `Depends-On: #${needs}`, files: { [`api/${needs}.go`]: "x" } });
    const prs = [await open(2), await open(3), await open(1)];
    for (const pr of prs) await pr.poke();
    await finishJobs(bot, repo);
    beforeRequest(/PUT .*merge$/, async (send) => {
      await send();
      return new Response("", { status: 502 });
    });
    for (const pr of prs) await pr.approveAndLgtm();
    await bot.eventually(async () => expect(await areMerged(prs)).toEqual([true, true, true]));
    expect(await runningJobs(repo)).toEqual([]);
  });

  /** A ring of three on one branch. The first holds the commits of the last. */
  async function nestedRing(mode) {
    const repo = await project(`mode: ${mode}`);
    const from = await repo.commit({ "api/a.go": "x" }, { branch: "below" });
    await repo.commit({ "api/b.go": "x" }, { branch: "on-top", from });
    await repo.commit({ "api/c.go": "x" }, { branch: "beside" });
    const open = (branch, needs) =>
      bot.open(repo, { branch, files: null, body: `Depends-On: #${needs}` });
    const prs = [await open("on-top", 2), await open("beside", 3), await open("below", 1)];
    for (const pr of prs) await pr.poke();
    await finishJobs(bot, repo);
    return { repo, prs };
  }

  test.each([
    ["gate", "heard"],
    ["direct", "heard"],
    ["direct", "lost"],
  ])("raise no alarm when one holds another's commits (%s, answer %s)", async (mode, answer) => {
    const { repo, prs } = await nestedRing(mode);
    if (answer === "lost") {
      beforeRequest(/PUT .*merge$/, (send) => send().then(() => new Response("", { status: 502 })));
    }
    for (const pr of prs) await pr.approveAndLgtm();
    await finishJobs(bot, repo);
    await bot.eventually(async () => expect(await areMerged(prs)).toEqual([true, true, true]));
    await bot.settle();
    for (const pr of prs) expect(await pr.replies(0)).toEqual([]);
  });

  test("still merge one whose commits another took to a different base", async () => {
    bot.expectsTrouble = true;
    const { repo, prs } = await nestedRing("direct");
    await repo.commit({ "news.txt": "branched" }, { branch: "release" });
    beforeRequest(/PUT .*merge$/, () => prs[0].handle.edit({ base: "release" }));
    for (const pr of prs) await pr.approveAndLgtm();
    await bot.eventually(async () => expect(await repo.read("api/a.go")).toBe("x"));
  });

  test("finish when the first merge's answer is lost", async () => {
    const { prs } = await cycle("direct");
    beforeRequest(/PUT .*merge$/, async (send) => {
      await send();
      return new Response("", { status: 502 });
    });
    await prs[1].approveAndLgtm();
    await bot.eventually(async () => expect(await areMerged(prs)).toEqual([true, true]));
    await bot.settle();
    expect([await prs[0].replies(0), await prs[1].replies(0)]).toEqual([[], []]);
  });

  test("say what has landed when a long outage follows a lost answer", async () => {
    bot.expectsTrouble = true;
    const { prs } = await cycle("direct");
    let recover;
    beforeRequest(/PUT .*merge$/, async (send) => {
      await send();
      recover = intercept(/stackEntry/, () => new Response("", { status: 502 }));
      return new Response("", { status: 502 });
    });
    await prs[1].approveAndLgtm();
    await prs[1].say("bob", "/hold");
    bot.advance(6 * MINUTE);
    for (const pr of prs) await wakeQueue("direct", pr.handle.repo);
    recover();
    for (const pr of prs) await wakeQueue("direct", pr.handle.repo);
    expect(await areMerged(prs)).toEqual([true, false]);
    for (const pr of prs) expect((await pr.replies(0)).join()).toMatch(/only in part/);
  });

  test("let no merge that failed earlier come between theirs", async () => {
    const repo = await project("mode: direct");
    const prs = [];
    for (const body of ["", "Depends-On: #3", "Depends-On: #2"])
      prs.push(await bot.open(repo, { body, files: { [`api/${prs.length}.go`]: "x" } }));
    await prs[1].poke();
    await finishJobs(bot, repo);
    const fail = () => new Response("", { status: 502 });
    const recoverCycle = intercept(/"PUT".*3\/merge/, fail);
    const recoverSingle = intercept(/"PUT".*1\/merge/, fail);
    for (const pr of prs) await pr.approveAndLgtm();
    recoverSingle();
    await wakeQueue("direct", repo);
    const meanwhile = await areMerged(prs);
    recoverCycle();
    await wakeQueue("direct", repo);
    expect(meanwhile).toEqual([false, true, false]);
    expect(await areMerged(prs)).toEqual([true, true, true]);
  });

  test("all say so when one lands on a base that moved at the last moment", async () => {
    bot.expectsTrouble = true;
    const { prs } = await cycle("direct");
    beforeRequest(/PUT .*merge$/, () => prs[0].handle.repo.commit({ late: "push" }));
    await prs[1].approveAndLgtm();
    expect(await areMerged(prs)).toEqual([true, true]);
    expect([await prs[0].replies(0), await prs[1].replies(0)]).toEqual([
      [expect.stringMatching(/nobody checked.*the branch moved/)],
      [expect.stringMatching(/nobody checked.*together with \S+lib#1/)],
    ]);
  });

  test("say on each what has landed when GitHub refuses one midway", async () => {
    bot.expectsTrouble = true;
    const { prs, finish } = await cycle("direct", [{ requiredApprovals: 1 }]);
    await prs[1].approveAndLgtm();
    expect(await areMerged(prs)).toEqual([true, false]);
    for (const pr of prs) {
      expect((await pr.replies(0)).join()).toMatch(
        /only in part[^]*Merged: \S+lib#1[^]*Not merged:\*\* \S+app#1[^]*approving review/,
      );
    }
    const dependent = await bot.open(prs[0].handle.repo, { body: "Depends-On: #1" });
    expect(await dependent.gate()).toMatch(/It depends on \S+app#1/);
    await prs[1].act("root", (it) => it.review("APPROVE"));
    await finish();
    expect(await isMerged(prs[1])).toBe(true);
  });
});

describe("github-queue mode", () => {
  const rules = (...others) => [
    { requiredChecks: ["bowsprit/gate", ...others], mergeQueue: true, bypass: ["root"] },
  ];

  test("enqueues, runs the jobs on each merge group, and reports the required checks there", async () => {
    const repo = await project("mode: github-queue", { rules: rules("unit") });
    const prs = await queued(repo, 2);
    expect(await note(prs[1])).toMatch(/Position 2 in GitHub's merge queue/);
    const groups = await finishJobs(bot, repo);
    expect(await areMerged(prs)).toEqual([true, true]);
    expect(groups.map(({ base }) => base)).toContain(await repo.tip());
    expect((await prs[0].handle.get()).merged_by.login).toBe(BOT);
  });

  test("dequeues on a hold, and enqueues again when it is lifted", async () => {
    const repo = await project("mode: github-queue", { rules: rules() });
    const [pr] = await queued(repo, 1);
    await pr.say("bob", "/hold");
    expect([await runningStates(repo), await isMerged(pr)]).toEqual([[], false]);
    await pr.say("bob", "/unhold");
    await finishJobs(bot, repo);
    expect(await isMerged(pr)).toBe(true);
  });

  test("reports last, and so catches a hold whose webhook was lost", async () => {
    const repo = await project("mode: github-queue", { rules: rules("ci") });
    const [pr] = await openTested(repo, 1);
    await repo.setStatus(await pr.handle.head(), "ci", "success");
    await pr.approveAndLgtm();
    const [{ base: group }] = await finishJobs(bot, repo);
    await bot.people.setFaults({ dropWebhooks: true });
    await pr.act("bob", (it) => it.comment("/hold"));
    await bot.people.setFaults({});
    await repo.setStatus(group, "ci", "success");
    await bot.settle();
    expect(await repo.checkRuns(group)).toMatchObject([{ conclusion: "failure" }]);
    expect([await isMerged(pr), await pr.gate()]).toEqual([false, expect.stringMatching(/hold/)]);
  });

  test("takes its last look at a PR only once those ahead are through", async () => {
    const repo = await project("mode: github-queue", { rules: rules() });
    const prs = await queued(repo, 2);
    const behind = (await runningJobs(repo)).find(({ subject }) => subject === 2);
    await bot.people.concludeRun(behind, "success");
    await bot.settle();
    await bot.people.setFaults({ dropWebhooks: true });
    await prs[1].act("bob", (it) => it.comment("/hold"));
    await bot.people.setFaults({});
    await finishJobs(bot, repo);
    expect(await areMerged(prs)).toEqual([true, false]);
  });

  test("does not take a lagging read of the queue for a removal", async () => {
    const repo = await project("mode: github-queue", { rules: rules() });
    const [pr] = await queued(repo, 1);
    const recover = intercept(/mergeQueue\(branch/, () => {
      recover();
      return Response.json({ data: { repository: { mergeQueue: null } } });
    });
    await wakeQueue("github-queue", repo);
    await wakeQueue("github-queue", repo);
    await finishJobs(bot, repo);
    expect([await pr.replies(0), await isMerged(pr)]).toEqual([[], true]);
  });

  test.each(["failure", "success"])(
    "a person's removal stands, whatever the PR ahead did to an earlier group (jobs: %s)",
    async (conclusion) => {
      const repo = await project("mode: github-queue", { rules: rules() });
      const prs = await queued(repo, 2);
      await bot.people.setFaults({ dropWebhooks: true });
      await prs[0].act("bob", (it) => it.comment("/hold"));
      await bot.people.setFaults({});
      for (const job of (await runningJobs(repo)).reverse()) {
        await bot.people.concludeRun(job, conclusion);
        await bot.settle();
      }
      await repo.http.graphql(DEQUEUE, { id: (await prs[1].handle.get()).node_id });
      await bot.settle();
      expect(await prs[1].gate()).toMatch(/a person took it out/);
    },
  );

  test("blocks where GitHub would not wait for the jobs", async () => {
    const repo = await project("mode: github-queue", {
      rules: [{ mergeQueue: true, bypass: ["root"] }],
    });
    const [pr] = await queued(repo, 1);
    expect(await pr.gate()).toMatch(/without waiting for the jobs[^]*required check of `main`/);
    expect(await isMerged(pr)).toBe(false);
  });

  test("leaves out one whose group failed, and merges the next", async () => {
    const repo = await project("mode: github-queue", { rules: rules() });
    const prs = await queued(repo, 2);
    await finishJobs(bot, repo, ({ subject }) => subject === 1);
    await finishJobs(bot, repo);
    expect(await areMerged(prs)).toEqual([false, true]);
    expect(await prs[0].gate()).toMatch(/`unit`.* failed on the merge group/);
  });

  test.each([
    [["bowsprit/gate"], true],
    [["ci"], false],
  ])(
    "with merging off and %j required, a blocked PR is dequeued: %s",
    async (requiredChecks, isDequeued) => {
      const repo = await bot.repo({ rules: [{ requiredChecks, mergeQueue: true }] });
      const pr = await bot.open(repo);
      await repo.setStatus(await pr.handle.head(), "ci", "success");
      await pr.approveAndLgtm();
      await bot.people.setFaults({ dropWebhooks: true });
      await pr.act("bob", (it) => it.comment("/hold"));
      await bot.people.setFaults({});
      const ask = async (text) => repo.http.graphql(text, { id: (await pr.handle.get()).node_id });
      await ask(ENQUEUE);
      await bot.settle();
      const { node } = await ask(
        "query($id: ID!) { node(id: $id) { ... on PullRequest { isInMergeQueue merged } } }",
      );
      expect(node).toEqual({ isInMergeQueue: !isDequeued, merged: false });
    },
  );

  test("with merging off, a required job still runs on the group of a PR that a person enqueued", async () => {
    const repo = await project("mode: off", { rules: rules("unit") });
    const [pr] = await queued(repo, 1);
    await repo.http.graphql(ENQUEUE, { id: (await pr.handle.get()).node_id });
    await bot.settle();
    expect(await isMerged(pr)).toBe(false);
    await finishJobs(bot, repo);
    expect(await isMerged(pr)).toBe(true);
  });

  test("says so when the branch has no merge queue", async () => {
    const [pr] = await queued(
      await project("mode: github-queue", { rules: [{ ...REQUIRE_GATE, bypass: ["root"] }] }),
      1,
    );
    expect(await pr.status()).toMatch(/Not merged.*No merge queue/);
  });
});
