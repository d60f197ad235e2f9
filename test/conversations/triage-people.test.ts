import { describe, expect, test } from "@jest/globals";
import { PROJECT, useBot } from "../support/bot.ts";

const bot = useBot();

const logins = (accounts) => accounts.map(({ login }) => login).sort();
const assignees = async (thread) => logins((await thread.handle.get()).assignees);
const requested = async (pr) => logins((await pr.handle.get()).requested_reviewers);
const owned = (OWNERS, options) =>
  bot.repo({ files: { ...PROJECT, "api/OWNERS": OWNERS }, ...options });

describe("/assign and /cc", () => {
  test("anyone assigns themselves, and only the author and members anyone else", async () => {
    const issue = await bot.openIssue(await bot.repo(), { by: "guest" });
    expect(await issue.say("stranger", "/assign")).toBe("👍");
    expect(await issue.say("stranger", "/assign @ann")).toContain("can name other people");
    expect(await issue.say("guest", "/assign @Ann, @bob for root")).toBe("👍");
    expect(await assignees(issue)).toEqual(["ann", "bob", "stranger"]);
    expect(await issue.say("stranger", "/unassign ann")).toContain("can name other people");
    expect(await issue.say("cy", "/unassign ann stranger")).toBe("👍");
    expect(await assignees(issue)).toEqual(["bob"]);
    expect(await issue.say("cy", "/cc @ann")).toBe("");
  });

  test("people whom GitHub lacks or drops are reported, and the others are assigned", async () => {
    const repo = await bot.repo();
    await bot.openIssue(repo, { by: "elsewhere" });
    const issue = await bot.openIssue(repo);
    expect(await issue.say("ann", "/assign @bob @nobody-at-all")).toContain(
      "no user `nobody-at-all`",
    );
    await issue.say("ann", "/assign @elsewhere @cy");
    await bot.eventually(async () =>
      expect((await issue.replies()).at(-1)).toMatch(
        /^@ann: `\/assign @elsewhere @cy` .* left out `elsewhere`\./,
      ),
    );
    expect(await assignees(issue)).toEqual(["bob", "cy"]);
    expect(await issue.say("ann", "/assign a b c d e f g h i j k")).toContain("10 names at most");
  });

  test("/cc adds collaborators and teams, reports the rest, and /uncc withdraws in order", async () => {
    const repo = await bot.repo({
      name: "cc/widgets",
      config: "reviewers: false",
      teams: { core: ["bob"] },
    });
    const pr = await bot.open(repo);
    const teams = async () => (await pr.handle.get()).requested_teams.map(({ slug }) => slug);
    expect(await pr.say("stranger", "/cc @ann")).toContain("can name other people");
    expect(await pr.say("stranger", "/cc")).toContain("so not `stranger`");
    expect(await pr.say("ann", "/cc")).toBe("👍");
    expect(await pr.say("dev", "/cc @bob @dev @stranger @cc/core @other/core")).toMatch(
      /👍[^]*author cannot review[^]*`stranger` or `other\/core`/,
    );
    expect([await requested(pr), await teams()]).toEqual([["ann", "bob"], ["core"]]);
    expect(await pr.say("stranger", "/uncc @bob")).toContain("can name other people");
    expect(await pr.say("ann", "/cc @cy\n/uncc @cy @ann @cc/core\n/cc @root")).toBe("👍");
    expect([await requested(pr), await teams()]).toEqual([["bob", "root"], []]);
  });

  test("a collaborator's /assign costs one read and one write", async () => {
    const pr = await bot.open(await bot.repo());
    expect(await bot.requestsDuring(() => pr.say("bob", "/assign"), pr.handle.repo)).toHaveLength(
      2,
    );
  });
});

describe("reviewers", () => {
  test("are asked once, when the PR is ready, and never the author or someone who has left", async () => {
    const repo = await owned("approvers: [root]\nreviewers: [dev, gone, ann, bob]");
    const pr = await bot.open(repo, { draft: true, title: "WIP" });
    await pr.act("dev", (dev) => dev.setDraft(false));
    expect(await requested(pr)).toEqual([]);
    await pr.act("dev", (dev) => dev.edit({ title: "Done" }));
    expect(await requested(pr)).toEqual(["ann", "bob"]);
    await pr.say("ann", "/uncc");
    await pr.push({ "docs/more.md": "More\n" });
    expect(await requested(pr)).toEqual(["bob"]);
    expect(await pr.say("stranger", "/auto-cc")).toContain("can ask for reviewers");
    expect(await pr.say("dev", "/auto-cc")).toBe("👍");
    expect(await requested(pr)).toEqual(["ann", "bob", "root"]);
    expect(await pr.say("dev", "/auto-cc")).toContain("no other collaborator");
  });

  test("with fewer open reviews come first, and a review or a close frees them", async () => {
    const repo = await owned("reviewers: [ann, bob, cy]", { config: "reviewers: { count: 1 }" });
    const pulls = [await bot.open(repo), await bot.open(repo), await bot.open(repo)];
    const picks = (await Promise.all(pulls.map(requested))).flat();
    expect(picks.toSorted()).toEqual(["ann", "bob", "cy"]);
    await pulls[1].act(picks[1], (reviewer) => reviewer.review("COMMENT"));
    expect(await requested(await bot.open(repo))).toEqual([picks[1]]);
    await pulls[2].act("dev", (dev) => dev.close());
    expect(await requested(await bot.open(repo))).toEqual([picks[2]]);
  });

  test("cover each area, add the required ones, and give way to a /cc in the description", async () => {
    const files = {
      OWNERS: "approvers: [root]\nrequired_reviewers: [cy]",
      "api/OWNERS": "reviewers: [ann]",
      "docs/OWNERS": "reviewers: [bob]",
    };
    const repo = await bot.repo({
      files,
      config: "reviewers: { count: 1, ignoreAuthors: [Root] }",
    });
    const change = { files: { "api/a": "a", "docs/b": "b" } };
    expect(await requested(await bot.open(repo, change))).toEqual(["ann", "bob", "cy"]);
    expect(await requested(await bot.open(repo, { ...change, body: "/cc @root" }))).toEqual([
      "cy",
      "root",
    ]);
    expect(await requested(await bot.open(repo, { ...change, by: "root" }))).toEqual([]);
  });

  test("wait for shadow mode to end and for a broken OWNERS file to be repaired", async () => {
    const repo = await owned("reviewers: [ann", { config: "shadow: true" });
    const pr = await bot.open(repo);
    await repo.commit({ ".github/bowsprit.yml": "shadow: false" });
    await pr.say("dev", "Ready now.");
    expect(await requested(pr)).toEqual([]);
    await repo.commit({ "api/OWNERS": "reviewers: [ann, bob]" });
    await pr.poke();
    expect(await requested(pr)).toEqual(["ann", "bob"]);
  });

  test("who are busy are passed over by config", async () => {
    const repo = await owned("reviewers: [ann, bob]", {
      config: "reviewers: { skipBusy: true, useApprovers: false }",
    });
    await repo
      .as("ann")
      .http.graphql(
        "mutation { changeUserStatus(input: { limitedAvailability: true }) { clientMutationId } }",
      );
    expect(await requested(await bot.open(repo))).toEqual(["bob"]);
  });

  test("add no request to an opening, with the size label, even when nobody's access is cached", async () => {
    const counts = [];
    for (const config of ["reviewers: false\nsize: false", "reviewers: true"]) {
      const repo = await owned("approvers: [ann]\nreviewers: [bob, cy]", { config });
      await bot.open(repo, { by: "root" });
      await repo.configure({ collaborators: { newcomer: "read" } });
      // An earlier test's push to its base branch is followed up a second later.
      const count = async () => (await bot.people.requests(repo.fullName)).length;
      const before = await count();
      await bot.open(repo, { by: "root" });
      counts.push((await count()) - before);
    }
    expect(counts).toEqual([4, 4]);
  });
});

describe("state", () => {
  test("the author and members close and reopen, and a stranger cannot even what is stale", async () => {
    const repo = await bot.repo();
    const [issue, pr] = [
      await bot.openIssue(repo, { by: "guest" }),
      await bot.open(repo, { by: "guest" }),
    ];
    for (const thread of [issue, pr]) {
      await thread.say("ann", "/lifecycle rotten");
      expect(await thread.say("stranger", "/close")).toContain("can close it");
      expect(await thread.say("guest", "/close")).toBe("👍");
      expect(await thread.say("stranger", "/reopen")).toContain("can reopen it");
      expect((await thread.handle.get()).state).toBe("closed");
      expect(await thread.say("ann", "/reopen")).toBe("👍");
      expect((await thread.handle.get()).state).toBe("open");
    }
    await issue.say("ann", "/close not-planned");
    expect(await issue.handle.get()).toMatchObject({
      state: "closed",
      state_reason: "not_planned",
    });
    await pr.act("root", (root) => root.merge());
    expect(await pr.say("ann", "/reopen")).toContain("is merged");
  });

  test("a write that GitHub refuses is told to whoever asked, once", async () => {
    bot.expectsTrouble = true;
    const repo = await bot.repo();
    const pr = await bot.open(repo, { branch: "gone" });
    await pr.say("dev", "/close");
    await repo.rest("DELETE /git/refs/heads/gone");
    await pr.say("ann", "/reopen");
    const told = [expect.stringMatching(/^@ann: `\/reopen` did not go through\. GitHub said: `/)];
    await bot.eventually(async () => expect(await pr.replies()).toEqual(told));
    await pr.poke();
    expect(await pr.replies()).toEqual(told);
  });

  test("/retitle takes the rest of the line, but nothing that would close an issue", async () => {
    const repo = await bot.repo();
    const [issue, pr] = [await bot.openIssue(repo), await bot.open(repo)];
    for (const thread of [issue, pr]) {
      expect(await thread.say("stranger", "/retitle Mine")).toContain("can change the title");
      expect(await thread.say("ann", '/retitle WIP: fix "größe", again')).toBe("👍");
      expect((await thread.handle.get()).title).toBe('WIP: fix "größe", again');
    }
    expect(await pr.gate()).toContain("work in progress");
    expect(await pr.say("ann", "/retitle Fixes #1")).toContain("would close an issue");
    expect(await pr.say("ann", "/retitle")).toContain("on the same line");
    expect(await pr.say("ann", `/retitle ${"x".repeat(257)}`)).toContain("256 characters");
    await issue.say("ann", "/close");
    expect(await issue.say("ann", "/retitle Late")).toContain("`retitle.allowClosed`");
    expect(await issue.say("ann", "/reopen\n/retitle Back")).toBe("👍");
    expect(await issue.handle.get()).toMatchObject({ state: "open", title: "Back" });
  });

  test.each([
    ["milestone: true", "stranger", "triage access"],
    ["milestone: { teams: [Release] }", "bob", "members of `release`"],
  ])("/milestone with %s", async (config, refused, reason) => {
    const repo = await bot.repo({ config, teams: { release: ["ann"] } });
    for (const title of ["v1.2", "Next up"]) await repo.rest("POST /milestones", { title });
    for (const thread of [await bot.openIssue(repo), await bot.open(repo)]) {
      expect(await thread.say(refused, "/milestone v1.2")).toContain(reason);
      expect(await thread.say("ann", "/milestone v1")).toContain("`v1.2` or `Next up`");
      expect(await thread.say("ann", "/milestone next up.")).toBe("👍");
      expect((await thread.handle.get()).milestone.title).toBe("Next up");
      await thread.say("ann", "/milestone clear");
      expect((await thread.handle.get()).milestone).toBeNull();
    }
  });
});
