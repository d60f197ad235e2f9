import { expect, test } from "@jest/globals";
import { CI, Harness } from "./harness.ts";

const NOW = "2030-05-06T07:08:09Z";

const harness = new Harness({
  now: () => Date.parse(NOW) + 999,
  extend: (app, world) =>
    app.get("/:owner/:name/pull/:number", (context) => context.text(world.app.slug)),
});

/** Runs one mutation, which must succeed, and gives its payload. */
async function mutate({ graphql }, name, input, fields = "clientMutationId") {
  const type = `${name[0].toUpperCase()}${name.slice(1)}Input!`;
  const { data, errors } = await graphql(
    `mutation($input: ${type}) { ${name}(input: $input) { ${fields} } }`,
    { input },
  );
  expect(errors).toBeUndefined();
  return data[name];
}

test("timestamps follow the injected clock, and a page can be mounted at a pull request's address", async () => {
  const { repo, readPull } = await harness.project();
  await repo.openPull({ files: { a: "a" } });
  const { createdAt, url } = await readPull("createdAt url");
  expect(createdAt).toBe(NOW);
  expect(await (await fetch(url)).text()).toBe("bowsprit");
});

test("a pull request shows its branch's rules, its commit's tree and its checks", async () => {
  const { repo, readPull } = await harness.project({
    files: { ".github/workflows/ci.yml": CI },
    rules: [
      { requiredChecks: [{ context: "gate", integrationId: 5 }] },
      { kind: "classic", requiredChecks: ["lint"] },
    ],
  });
  const pull = await repo.openPull({ files: { link: { symlink: "README.md" } } });
  await repo.setStatus(await pull.head(), "Tide", "pending");
  const { baseRef, commits } = await readPull(`
    baseRef { refUpdateRule { requiredStatusCheckContexts } rules(first: 9) { nodes { parameters {
      ... on RequiredStatusChecksParameters { requiredStatusChecks { context integrationId } } } } } }
    commits(last: 1) { nodes { commit { author { user { login } } parents(first: 2) { nodes { oid } } tree { entries { name mode type } }
      associatedPullRequests(first: 9) { nodes { number } } status { context(name: "tide") { state } }
      checkSuites(first: 9) { nodes { status app { slug } workflowRun { event runAttempt file { path } workflow { name } } } } } } }`);
  expect(baseRef.refUpdateRule.requiredStatusCheckContexts).toEqual(["lint"]);
  expect(baseRef.rules.nodes).toContainEqual({
    parameters: { requiredStatusChecks: [{ context: "gate", integrationId: 5 }] },
  });
  const workflowRun = {
    event: "pull_request",
    runAttempt: 1,
    file: { path: ".github/workflows/ci.yml" },
    workflow: { name: "CI" },
  };
  expect(commits.nodes[0].commit).toEqual({
    author: { user: { login: "alice" } },
    parents: { nodes: [{ oid: await repo.tip() }] },
    tree: {
      entries: [
        { name: ".github", mode: 0o40000, type: "tree" },
        { name: "README.md", mode: 0o100644, type: "blob" },
        { name: "link", mode: 0o120000, type: "blob" },
      ],
    },
    associatedPullRequests: { nodes: [{ number: 1 }] },
    status: { context: { state: "PENDING" } },
    checkSuites: {
      nodes: [{ status: "IN_PROGRESS", app: { slug: "github-actions" }, workflowRun }],
    },
  });
});

test("the App opens, labels, checks and merges a pull request", async () => {
  const project = await harness.project();
  const { repo, query } = project;
  const repositoryId = (await query("id")).data.repository.id;
  const headSha = await repo.commit({ a: "a" }, { branch: "topic" });
  const opening = { repositoryId, title: "Old", headRefName: "topic", baseRefName: "main" };
  const pullRequestId = (await mutate(project, "createPullRequest", opening, "pullRequest { id }"))
    .pullRequest.id;
  const pull = repo.pull(1);
  const { label } = await mutate(
    project,
    "createLabel",
    { repositoryId, name: "lgtm", color: "00ff00" },
    "label { id }",
  );
  const labelling = { labelableId: pullRequestId, labelIds: [label.id] };
  await mutate(project, "addLabelsToLabelable", labelling);
  expect(await pull.labels()).toEqual(["lgtm"]);
  for (const _ of ["present", "absent"])
    await mutate(project, "removeLabelsFromLabelable", labelling);
  const { checkRun } = await mutate(
    project,
    "createCheckRun",
    { repositoryId, headSha, name: "gate", status: "IN_PROGRESS" },
    "checkRun { id }",
  );
  await mutate(project, "updateCheckRun", {
    repositoryId,
    checkRunId: checkRun.id,
    conclusion: "SUCCESS",
    output: { title: "Ready", summary: "" },
  });
  expect(await pull.checkRun("gate")).toMatchObject({
    conclusion: "success",
    output: { title: "Ready" },
  });
  await mutate(project, "updatePullRequest", { pullRequestId, title: "New" });
  for (const name of ["closePullRequest", "reopenPullRequest"])
    await mutate(project, name, { pullRequestId });
  await mutate(project, "mergePullRequest", { pullRequestId, expectedHeadOid: headSha });
  expect(await pull.get()).toMatchObject({
    title: "New",
    labels: [],
    merged: true,
    user: { login: "bowsprit[bot]" },
  });
});

test("the App reacts to, edits and deletes what people wrote", async () => {
  const project = await harness.project();
  const pull = await project.repo.openPull({ files: { a: "a" } });
  const posts = [
    await pull.comment("Hi"),
    await pull.review("COMMENT"),
    await pull.commentInline("a", "Why?"),
    await pull.get(),
  ];
  for (const post of posts) {
    for (const _ of ["first", "repeat"])
      await mutate(project, "addReaction", { subjectId: post.node_id, content: "THUMBS_UP" });
    expect(await pull.reactions(post)).toEqual(["+1"]);
  }
  const id = posts[0].node_id;
  expect(
    await mutate(
      project,
      "updateIssueComment",
      { id, body: "Bye" },
      "issueComment { author { login } editor { login } lastEditedAt }",
    ),
  ).toEqual({
    issueComment: { author: { login: "alice" }, editor: { login: "bowsprit" }, lastEditedAt: NOW },
  });
  await mutate(project, "deleteIssueComment", { id });
  expect(await pull.comments()).toEqual([]);
});

test("the App opens, assigns, schedules and closes an issue", async () => {
  const project = await harness.project();
  await project.repo.rest("POST /milestones", { title: "v1" });
  const { data } = await project.query(
    'id milestones(first: 1) { nodes { id } } collaborators(login: "bob", first: 1) { nodes { id } }',
  );
  const { id: repositoryId, milestones, collaborators } = data.repository;
  const { id } = (
    await mutate(project, "createIssue", { repositoryId, title: "Flake" }, "issue { id }")
  ).issue;
  await mutate(project, "addAssigneesToAssignable", {
    assignableId: id,
    assigneeIds: [collaborators.nodes[0].id],
  });
  await mutate(project, "updateIssue", { id, milestoneId: milestones.nodes[0].id });
  await mutate(project, "closeIssue", { issueId: id, stateReason: "NOT_PLANNED" });
  expect(await project.repo.issue(1).get()).toMatchObject({
    state: "closed",
    state_reason: "not_planned",
    assignees: [{ login: "bob" }],
    milestone: { title: "v1" },
  });
});
