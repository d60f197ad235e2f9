import { expect, test } from "@jest/globals";
import { Harness } from "./harness.ts";

const harness = new Harness();
const LINES = Array.from({ length: 20 }, (_, line) => `line ${line}\n`).join("");

test("a diff has renames, modes, changes of type and odd names", async () => {
  const { repo } = await harness.project({
    files: { gone: "g\n", link: "l\n", old: LINES, script: "s\n" },
  });
  const odd = 'z "é"\t.md';
  const files = {
    gone: null,
    link: { symlink: "old" },
    new: { from: "old" },
    script: { mode: "100755" },
    [odd]: "diff --git a b\n",
  };
  await repo.openPull({ files });
  expect(await repo.list("/pulls/1/files")).toMatchObject([
    { filename: "gone", status: "removed", patch: "@@ -1 +0,0 @@\n-g" },
    { filename: "link", status: "changed", additions: 1, deletions: 1 },
    { filename: "new", status: "renamed", previous_filename: "old" },
    { filename: "script", status: "modified", sha: null },
    { filename: odd, status: "added", patch: "@@ -0,0 +1 @@\n+diff --git a b" },
  ]);
});

test("a base push tells no pull request, and only a forced push shows in the timeline", async () => {
  const { repo, readPull, events } = await harness.project();
  const pull = await repo.openPull({ files: { a: "a" } });
  await pull.push({ a: "b" });
  await events();
  const [old, tip] = [await repo.tip(), await repo.commit({ b: "b" })];
  expect(await events()).toEqual(["push"]);
  expect(await readPull("baseRefOid baseRef { target { oid } }")).toEqual({
    baseRefOid: old,
    baseRef: { target: { oid: tip } },
  });
  const oid = await pull.rebase();
  expect(await events()).toEqual(["pull_request.synchronize", "push"]);
  const { timelineItems } = await readPull(
    "timelineItems(last: 9, itemTypes: HEAD_REF_FORCE_PUSHED_EVENT) { nodes { ... on HeadRefForcePushedEvent { afterCommit { oid } } } }",
  );
  expect(timelineItems.nodes).toEqual([{ afterCommit: { oid } }]);
});

test("a pending review is private, and a dismissed one keeps its old state in the timeline", async () => {
  const { repo, readPull } = await harness.project();
  const pull = await repo.openPull({ files: { a: "a" } });
  await expect(pull.review("APPROVE")).rejects.toMatchObject({ status: 422 });
  await repo.as("eve").rest("POST /pulls/1/reviews", { body: "Draft" });
  await pull.dismiss(await pull.as("bob").review("APPROVE"));
  expect(
    await readPull(
      "reviews(last: 9) { nodes { state } } timelineItems(last: 1) { nodes { ... on ReviewDismissedEvent { previousReviewState } } }",
    ),
  ).toEqual({
    reviews: { nodes: [{ state: "DISMISSED" }] },
    timelineItems: { nodes: [{ previousReviewState: "APPROVED" }] },
  });
});

test("ineligible assignees are dropped, while one ineligible reviewer fails the call", async () => {
  const { repo, app, graphql } = await harness.project({ members: ["alice", "bob", "carol"] });
  const pull = await repo.openPull({ files: { a: "a" } });
  await pull.as("eve").comment("I can help");
  await repo.as("mallory").labels();
  const logins = (users) => users.map(({ login }) => login);
  const { assignees } = (
    await app("POST /issues/1/assignees", { assignees: ["eve", "mallory", "bob"] })
  ).body;
  expect(logins(assignees)).toEqual(["eve", "bob"]);
  for (const bad of ["eve", "alice", "nobody"]) {
    expect(
      (await app("POST /pulls/1/requested_reviewers", { reviewers: ["bob", bad] })).status,
    ).toBe(422);
  }
  await app("POST /pulls/1/requested_reviewers", { reviewers: ["carol"] });
  const input = { pullRequestId: (await pull.get()).node_id, userIds: [assignees[1].node_id] };
  for (const [union, expected] of [
    [true, ["carol", "bob"]],
    [false, ["bob"]],
  ]) {
    await graphql(
      "mutation($input: RequestReviewsInput!) { requestReviews(input: $input) { clientMutationId } }",
      { input: { ...input, union } },
    );
    expect(logins((await pull.get()).requested_reviewers)).toEqual(expected);
  }
});

test("issues are listed by label and by their last update", async () => {
  const { repo, query } = await harness.project();
  const first = await repo.openIssue({ title: "First", labels: ["bug"] });
  await repo.openIssue({ title: "Second", labels: ["bug"] });
  await repo.as("eve").openIssue({ title: "An outsider's labels are dropped", labels: ["bug"] });
  await harness.people.advanceClock(60_000);
  await first.comment("Still broken");
  const { data } = await query(
    'issues(first: 9, filterBy: { labels: ["bug"] }, orderBy: { field: UPDATED_AT, direction: ASC }) { nodes { title } }',
  );
  expect(data.repository.issues.nodes).toEqual([{ title: "Second" }, { title: "First" }]);
});

test.each([
  ["merge", 3],
  ["squash", 1],
  ["rebase", 2],
])("a %s keeps both sides' edits to one file, and adds %i commits", async (method, added) => {
  const { repo, app, readPull } = await harness.project({ files: { text: LINES } });
  const pull = await repo.openPull({ files: { text: `top\n${LINES}` } });
  await pull.push({ more: "m" });
  const tip = await repo.commit({ text: `${LINES}bottom\n` });
  const oid = await pull.merge(method);
  expect(await repo.read("text")).toBe(`top\n${LINES}bottom\n`);
  expect((await app(`GET /compare/${tip}...main`)).body).toMatchObject({
    status: "ahead",
    ahead_by: added,
  });
  expect(await readPull("state mergeCommit { oid } mergedBy { login }")).toEqual({
    state: "MERGED",
    mergeCommit: { oid },
    mergedBy: { login: "alice" },
  });
});

test("a merge is refused for a moved head, a missing or forged check, and an old base", async () => {
  const integrationId = Number(harness.sandbox.settings.APP_ID);
  const { repo, app, as } = await harness.project({
    rules: [
      { requiredChecks: [{ context: "gate", integrationId }], strict: true, bypass: ["alice"] },
    ],
  });
  const pull = await repo.openPull({ files: { a: "a" } });
  const merge = async (sha) => (await app("PUT /pulls/1/merge", { sha })).body;
  const pass = async (who) =>
    who("POST /check-runs", { name: "gate", head_sha: await pull.head(), conclusion: "success" });
  expect((await merge(await repo.tip())).status).toBe("409");
  await pass(as("app-renovate"));
  expect(await merge()).toMatchObject({
    status: "405",
    message: 'Required status check "gate" is expected.',
  });
  await pass(app);
  await repo.commit({ b: "b" });
  expect((await merge()).message).toContain("not up to date");
  await pull.rebase();
  await pass(app);
  expect((await merge(await pull.head())).merged).toBe(true);
});

test("a batch lands by fast-forward where the rules allow it, and its pull requests show as merged", async () => {
  const { repo, app } = await harness.project({ rules: [{ requirePullRequest: true }] });
  const pulls = [
    await repo.openPull({ files: { a: "1" } }),
    await repo.as("eve").openPull({ files: { b: "2" } }),
    await repo.openPull({ files: { a: "3" } }),
  ];
  const start = await repo.tip();
  await repo.setBranch("batch", start);
  const statuses = [];
  for (const pull of [...pulls, pulls[0]])
    statuses.push((await app("POST /merges", { base: "batch", head: await pull.head() })).status);
  expect(statuses).toEqual([201, 201, 409, 204]);
  const move = (sha) => app("PATCH /git/refs/heads/main", { sha, force: false });
  expect((await move(await repo.tip("batch"))).body.message).toContain("through a pull request");
  await repo.configure({ rules: [{ requirePullRequest: true, bypass: ["bowsprit[bot]"] }] });
  expect((await move(await repo.tip("batch"))).status).toBe(200);
  expect(await Promise.all(pulls.map(async (pull) => (await pull.get()).merged))).toEqual([
    true,
    true,
    false,
  ]);
  expect((await move(start)).body.message).toBe("Update is not a fast forward");
});
