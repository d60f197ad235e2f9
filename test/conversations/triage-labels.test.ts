import { describe, expect, test } from "@jest/globals";
import { PROJECT, useBot } from "../support/bot.ts";

const bot = useBot();

async function labelled(names, options) {
  const repo = await bot.repo(options);
  for (const name of names) await repo.createLabel(name);
  await bot.settle();
  return repo;
}

const lines = (count) => "line\n".repeat(count);

describe("label commands", () => {
  test("anyone sets labels that exist, and only members accept", async () => {
    const names = ["area/API", "kind/bug", "priority/soon", "sig/node", "triage/accepted"];
    const issue = await bot.openIssue(await labelled(names));
    expect(
      await issue.say("stranger", "/kind Bug\n/area api\n/priority priority/soon\n/sig node."),
    ).toBe("👍");
    expect(await issue.say("stranger", "/triage accepted")).toContain("Only organization members");
    expect(await issue.say("ann", "/triage accepted")).toBe("👍");
    expect(await issue.say("stranger", "/remove-triage accepted")).toContain("did not count");
    expect(await issue.labels()).toEqual(names);
    expect(await issue.say("stranger", "/remove-kind bug bgu")).toMatch(
      /👍[^]*cannot remove `kind\/bgu`\. Choose from `kind\/bug`/,
    );
    expect(await issue.say("stranger", "/wg x")).toContain("no `wg/*` labels");
    expect(await issue.labels()).not.toContain("kind/bug");
  });

  test("a member's command creates a usual label, and neither a stranger's nor a slip creates any", async () => {
    const repo = await bot.repo();
    const issue = await bot.openIssue(repo, { by: "guest" });
    const before = await repo.list("/labels");
    expect(await issue.say("guest", "/kind bug")).toContain("no `kind/bug` yet. Organization");
    expect(await issue.say("ann", "/kind bgu")).toMatch(/cannot add `kind\/bgu`.*`kind\/bug`/);
    expect(await repo.list("/labels")).toEqual(before);
    expect(await issue.say("ann", "/kind Bug flake\n/remove-kind flake\n/triage accepted")).toBe(
      "👍",
    );
    expect(await issue.labels()).toEqual(["kind/bug", "triage/accepted"]);
    expect(await issue.say("guest", "/remove-kind bug\n/kind bug")).toBe("👍");
  });

  test("the config names the commands and their hints, and cannot hide a fixed one", async () => {
    const config = "labels: { prefixes: [platform, retitle] }";
    const issue = await bot.openIssue(await labelled(["platform/aws", "kind/bug"], { config }));
    expect(await issue.say("ann", "/platform aws")).toBe("👍");
    expect(await issue.say("ann", "/platfrom aws")).toContain("Did you mean `/platform`?");
    expect(await issue.say("ann", "/kind bug")).toBe("");
    expect(await issue.say("ann", "/retitle New")).toBe("👍");
    expect(await issue.labels()).toEqual(["platform/aws"]);
  });

  test("/label takes what the config lists, from those whom it lists", async () => {
    const config = `labels:
      additional: [api review]
      restricted:
        - { label: cve, users: ["@Bob"], teams: [security] }
        - { label: help wanted, teams: [security] }`;
    const issue = await bot.openIssue(
      await labelled(["secret"], { config, teams: { security: ["ann"] } }),
    );
    expect(await issue.say("stranger", "/label API review")).toBe("👍");
    expect(await issue.say("ann", "/label secret")).toContain("Choose from `api review`");
    expect(await issue.say("cy", "/label cve")).toContain("Only `bob` and the team `security`");
    expect(await issue.say("cy", "/good-first-issue")).toContain("the team `security`");
    expect(await issue.say("cy", "/help")).toContain("the team `security`");
    expect(await issue.say("ann", "/label cve\n/help")).toBe("👍");
    expect(await issue.say("cy", "/remove-label cve")).toContain("did not count");
    expect(await issue.labels()).toEqual(["api review", "cve", "help wanted"]);
    expect(await issue.say("bob", "/remove-label cve")).toBe("👍");
    expect(await issue.labels()).not.toContain("cve");
  });

  test("none changes a label that the gate relies on, whatever the config lists", async () => {
    const guarded = [
      "LGTM",
      "approved",
      "ok-to-test",
      "needs-ok-to-test",
      "do-not-merge/legal",
      "needs-kind",
      "kind/breaking",
    ];
    const config = JSON.stringify({
      labels: { additional: guarded, openMergeLabels: guarded, prefixes: ["kind", "do-not-merge"] },
      semver: { labels: { major: "kind/breaking" } },
      needsLabels: { rules: [{ label: "needs-kind", until: "^kind/" }] },
    });
    const pr = await bot.open(await labelled(["kind/breaking"], { config }));
    await pr.act("root", (root) => root.addLabels("do-not-merge/legal"));
    await pr.say("dev", "/close");
    const before = await pr.labels();
    for (const command of ["/label", "/remove-label"]) {
      const reply = await pr.say("root", `${command} ${guarded.join(" ")}`);
      expect(reply.match(/No label command can change/g)).toHaveLength(guarded.length);
    }
    expect(await pr.say("root", "/kind breaking\n/remove-do-not-merge legal")).not.toContain("👍");
    expect(await pr.labels()).toEqual(before);
  });

  test("merge rules, waivers and freezes are beyond those who could not change them on GitHub", async () => {
    const config = `
      mergeRules: [{ requiredLabels: [triage/qe-ok], forbiddenLabels: [kind/Do-*] }]
      waivers: [{ app: renovate, label: area/deps, paths: [go.mod] }]
      freeze: { label: priority/blocker }`;
    const names = ["triage/qe-ok", "kind/do-later", "area/deps", "priority/blocker"];
    const repo = await labelled(names, { config });
    await repo.configure({ collaborators: { reader: "read", triager: "triage" } });
    const [pr, issue] = [await bot.open(repo), await bot.openIssue(repo)];
    await issue.act("root", (root) => root.addLabels("priority/blocker"));
    const commands = "/triage qe-ok\n/remove-kind do-later\n/area deps";
    expect((await pr.say("ann", commands)).match(/Merging depends on/g)).toHaveLength(3);
    expect(
      await issue.say("reader", "/remove-priority blocker\n/close\n/retitle branch:x"),
    ).toMatch(/^@reader: .*Merging depends on[^]*triage access to close[^]*write access/);
    expect(await pr.gate()).toMatch(/is frozen/);
    expect(await issue.say("triager", "/close")).toBe("👍");
    await bot.eventually(async () => expect(await pr.gate()).not.toMatch(/is frozen/));
    expect(await issue.say("reader", "/reopen")).toContain("triage access to reopen");
  });

  test("only members give a PR merge priority or a merge method", async () => {
    const config = "merge: { mode: direct, priority: [[priority/urgent]] }";
    const pr = await bot.open(await labelled(["priority/urgent"], { config }), { by: "guest" });
    const commands = "/priority urgent\n/label tide/merge-method-squash";
    expect((await pr.say("guest", commands)).match(/Only organization members/g)).toHaveLength(2);
    expect(await pr.labels()).toEqual(["needs-ok-to-test"]);
    expect(await pr.say("ann", commands)).toBe("👍");
    expect(await pr.say("guest", "/remove-priority urgent")).toContain("did not count");
    expect(await pr.labels()).toEqual([
      "needs-ok-to-test",
      "priority/urgent",
      "tide/merge-method-squash",
    ]);
  });

  test("a label that GitHub will not create is told to whoever asked", async () => {
    bot.expectsTrouble = true;
    const issue = await bot.openIssue(await bot.repo({ config: 'labels: { additional: [" "] }' }));
    await issue.say("ann", '/label " "');
    await bot.eventually(
      async () =>
        expect(await issue.replies()).toEqual([
          expect.stringMatching(/^@ann: .* did not go through\. GitHub said/),
        ]),
      5000,
    );
  });

  test("a good first issue wants help, and goes with it", async () => {
    const repo = await bot.repo({ config: "helpWanted: { guidelines: Say where to start. }" });
    const issue = await bot.openIssue(repo);
    expect(await issue.say("stranger", "/good-first-issue")).toBe(
      "👍\n@stranger: Say where to start.",
    );
    await issue.say("stranger", "/remove-good-first-issue");
    expect(await issue.labels()).toEqual(["help wanted"]);
    await issue.say("stranger", "/good-first-issue\n/remove-help");
    expect(await issue.labels()).toEqual([]);
    expect(await (await bot.open(repo)).say("ann", "/good-first-issue")).toContain(
      "only on issues",
    );
  });

  test("lifecycle stages replace one another, and a stranger can only end staleness", async () => {
    const repo = await bot.repo();
    const issue = await bot.openIssue(repo);
    await issue.say("ann", "/lifecycle frozen");
    for (const command of ["/lifecycle stale", "/remove-lifecycle frozen"]) {
      expect(await issue.say("stranger", command)).toContain("did not count");
    }
    await issue.say("ann", "/lifecycle active\n/lifecycle stale");
    expect(await issue.labels()).toEqual(["lifecycle/stale"]);
    expect(await issue.say("stranger", "/remove-lifecycle stale")).toBe("👍");
    expect(await issue.labels()).toEqual([]);
    expect(await (await bot.open(repo)).say("ann", "/lifecycle frozen")).toContain("Only an issue");
  });
});

describe("automatic labels", () => {
  test("a needed label is asked for until it is there", async () => {
    const config = `needsLabels:
      rules:
        - { label: needs-kind, until: kind, pulls: false, comment: Which kind? }
        - { label: do-not-merge/needs-kind, until: ^kind/, issues: false }`;
    const repo = await labelled(["kind/bug"], { config });
    const [issue, pr] = [await bot.openIssue(repo), await bot.open(repo)];
    expect(await issue.say("stranger", "/check-required-labels")).toBe("👍");
    expect([await issue.labels(), await issue.comments("needs")]).toEqual([
      ["needs-kind"],
      ["Which kind?"],
    ]);
    await issue.say("stranger", "/kind bug");
    expect([await issue.labels(), await issue.comments("needs")]).toEqual([["kind/bug"], []]);
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/^- It needs a label that matches `\^kind\/`[^\n]*$/);
    await pr.say("dev", "/kind bug");
    expect(await pr.gate()).toBe("open");
    await pr.say("dev", "/remove-kind bug");
    expect(await pr.labels()).toContain("do-not-merge/needs-kind");
  });

  test("size follows pushes, and leaves out what the base calls generated", async () => {
    const files = { ...PROJECT, ".gitattributes": "*.pb.go linguist-generated\n" };
    const pr = await bot.open(await bot.repo({ files }), {
      files: { "api/a.pb.go": lines(2000), "api/a.go": lines(9) },
    });
    expect(await pr.handle.labels()).toEqual(["size/XS"]);
    await pr.push({
      ".gitattributes": `${files[".gitattributes"]}* linguist-generated\n`,
      b: lines(20),
    });
    expect(await pr.handle.labels()).toEqual(["size/M"]);
  });

  test("work in progress follows the draft and the title, and a label set by hand stays", async () => {
    const WIP = "do-not-merge/work-in-progress";
    const pr = await bot.open(await bot.repo(), { draft: true });
    await pr.approveAndLgtm();
    expect(await pr.labels()).toContain(WIP);
    expect(await pr.gate()).toMatch(/^- This is a draft[^\n]*$/);
    await pr.act("dev", (dev) => dev.edit({ title: "wip" }));
    await pr.act("dev", (dev) => dev.setDraft(false));
    expect(await pr.gate()).toMatch(/^- The title says[^\n]*$/);
    await pr.act("dev", (dev) => dev.edit({ title: "Wipe the cache" }));
    expect([await pr.labels(), await pr.gate()]).toEqual([["approved", "lgtm"], "open"]);
    await pr.act("ann", (ann) => ann.addLabels(WIP));
    expect(await pr.gate()).toContain(WIP);
  });
});

describe("checks on the PR", () => {
  const INVALID = "do-not-merge/invalid-owners-file";

  test("a newly named stranger is marked on the line, until /verify-owners finds them a member", async () => {
    const files = {
      ...PROJECT,
      "api/OWNERS": "approvers: [left]\n",
      OWNERS_ALIASES: "aliases: { core: [ann] }",
    };
    const repo = await bot.repo({ files });
    const pr = await bot.open(repo, {
      files: { "api/OWNERS": "approvers:\n- left\n- core\n- bob\n- Newbie\n" },
    });
    expect((await pr.handle.checkRun("bowsprit/policy-files")).output).toMatchObject({
      annotations_count: 1,
      summary: expect.stringMatching(/api\/OWNERS:5.*"newbie" is not/),
    });
    expect(await pr.labels()).toContain(INVALID);
    await bot.people.setFaults({ dropWebhooks: true });
    await repo.configure({ collaborators: { newbie: "write" } });
    await bot.settle();
    await bot.people.setFaults({});
    expect(await pr.say("stranger", "/verify-owners")).toBe("👍");
    expect(await pr.labels()).not.toContain(INVALID);
    expect(await (await bot.openIssue(repo)).say("ann", "/verify-owners")).toContain(
      "only on open pull requests",
    );
  });

  test("hundreds of ordinary OWNERS files are checked, and a few that take too much work block", async () => {
    const many = (count, text) =>
      Object.fromEntries(Array.from({ length: count }, (_, index) => [`d${index}/OWNERS`, text]));
    const repo = await bot.repo();
    const ordinary = many(250, "approvers: [ann]\nfilters: { go$: { reviewers: [bob] } }");
    const pr = await bot.open(repo, { files: { ...ordinary, "z/OWNERS": "aprovers: [ann]" } });
    expect(await pr.gate()).toMatch(/z\/OWNERS:1.*did you mean "approvers"/);
    await pr.push({ "z/OWNERS": "approvers: [ann]" });
    await pr.approveAndLgtm();
    expect(await pr.gate()).toBe("open");

    const filters = Array.from({ length: 200 }, (_, index) => `f${index}: {}`);
    const costly = await bot.open(repo, { files: many(16, `filters: { ${filters.join(", ")} }`) });
    expect(await costly.gate()).toContain("hold over 3,000 filters together");
  });

  test("every commit needs its author's sign-off", async () => {
    const rules = [{ requiredChecks: ["dco"], bypass: ["root"] }];
    const repo = await bot.repo({ config: "dco: true" });
    await repo.configure({ rules });
    const signed = (name) => `Add it\r\n\r\nsigned-off-by: ${name} <${name}@example.com>\r\n`;
    const pr = await bot.open(repo, { message: signed("dev") });
    expect(await pr.labels()).toEqual(["dco-signoff: yes"]);
    await pr.push({ "api/b.go": "b" }, { message: signed("ann") });
    expect(await pr.say("stranger", "/check-dco")).toBe("👍");
    expect(await pr.labels()).toEqual(["dco-signoff: no"]);
    expect(await pr.status()).toContain("`Add it` is signed off, but not by its author");
    expect(await pr.gate()).toContain("1 commit without");
    await pr.push({ "api/b.go": "b" }, { message: signed("dev"), amend: true });
    await pr.approveAndLgtm();
    expect(await pr.gate()).toBe("open");
    expect(await (await bot.openIssue(repo)).say("ann", "/check-dco")).toContain("did not count");
  });

  test("members can be spared the sign-off, and outsiders are not", async () => {
    const repo = await bot.repo({ config: "dco: { enabled: true, skipMembers: true }" });
    expect(await (await bot.open(repo)).labels()).toContain("dco-signoff: yes");
    expect(await (await bot.open(repo, { by: "guest" })).labels()).toContain("dco-signoff: no");
  });

  test("a release note is required, waived or written by those who may", async () => {
    const NEEDED = ["do-not-merge/release-note-label-needed"];
    const repo = await labelled(["kind/deprecation"], { config: "releaseNotes: true" });
    const pr = await bot.open(repo, { body: "Why.\n```release-note\n\n```\nEnd." });
    expect(await pr.say("stranger", "/release-note-none")).toContain("did not count");
    await pr.act("dev", (dev) => dev.edit({ title: "Edited" }));
    expect(await pr.labels()).toEqual(NEEDED);
    await pr.say("dev", "/release-note-none");
    expect(await pr.labels()).toEqual(["release-note-none"]);
    await pr.say("dev", "/kind deprecation");
    expect(await pr.gate()).toContain("A deprecation needs a release note");
    const block = "```release-note\nAction required: $& is gone.\n```";
    expect(await pr.say("stranger", `/release-note-edit\n${block}`)).toContain("did not count");
    expect(await pr.say("ann", `/release-note-edit\n${block}`)).toBe("👍");
    expect((await pr.handle.get()).body).toBe(`Why.\n${block}\nEnd.`);
    expect(await pr.labels()).toEqual(["kind/deprecation", "release-note-action-required"]);
  });
});
