import { describe, expect, jest, test } from "@jest/globals";
import { JOB_CONFIG, JOB_FILES } from "../../bench/support/job-runs.ts";
import { readFinally } from "../../src/merge/final-read.ts";
import { MERGE_QUEUE } from "../../src/merge/tables.ts";
import { HOUR, MINUTE } from "../../src/model/time.ts";
import { auditTrail, records } from "../../src/reconcile/tables.ts";
import { BOT, PROJECT, useBot } from "../support/bot.ts";
import { beforeRequest, finishJobs, intercept, isMerged } from "../support/merging.ts";

const bot = useBot();

const DIRECT = "merge: { mode: direct, withoutChecks: true }\n";

const change = (name) => ({ files: { [`api/${name}.go`]: `package ${name}\n` } });

async function pass(repo, pr, name = "ci") {
  await repo.setStatus(await pr.handle.head(), name, "success");
  await bot.settle();
}

describe("direct mode", () => {
  test("merges when the last blocker clears, after the required gate check is green", async () => {
    const rules = [{ requiredChecks: ["bowsprit/gate"] }];
    const repo = await bot.repo({ config: "merge: { mode: direct }", rules });
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/No check or job that counts has run/);
    await pr.say("bob", "/hold");
    await pass(repo, pr);
    expect(await isMerged(pr)).toBe(false);
    const requests = await bot.requestsDuring(() => pr.handle.as("bob").comment("/unhold"), repo);
    expect((await pr.handle.get()).merged_by.login).toBe(BOT);
    expect(requests.filter(({ status }) => status >= 400)).toEqual([]);
    expect(await pr.comments("bypass")).toEqual([]);
  });

  test.each([
    ["merging is off", ""],
    ["the gate is off", `${DIRECT}gate: { enabled: false }`],
    ["it is in shadow", `${DIRECT}shadow: true`],
  ])("merges nothing when %s", async (_, config) => {
    const pr = await bot.open(await bot.repo({ config }));
    await pr.approveAndLgtm();
    expect(await isMerged(pr)).toBe(false);
  });

  test("takes the method from a label, and refuses two", async () => {
    const repo = await bot.repo({ config: DIRECT });
    const pr = await bot.open(repo);
    await pr.act("root", (it) =>
      it.addLabels("tide/merge-method-squash", "tide/merge-method-rebase"),
    );
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/ask for different merges/);
    await pr.act("root", (it) => it.removeLabel("tide/merge-method-rebase"));
    const { parents, message } = await repo.rest(`GET /git/commits/${await repo.tip()}`);
    expect([parents.length, message]).toEqual([1, expect.stringContaining(`(#${pr.number})`)]);
    expect(await pr.replies(0)).toEqual([]);
  });

  test("shows GitHub's refusal, carries on with the others, and tries again", async () => {
    const repo = await bot.repo({ config: DIRECT, rules: [{ requiredApprovals: 1 }] });
    const [refused, other] = [await bot.open(repo, change("a")), await bot.open(repo, change("b"))];
    await refused.approveAndLgtm();
    expect(await refused.status()).toMatch(/Not merged.*At least 1 approving review is required/);
    await other.act("root", (it) => it.review("APPROVE"));
    expect([await isMerged(refused), await isMerged(other)]).toEqual([false, true]);
    await repo.configure({ rules: [] });
    await refused.poke();
    expect(await isMerged(refused)).toBe(false);
    bot.advance(MINUTE);
    await refused.poke();
    expect(await isMerged(refused)).toBe(true);
  });

  test("an old result counts only while the base stands still", async () => {
    const repo = await bot.repo({ config: "merge: { mode: direct }" });
    const [first, second] = [await bot.open(repo, change("a")), await bot.open(repo, change("b"))];
    await pass(repo, first);
    await pass(repo, second);
    bot.advance(25 * HOUR);
    await first.approveAndLgtm();
    await second.approveAndLgtm();
    expect([await isMerged(first), await isMerged(second)]).toEqual([true, false]);
    expect(await second.gate()).toMatch(/`ci` passed over 24 hours ago, and `main` has moved/);
    await pass(repo, second);
    expect(await isMerged(second)).toBe(true);
  });

  test("an old job result is tested again on the moved base", async () => {
    const config = `${JOB_CONFIG}merge: { mode: direct }`;
    const repo = await bot.repo({ config, files: { ...PROJECT, ...JOB_FILES } });
    const pr = await bot.open(repo);
    await finishJobs(bot, repo);
    const tip = await repo.commit({ "news.txt": "moved" });
    bot.advance(25 * HOUR);
    await pr.approveAndLgtm();
    expect(await isMerged(pr)).toBe(false);
    expect(await finishJobs(bot, repo)).toMatchObject([{ base: tip }]);
    expect(await isMerged(pr)).toBe(true);
  });

  test("a result from long before the PR was opened is old too", async () => {
    const repo = await bot.repo({ config: "merge: { mode: direct }" });
    const head = await repo.commit(change("a").files, { branch: "old", from: await repo.tip() });
    await repo.setStatus(head, "ci", "success");
    await repo.commit({ "news.txt": "moved" });
    bot.advance(25 * HOUR);
    const pr = await bot.open(repo, { branch: "old", files: null });
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/`ci` passed over 24 hours ago/);
  });

  test("an old result of an earlier bot is tested again on the moved base", async () => {
    const config = `${JOB_CONFIG}merge: { mode: direct }\ntakeover: { from: [cy] }`;
    const repo = await bot.repo({ files: { ...PROJECT, ...JOB_FILES } });
    const pr = await bot.open(repo);
    await repo.as("cy").setStatus(await pr.handle.head(), "unit", "success");
    await bot.settle();
    bot.advance(25 * HOUR);
    const tip = await repo.commit({ ".github/bowsprit.yml": config });
    await pr.approveAndLgtm();
    expect(await isMerged(pr)).toBe(false);
    expect(await finishJobs(bot, repo)).toMatchObject([{ base: tip }]);
    expect(await isMerged(pr)).toBe(true);
  });

  test("backs off from a merge that GitHub always fails", async () => {
    const repo = await bot.repo({ config: DIRECT });
    const { id } = await repo.rest("GET ");
    const pr = await bot.open(repo);
    const recover = intercept(/"PUT"/, () => new Response("", { status: 502 }));
    await pr.approveAndLgtm();
    for (let waited = 0; waited < 6 * MINUTE; waited += 25_000) {
      bot.advance(25_000);
      await bot.runtime.queue(MERGE_QUEUE).wake(`direct/${id}/main`);
      await bot.settle();
    }
    recover();
    expect(await pr.status()).toMatch(/Not merged.*GitHub is failing/);
  });

  test("backs off from a 409 that no push explains", async () => {
    const pr = await bot.open(await bot.repo({ config: DIRECT }));
    let calls = 0;
    const recover = intercept(/"PUT"/, () => {
      if (++calls === 3) recover();
      return Response.json({ message: "Head branch is out of date" }, { status: 409 });
    });
    await pr.approveAndLgtm();
    recover();
    expect(calls).toBe(1);
    expect(await pr.status()).toMatch(/Not merged.*out of date/);
  });

  test("the last read sees a cancel that the PR's own run takes in meanwhile", async () => {
    const repo = await bot.repo();
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    const ref = { repoId: (await repo.rest("GET ")).id, number: pr.number };
    const { store } = bot.runtime;
    const get = store.get.bind(store);
    const racing = jest.spyOn(store, "get").mockImplementation(async (table, id) => {
      const value = await get(table, id);
      if (table !== records || id !== `${ref.repoId}/${ref.number}`) return value;
      racing.mockRestore();
      const comment = await pr.act("root", (it) => it.comment("/lgtm cancel"));
      await repo.rest(`DELETE /issues/comments/${comment.id}`);
      await bot.settle();
      return value;
    });
    expect((await readFinally(bot.runtime, ref)).blockers).toMatchObject([{ kind: "lgtm" }]);
  });

  test("pins the head", async () => {
    const pr = await bot.open(await bot.repo({ config: DIRECT }));
    beforeRequest(/PUT .*merge$/, () => pr.handle.push({ "api/x.go": "late" }));
    await pr.approveAndLgtm();
    expect([await isMerged(pr), await pr.gate()]).toEqual([false, expect.stringMatching(/lgtm/)]);
    expect(await pr.status()).not.toMatch(/Not merged/);
  });

  test.each(["merge", "squash", "rebase"])(
    "reports a base that moved at the last moment: %s",
    async (method) => {
      bot.expectsTrouble = true;
      const repo = await bot.repo({ config: DIRECT.replace("mode", `method: ${method}, mode`) });
      const [calm, raced] = [await bot.open(repo, change("a")), await bot.open(repo, change("b"))];
      await calm.push({ "api/second.go": "package api" });
      bot.advance(2000);
      await calm.approveAndLgtm();
      beforeRequest(/PUT .*merge$/, () => repo.commit({ "news.txt": "moved" }));
      await raced.approveAndLgtm();
      expect([await isMerged(calm), await calm.replies(0)]).toEqual([true, []]);
      expect(await raced.replies(0)).toEqual([expect.stringMatching(/a base that nobody checked/)]);
    },
  );

  test("waits for GitHub to rule out a conflict, and then sees a hold whose webhook was lost", async () => {
    const repo = await bot.repo({ config: DIRECT });
    await bot.people.setFaults({ mergeableDelayMs: 600_000 });
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    await bot.people.setFaults({ mergeableDelayMs: 600_000, dropWebhooks: true });
    await pr.act("bob", (it) => it.comment("/hold"));
    await bot.people.setFaults({ dropWebhooks: true });
    await bot.eventually(async () => expect(await pr.gate()).toMatch(/On hold/));
    expect(await isMerged(pr)).toBe(false);
  });

  test("a merge releases its dependents, with no comment", async () => {
    const repo = await bot.repo({ config: DIRECT });
    const needed = await bot.open(repo, change("a"));
    const body = `Depends-On: ${repo.fullName}#${needed.number}`;
    const dependent = await bot.open(repo, { ...change("b"), body });
    await dependent.approveAndLgtm();
    expect(await isMerged(dependent)).toBe(false);
    await needed.approveAndLgtm();
    expect([await isMerged(needed), await isMerged(dependent)]).toEqual([true, true]);
    expect(await dependent.replies(0)).toEqual([]);
  });

  test.each([
    [DIRECT, 1],
    ["", 0],
  ])("records a merge that bypassed the gate, with config %j", async (config, comments) => {
    const repo = await bot.repo({ config });
    const pr = await bot.open(repo);
    await pr.say("bob", "/hold not yet");
    await pr.act("root", (it) => it.merge());
    await pr.poke();
    const ref = { repoId: (await repo.rest("GET ")).id, number: pr.number };
    const { by, detail } = (await bot.runtime.store.list(auditTrail(ref))).at(-1).value;
    expect([by, detail]).toEqual(["root", expect.stringMatching(/Not approved[^]*not yet/)]);
    expect(await pr.comments("bypass")).toEqual(Array(comments).fill(detail));
  });
});

describe("what the config adds to the gate", () => {
  test("labels and a milestone, by branch", async () => {
    const config = `mergeRules:
  - { requiredLabels: ["cncf-cla: yes", [kind/bug, kind/feature]], forbiddenLabels: [jira/invalid-*] }
  - { branches: ["release-*"], skipBranches: [release-1], milestone: v2 }
  - { branches: [release-1], closed: true }`;
    const repo = await bot.repo({ config });
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(
      /label `cncf-cla: yes`[^]*label `kind\/bug` or `kind\/feature`/,
    );
    await pr.act("root", (it) => it.addLabels("cncf-cla: yes", "kind/bug", "jira/invalid-bug"));
    expect(await pr.gate()).toMatch(
      /^- A PR into `main` must not have the label `jira\/invalid-bug`.*$/,
    );
    await pr.act("root", (it) => it.removeLabel("jira/invalid-bug"));
    expect(await pr.gate()).toBe("open");
    for (const [base, blocker, absent] of [
      ["release-1", /is closed to merges/, /milestone/],
      ["release-2", /milestone `v2`/, /closed/],
    ]) {
      await repo.setBranch(base, await repo.tip());
      await pr.act("dev", (it) => it.retarget(base));
      expect(await pr.gate()).toMatch(blocker);
      expect(await pr.gate()).not.toMatch(absent);
    }
  });

  test("a blocker issue freezes the branches that it names, even if its webhook is lost", async () => {
    const repo = await bot.repo({ config: DIRECT });
    const labels = ["tide/merge-blocker"];
    await bot.openIssue(repo, { by: "root", title: "Freeze branch:release-1", labels });
    const pr = await bot.open(repo);
    await bot.people.setFaults({ dropWebhooks: true });
    const issue = await bot.openIssue(repo, { by: "root", title: "Red on branch:main.", labels });
    await bot.people.setFaults({});
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/^- `main` is frozen by \[issue 3\].*$/);
    await issue.act("root", (it) => it.close());
    expect(await isMerged(pr)).toBe(true);
  });

  test("a freeze that ended while merging was off does not come back", async () => {
    const repo = await bot.repo({ config: DIRECT });
    const pr = await bot.open(repo);
    await bot.people.setFaults({ dropWebhooks: true });
    const issue = await bot.openIssue(repo, { by: "root", labels: ["tide/merge-blocker"] });
    await bot.people.setFaults({});
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/is frozen/);
    await repo.commit({ ".github/bowsprit.yml": "merge: { mode: off }" });
    await pr.poke();
    await issue.act("root", (it) => it.close());
    await bot.runtime.queue("freezes").wake(String((await repo.rest("GET ")).id));
    await bot.settle();
    await repo.commit({ ".github/bowsprit.yml": DIRECT });
    await pr.poke();
    expect(await isMerged(pr)).toBe(true);
  });

  test("needs-rebase follows a conflict that the base caused, and its repair", async () => {
    const repo = await bot.repo();
    const pr = await bot.open(repo, { files: { "main.go": "package ours\n" } });
    await bot.people.setFaults({ mergeableDelayMs: 200 });
    await repo.commit({ "main.go": "package theirs\n" });
    await bot.eventually(async () => expect(await pr.labels()).toContain("needs-rebase"));
    await pr.push({ "main.go": "package both\n" }, { force: true });
    expect(await pr.labels()).not.toContain("needs-rebase");
  });
});

describe("waivers", () => {
  const RENOVATE = "renovate[bot]";
  const config = `${DIRECT}trust: { apps: [renovate] }
waivers:
  - { app: renovate, paths: ["**/go.mod"] }
  - { label: skip-review, paths: ["docs/*"] }`;

  async function mergesInTheEnd(pr) {
    bot.advance(2 * MINUTE);
    await pr.poke();
    return isMerged(pr);
  }

  test("spare the App's own PR a review, once checks have had time to start", async () => {
    const pr = await bot.open(await bot.repo({ config }), {
      by: RENOVATE,
      files: { "go.mod": "1" },
    });
    await pr.push({ "tools/go.mod": "2" });
    expect(await pr.gate()).toMatch(/^- This commit is new.*\n\nReview is waived/);
    expect(await mergesInTheEnd(pr)).toBe(true);
  });

  test.each([
    ["another path", (pr) => pr.push({ "main.go": "evil" })],
    ["a rename from another path", (pr) => pr.push({ "x/go.mod": { from: "main.go" } })],
    ["a person's push", (pr) => pr.act("dev", (it) => it.push({ "go.mod": "evil" }))],
    ["a request for changes", (pr) => pr.act("ann", (it) => it.review("REQUEST_CHANGES"))],
    [
      "a push that no webhook told of",
      async (pr) => {
        await bot.people.setFaults({ dropWebhooks: true });
        await pr.act("dev", (it) => it.push({ "go.mod": "evil" }));
        await bot.people.setFaults({});
        await pr.push({ "tools/go.mod": "2" });
      },
    ],
  ])("end with %s", async (_, spoil) => {
    const pr = await bot.open(await bot.repo({ config }), {
      by: RENOVATE,
      files: { "go.mod": "1" },
    });
    await spoil(pr);
    expect(await mergesInTheEnd(pr)).toBe(false);
    expect(await pr.gate()).toMatch(/Not approved/);
  });

  test("by label hold for the code that another writer labelled", async () => {
    const pr = await bot.open(await bot.repo({ config }), { files: { "docs/a.md": "1" } });
    await pr.act("dev", (it) => it.addLabels("skip-review"));
    expect(await pr.gate()).toMatch(/Review is not waived/);
    const relabel = async () => {
      bot.advance(2000);
      await pr.act("cy", (it) => it.removeLabel("skip-review"));
      await pr.act("cy", (it) => it.addLabels("skip-review"));
    };
    await relabel();
    await pr.push({ "docs/a.md": "2" });
    expect(await mergesInTheEnd(pr)).toBe(false);
    await relabel();
    expect(await isMerged(pr)).toBe(true);
  });
});
