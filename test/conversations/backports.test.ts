import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect, test } from "@jest/globals";
import { BOT, Thread, useBot } from "../support/bot.ts";
import { unheard } from "../support/unheard.ts";

const bot = useBot();

const lines = (changes = {}) =>
  Array.from({ length: 30 }, (_, line) => `${changes[line] ?? `line ${line}`}\n`).join("");

/** `main` has moved on since the release branches left it. */
async function project({ branches = ["release-1"], ...options } = {}) {
  const repo = await bot.repo({
    files: { OWNERS: "approvers: [root]\n", "a.txt": lines() },
    ...options,
  });
  await unheard(bot, async () => {
    const tip = await repo.tip();
    for (const branch of branches) await repo.setBranch(branch, tip);
    await repo.commit({ "main-only.txt": "new\n" });
  });
  return repo;
}

const backports = async (repo) =>
  (await repo.list("/pulls?state=all&direction=asc")).filter(({ user }) => user.login === BOT);

async function contentOf(repo, { number }) {
  const [files, commits] = await Promise.all(
    ["files", "commits"].map((part) => repo.list(`/pulls/${number}/${part}`)),
  );
  return {
    paths: files.map(({ filename }) => filename),
    subjects: commits.map(({ commit }) => commit.message.split("\n")[0]),
    commits: commits.map(({ commit }) => commit),
  };
}

/** The base moves on after the branch is made. The App hears only of the opening. */
async function twoCommits(repo) {
  const author = repo.as("dev");
  await unheard(bot, async () => {
    await author.commit({ "a.txt": lines({ 3: "fix" }) }, { branch: "fix", message: "One" });
    const message = "Two\n\nSigned-off-by: Dev <dev@example.com>";
    await author.commit({ "b.txt": "b\n" }, { branch: "fix", message });
    await repo.commit({ "meanwhile.txt": "x\n" });
  });
  return bot.open(repo, { title: "Fix it", branch: "fix", files: null, fork: false });
}

async function merged(repo) {
  const pr = await bot.open(repo, { files: { "a.txt": lines({ 3: "fix" }) } });
  await unheard(bot, () => pr.handle.as("root").merge("squash"));
  return pr;
}

async function mergeCommit(repo, pr, onto = "main") {
  const scratch = `scratch-${pr.number}`;
  await repo.setBranch(scratch, await repo.tip(onto));
  return (await repo.rest("POST /merges", { base: scratch, head: await pr.handle.head() })).sha;
}

const MERGES = {
  "a merge commit": [(_repo, pr) => pr.handle.as("root").merge("merge"), ["One", "Two"]],
  "a squash": [(_repo, pr) => pr.handle.as("root").merge("squash"), ["Fix it (#1)"]],
  "a rebase": [(_repo, pr) => pr.handle.as("root").merge("rebase"), ["One", "Two"]],
  "a fast-forward to a prepared batch": [
    async (repo, pr) => {
      await mergeCommit(repo, pr);
      await repo.setBranch(
        "main",
        await repo.commit({ "later.txt": "x" }, { branch: "scratch-1" }),
      );
    },
    ["One", "Two"],
  ],
  "a fast-forward to the head": [
    async (repo, pr) => repo.setBranch("main", await pr.handle.rebase()),
    ["One", "Two"],
  ],
};

test.each(Object.keys(MERGES))("backports just the PR's own change after %s", async (how) => {
  const [merge, subjects] = MERGES[how];
  const repo = await project();
  const pr = await twoCommits(repo);
  await merge(repo, pr);
  await bot.settle();
  expect(await pr.say("ann", "/cherry-pick release-1")).toBe(
    "👍\n@ann: The backport to `release-1` is #2.",
  );
  expect(await contentOf(repo, { number: 2 })).toMatchObject({
    paths: ["a.txt", "b.txt"],
    subjects,
  });
  expect(await repo.read("a.txt", "cherry-pick-1-to-release-1")).toBe(lines({ 3: "fix" }));
});

test("leaves out merges of the base, and keeps what was changed inside one", async () => {
  const repo = await project();
  const pr = await twoCommits(repo);
  await repo.rest("POST /merges", { base: "fix", head: "main" });
  await pr.push({ "b.txt": "resolved\n" }, { amend: true });
  await unheard(bot, () => pr.handle.as("root").merge());
  await pr.say("ann", "/cherrypick release-1");
  const { paths, commits } = await contentOf(repo, { number: 2 });
  expect(paths).toEqual(["a.txt", "b.txt"]);
  expect(await repo.read("b.txt", "cherry-pick-1-to-release-1")).toBe("resolved\n");
  expect(commits).toHaveLength(1);
  expect(commits[0].author.email).toMatch(/dev@/);
  expect(commits[0].message).toMatch(
    /Signed-off-by: Dev <dev@example.com>\n\(cherry picked from commit \w{40}\)/,
  );
});

test("of a rebased stack, picks only the commits that the PR itself brought", async () => {
  const repo = await project();
  await unheard(bot, async () => {
    await repo.commit({ "lower.txt": "x" }, { branch: "lower", message: "Lower" });
    await repo.commit({ "upper.txt": "x" }, { branch: "upper", from: "lower", message: "Upper" });
    await repo.commit({ "meanwhile.txt": "x" });
    await (await repo.openPull({ branch: "lower", fork: false })).merge("rebase");
  });
  const upper = await bot.open(repo, { branch: "upper", files: null, fork: false });
  await unheard(bot, () => upper.handle.merge("rebase"));
  await upper.say("ann", "/cherry-pick release-1");
  expect((await contentOf(repo, { number: 3 })).paths).toEqual(["upper.txt"]);
});

test("asked before the merge, opens a trusted PR for each branch that was not cancelled", async () => {
  const repo = await project({
    branches: ["release-1", "--upload-pack=x", "release-3"],
    private: true,
  });
  const body = "Words\r\n```release-note\r\nFaster.\r\n```\r\n";
  const pr = await bot.open(repo, { title: "Speed up", body });
  await pr.act("root", (root) => root.addLabels("kind/bug", "priority/high"));
  expect(await pr.say("ann", "/cherry-pick release-1, --upload-pack=x and `release-3`")).toBe("👍");
  expect(await pr.say("bob", "/cherry-pick cancel release-3")).toBe("👍");
  expect(await pr.status()).toContain("backported to `release-1` and `--upload-pack=x`.");
  expect(await backports(repo)).toEqual([]);

  await pr.act("root", (root) => root.merge());
  const opened = await backports(repo);
  expect(opened.map(({ base }) => base.ref).sort()).toEqual(["--upload-pack=x", "release-1"]);
  const first = opened.find(({ base }) => base.ref === "release-1");
  expect(first).toMatchObject({
    title: "[release-1] Speed up",
    body: "This is an automated cherry-pick of #1\n\n ```release-note\n Faster.\n ```",
    head: { ref: "cherry-pick-1-to-release-1" },
    assignees: [{ login: "ann" }],
  });
  const labels = await new Thread(bot, repo.pull(first.number)).labels();
  expect(labels.filter((name) => /^(kind|priority)\/|ok-to-test/.test(name))).toEqual(["kind/bug"]);
  expect(await pr.say("ann", "/cherry-pick release-1 cancel")).toMatch(/too late for `release-1`/);
});

test("refuses outsiders, unknown branches and a PR that was closed unmerged", async () => {
  const repo = await project();
  const pr = await bot.open(repo, { by: "eve" });
  expect(await pr.say("eve", "/cherry-pick release-1")).toMatch(/did not count. Only organization/);
  expect(await pr.say("ann", "/cherry-pick release-9")).toMatch(/There is no branch `release-9`/);
  expect(await pr.say("ann", "/cherry-pick main")).toMatch(/`main` is this PR's own base/);
  expect(await pr.say("ann", "/cherry-pick release-1 relase-2")).toMatch(
    /^👍.*only `release-1` counted/s,
  );
  expect(await pr.say("eve", "/cherry-pick cancel")).toMatch(/did not count/);
  await pr.act("eve", (eve) => eve.close());
  expect(await pr.comments("backports")).toEqual([
    "This PR was closed without being merged, so it is not backported to `release-1`.",
  ]);
  expect(await pr.say("ann", "/cherry-pick release-1")).toMatch(/closed without being merged/);
  expect(await pr.say("ann", "/reopen\n/cherry-pick release-1")).toBe("👍");
  expect(await backports(repo)).toEqual([]);
});

test("names conflicting files, says when the change is there already, and leaves no folder", async () => {
  const folders = () =>
    readdirSync(tmpdir()).filter((name) => name.startsWith("bowsprit-backport-"));
  const before = folders();
  const repo = await project({ branches: ["old", "fixed"] });
  await repo.commit({ "a.txt": lines({ 3: "other" }) }, { branch: "old" });
  await repo.commit({ "a.txt": lines({ 3: "fix" }) }, { branch: "fixed" });
  const answer = await (await merged(repo)).say("ann", "/cherry-pick old fixed");
  expect(answer).toMatch(/conflicts with `old`.*\n\n- `a.txt`/);
  expect(answer).toContain("`fixed` already has this change");
  expect(await repo.tip("cherry-pick-1-to-old")).toBeUndefined();
  await bot.eventually(() => expect(before).toEqual(expect.arrayContaining(folders())));
});

test("reuses its open PR, replaces its own branch, and never one that someone pushed to", async () => {
  const repo = await project();
  const pr = await merged(repo);
  await pr.say("ann", "/cherry-pick release-1");
  expect(await pr.say("bob", "/cherry-pick release-1")).toContain("is #2.");
  await repo.pull(2).close();
  await repo.commit({ "c.txt": "c" }, { branch: "release-1" });
  expect(await pr.say("ann", "/cherry-pick release-1")).toContain("is #3.");

  const theirs = await repo.commit({ "d.txt": "d" }, { branch: "cherry-pick-1-to-release-1" });
  await repo.pull(3).close();
  expect(await pr.say("ann", "/cherry-pick release-1")).toContain("commits that I did not push");
  expect(await repo.tip("cherry-pick-1-to-release-1")).toBe(theirs);
});

test("opens one PR when GitHub's answer to opening it is lost", async () => {
  bot.expectsTrouble = true;
  const repo = await project();
  const pr = await merged(repo);
  const { installationId } = await bot.runtime.app.findRepo({
    owner: repo.fullName.split("/")[0],
    name: repo.fullName.split("/")[1],
  });
  const github = bot.runtime.app.installation(installationId);
  github.rest = async (route, parameters) => {
    const { data } = await github.restAnswer(route, parameters);
    if (route === "POST /repos/{owner}/{repo}/pulls") throw new Error("Bad Gateway");
    return data;
  };
  await pr.say("ann", "/cherry-pick release-1");
  await bot.eventually(async () =>
    expect(await pr.replies()).toEqual(["@ann: The backport to `release-1` is #2."]),
  );
  expect(await backports(repo)).toMatchObject([{ assignees: [{ login: "ann" }] }]);
  expect(bot.trouble.join()).toContain("Bad Gateway");
});

test("in shadow mode nothing is pushed, then or later", async () => {
  const repo = await project({ config: "shadow: true" });
  const pr = await merged(repo);
  expect(await pr.say("ann", "/cherry-pick release-1")).toBe("");
  await repo.commit({ ".github/bowsprit.yml": "shadow: false" });
  await pr.poke();
  expect(await repo.tip("cherry-pick-1-to-release-1")).toBeUndefined();
  expect(await pr.say("ann", "/cherry-pick release-1")).toContain("is #2.");
});
