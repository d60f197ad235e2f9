import { describe, expect, test } from "@jest/globals";
import { API_CHANGE, PROJECT, useBot } from "../support/bot.ts";

const bot = useBot();
const TWO_AREAS = { ...API_CHANGE, "docs/new.md": "new\n" };
const isApproved = async (pr) => (await pr.labels()).includes("approved");

test("each area needs one of its own approvers, and one comment shows who covered what", async () => {
  const pr = await bot.open(await bot.repo(), { files: TWO_AREAS });
  expect(await pr.status()).toMatch(/^\[APPROVALNOTIFIER\] This PR is \*\*NOT APPROVED\*\*/);
  expect(await pr.status()).toContain('META={"approvers":["root"]}');

  expect(await pr.say("ann", "/approve")).toBe("👍");
  expect(await pr.status()).toMatch(/~~\[api\/OWNERS\]\(\S+\)~~ \[`ann`\]/);
  expect(await pr.gate()).toContain("Not approved for `docs/OWNERS`. Ask `bob`");
  expect(await isApproved(pr)).toBe(false);

  await pr.say("bob", "Fine by me.\r\n/APPROVE.");
  expect(await pr.labels()).toEqual(["approved"]);
  expect(await pr.comments("status")).toEqual([expect.stringContaining("This PR is **APPROVED**")]);

  for (const cancel of ["/approve cancel", "/remove-approve"]) {
    await pr.say("bob", cancel);
    expect(await isApproved(pr)).toBe(false);
    await pr.say("bob", "/approve");
  }
  await pr.say("cy", "/lgtm");
  expect(await pr.gate()).toBe("open");
});

test("someone who cannot approve is told why, and who can", async () => {
  const files = { ...PROJECT, "api/OWNERS": "approvers: [ann, gone]\nemeritus_approvers: [cy]\n" };
  const pr = await bot.open(await bot.repo({ files }));
  expect(await pr.say("cy", "/approve")).toMatch(/does not let you approve.*`ann`/);
  expect(await pr.say("gone", "/approve")).toMatch(
    /OWNERS names you, but only organization members/,
  );
  expect(await isApproved(pr)).toBe(false);
  expect(await pr.gate()).toContain("Ask `ann` to");
});

test("an organization member with no access to the repository may approve, until they leave", async () => {
  const repo = await bot.repo({ files: { OWNERS: "approvers: [far]\n" } });
  const org = repo.fullName.split("/")[0];
  await bot.people.configureOrg(org, { members: { far: true } });
  const pr = await bot.open(repo);
  await pr.say("far", "/approve");
  expect(await isApproved(pr)).toBe(true);
  await bot.people.configureOrg(org, { members: { far: false } });
  await bot.settle();
  await pr.say("dev", "/refresh");
  expect(await isApproved(pr)).toBe(false);
});

test("an author who is an approver counts, until they cancel", async () => {
  const pr = await bot.open(await bot.repo(), { by: "ann" });
  expect(await pr.status()).toContain("Approved by `ann` (the author)");
  await pr.say("ann", "/approve cancel");
  expect(await isApproved(pr)).toBe(false);
});

test("aliases, filters, no_parent_owners and labels apply", async () => {
  const files = {
    OWNERS: "approvers: [root]\n",
    OWNERS_ALIASES: "\uFEFFaliases:\r\n  writers: ['@Bob']",
    "api/OWNERS":
      "options: { no_parent_owners: true }\nfilters:\n  '.*': { approvers: [ann], labels: [area/api] }\n  '\\.md$': { approvers: [writers] }\n",
  };
  const pr = await bot.open(await bot.repo({ files }), {
    files: { "api/a.md": "a", "api/a.go": "a" },
  });
  expect(await pr.say("root", "/approve")).toContain("did not count");
  await pr.say("bob", "/approve");
  expect(await pr.labels()).toEqual(["area/api"]);
  await pr.say("ann", "/approve");
  await pr.act("ann", (ann) => ann.removeLabel("area/api"));
  expect(await pr.labels()).toEqual(["approved"]);
});

test("a rename needs the owners of both paths", async () => {
  const pr = await bot.open(await bot.repo(), {
    files: { "docs/types.go": { from: "api/types.go" } },
  });
  await pr.say("bob", "/approve");
  expect(await pr.gate()).toContain("Not approved for `api/OWNERS`");
});

test("a pull request's own OWNERS grants nothing, and the base's tip does", async () => {
  const repo = await bot.repo();
  const pr = await bot.open(repo, { files: { ...API_CHANGE, "api/OWNERS": "approvers: [dev]\n" } });
  expect(await isApproved(pr)).toBe(false);
  await repo.commit({ OWNERS: "approvers: [dev]\n" });
  await bot.eventually(async () => expect(await isApproved(pr)).toBe(true));
});

test("without OWNERS, people with write access approve", async () => {
  const repo = await bot.repo({ files: { "main.go": "" }, collaborators: { helper: "triage" } });
  const pr = await bot.open(repo, { by: "guest" });
  expect(await pr.say("helper", "/approve")).toContain("only people with write access");
  await pr.say("cy", "/approve");
  expect(await isApproved(pr)).toBe(true);
});

describe("after a push", () => {
  test.each([
    ["areas", true, false],
    ["always", true, true],
    ["never", false, false],
  ])("survivesPush: %s", async (mode, inSameArea, inNewArea) => {
    const pr = await bot.open(await bot.repo({ config: `approve: { survivesPush: ${mode} }` }));
    await pr.say("root", "/approve");
    await pr.push({ "api/more.go": "more" });
    expect(await isApproved(pr)).toBe(inSameArea);
    await pr.push({ "docs/more.md": "more" });
    expect(await isApproved(pr)).toBe(inNewArea);
  });

  test("a new base clears approval and lgtm, also when it is changed back", async () => {
    const repo = await bot.repo();
    await repo.setBranch("release", await repo.tip());
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    await pr.act("dev", (dev) => dev.retarget("release").then(() => dev.retarget("main")));
    expect(await pr.labels()).toEqual([]);
    bot.advance(1000);
    await pr.approveAndLgtm();
    expect(await pr.gate()).toBe("open");
  });
});

describe("reviews", () => {
  test("count as far as the reviewer may, and are withdrawn by dismissal or a request for changes", async () => {
    const pr = await bot.open(await bot.repo());
    await pr.act("guest", (guest) => guest.review("APPROVE"));
    expect(await pr.labels()).toEqual([]);
    await pr.act("cy", (cy) => cy.review("APPROVE"));
    expect(await pr.labels()).toEqual(["lgtm"]);
    const review = await pr.act("ann", (ann) => ann.review("APPROVE"));
    await pr.act("ann", (ann) => ann.review("COMMENT"));
    expect(await pr.labels()).toEqual(["approved", "lgtm"]);
    await pr.act("root", (root) => root.dismiss(review));
    expect(await pr.labels()).toEqual(["lgtm"]);
    await pr.act("ann", (ann) => ann.review("APPROVE"));
    await pr.act("ann", (ann) => ann.review("REQUEST_CHANGES"));
    expect(await pr.labels()).toEqual([]);
    expect(await pr.replies()).toEqual([]);
  });

  test("commands in a review's body and in an inline comment count", async () => {
    const pr = await bot.open(await bot.repo());
    await pr.act("ann", (ann) => ann.review("APPROVE", "/approve cancel"));
    await pr.act("ann", (ann) => ann.commentInline("api/new.go", "/hold"));
    expect(await pr.labels()).toEqual(["do-not-merge/hold", "lgtm"]);
  });
});

test("an edit forges nothing, and deleting a cancel revives nothing", async () => {
  const pr = await bot.open(await bot.repo());
  const remark = await pr.act("ann", (ann) => ann.comment("Hm."));
  await pr.act("dev", (dev) => dev.editComment(remark, "/approve"));
  await pr.say("dev", "/refresh");
  expect(await isApproved(pr)).toBe(false);

  await pr.say("ann", "/approve");
  const cancel = await pr.act("ann", (ann) => ann.comment("/approve cancel"));
  await pr.act("dev", (dev) => dev.deleteComment(cancel));
  expect(await isApproved(pr)).toBe(false);
});

test("labels added by hand grant nothing, and those removed by hand come back", async () => {
  const pr = await bot.open(await bot.repo());
  await pr.act("root", (root) => root.addLabels("approved", "lgtm", "ok-to-test"));
  expect(await pr.labels()).toEqual([]);
  expect((await pr.replies()).join()).toMatch(/added by hand grants nothing\. Comment `\/approve`/);
  await pr.say("ann", "/approve");
  await pr.act("root", (root) => root.removeLabel("approved"));
  expect(await isApproved(pr)).toBe(true);
});

test("issueRequired asks for an issue or for /approve no-issue", async () => {
  const pr = await bot.open(await bot.repo({ config: "approve: { issueRequired: true }" }));
  await pr.say("ann", "/approve");
  expect(await pr.gate()).toContain("names no issue");
  await pr.say("ann", "/approve no-issue");
  expect(await isApproved(pr)).toBe(true);
});

describe("large pull requests", () => {
  const many = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`api/gen/${n}.go`, "x"]));

  test("a file past the first 300 still needs its approver", async () => {
    const pr = await bot.open(await bot.repo(), { files: { ...many(400), "docs/last.md": "x" } });
    await pr.say("ann", "/approve");
    expect(await pr.gate()).toContain("Not approved for `docs/OWNERS`");
    await pr.say("bob", "/approve");
    expect(await isApproved(pr)).toBe(true);
  });

  test("one that cannot be listed whole is never approved", async () => {
    const pr = await bot.open(await bot.repo(), { by: "root", files: many(3001) });
    expect(await pr.say("ann", "/approve")).toContain("does not list all the files");
    expect(await pr.gate()).toContain("3,001 files");
    expect(await isApproved(pr)).toBe(false);
  });
});

test("an OWNERS file that is a link grants nothing, not even to people with write access", async () => {
  const files = { OWNERS: { symlink: "meta/people" }, "meta/people": "approvers: [root]\n" };
  const pr = await bot.open(await bot.repo({ files }));
  expect(await pr.gate()).toContain("No OWNERS file names an approver");
});
