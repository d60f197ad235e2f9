import { expect, test } from "@jest/globals";
import { routes } from "../../src/sandbox/rest/index.ts";
import { CI, DISPATCHED, Harness } from "./harness.ts";
import { replyProblems, webhookProblems } from "./published.ts";

const harness = new Harness();
const visited = new Set();
const problems = new Set();

function routeOf(signature) {
  const [method, path] = signature.split(/[ ?]/);
  const pattern = (route) =>
    route.path
      .replace(/\{\w+\+\}/g, ".+")
      .replace(/\{\w+_number\}/g, "\\d+")
      .replace(/\{\w+\}/g, "[^/]+");
  return routes.find(
    (route) => route.method === method && new RegExp(`^${pattern(route)}$`).test(path),
  );
}

/** Requests that must succeed, and whose answers are checked against GitHub's description. */
function checked(token, prefix = "") {
  return async (short, request) => {
    const signature = short.replace(" ", ` ${prefix}`);
    const { status, body, raw } = await harness.send(token, signature, request);
    if (status >= 400) throw new Error(`${signature}: ${raw}`);
    visited.add(routeOf(signature));
    for (const problem of replyProblems(routeOf(signature), status, body)) problems.add(problem);
    return body;
  };
}

async function tourGit({ app, repo }) {
  const main = (await app("GET /git/ref/heads/main")).object.sha;
  const blob = await app("POST /git/blobs", { content: "new\n" });
  const tree = await app("POST /git/trees", {
    base_tree: main,
    tree: [{ path: "a/b", mode: "100644", sha: blob.sha }],
  });
  const { sha } = await app("POST /git/commits", {
    message: "Add b",
    tree: tree.sha,
    parents: [main],
  });
  await app("POST /git/refs", { ref: "refs/heads/scratch", sha: main });
  await app("PATCH /git/refs/heads/scratch", { sha });
  await app("POST /merges", {
    base: "scratch",
    head: await repo.commit({ c: "c" }, { branch: "side" }),
  });
  await app("POST /merges", { base: "scratch", head: "side" });
  for (const path of [
    `git/blobs/${blob.sha}`,
    `git/trees/${sha}?recursive=1`,
    `git/commits/${sha}`,
    "compare/main...scratch",
    "commits/main",
    "activity?ref=scratch",
    "contents/README.md",
    "contents/.github",
  ]) {
    await app(`GET /${path}`);
  }
  await app("DELETE /git/refs/heads/scratch");
}

async function tourThread({ app, alice }, number) {
  const issue = `/issues/${number}`;
  const { id } = await app(`POST ${issue}/comments`, { body: "Hello" });
  await alice(`PATCH /issues/comments/${id}`, { body: "Hello again" });
  for (const post of [issue, `/issues/comments/${id}`]) {
    await alice(`POST ${post}/reactions`, { content: "eyes" });
    await app(`GET ${post}/reactions`);
    await app(`GET ${post}`);
  }
  await app(`POST ${issue}/labels`, { labels: ["kind/bug", "other"] });
  await app(`POST ${issue}/assignees`, { assignees: ["bob"] });
  await app(`PATCH ${issue}`, { title: "Better", body: "Words", milestone: 1 });
  for (const path of [`${issue}/comments`, `${issue}/labels`, "/issues"]) await app(`GET ${path}`);
  await app(`DELETE ${issue}/labels/kind%2Fbug`);
  await app(`DELETE ${issue}/assignees`, { assignees: ["bob"] });
  await app(`DELETE /issues/comments/${id}`);
  await app(`PATCH ${issue}`, { state: "closed", milestone: null });
  await app(`PATCH ${issue}`, { state: "open" });
}

async function tourReviews({ app, alice }, { number, head }) {
  const pull = `/pulls/${number}`;
  const reviewers = { reviewers: ["bob"], team_reviewers: ["core"] };
  await app(`POST ${pull}/requested_reviewers`, reviewers);
  const review = await alice(`POST ${pull}/reviews`, { event: "APPROVE" });
  await alice(`PUT ${pull}/reviews/${review.id}`, { body: "Good" });
  await alice(`PUT ${pull}/reviews/${review.id}/dismissals`, { message: "Old" });
  const { id } = await alice(`POST ${pull}/comments`, {
    body: "Why?",
    path: "README.md",
    line: 1,
    commit_id: head.sha,
  });
  await alice(`PATCH /pulls/comments/${id}`, { body: "But why?" });
  await app(`POST /pulls/comments/${id}/reactions`, { content: "+1" });
  for (const path of ["", "/files", "/commits", "/reviews", "/comments"])
    await app(`GET ${pull}${path}`);
  await app(`GET /pulls/comments/${id}/reactions`);
  await app("GET /pulls");
  await alice(`DELETE /pulls/comments/${id}`);
  await app(`DELETE ${pull}/requested_reviewers`, reviewers);
}

async function tourChecks({ app, alice }, sha) {
  const { id, check_suite } = await app("POST /check-runs", { name: "gate", head_sha: sha });
  await app(`PATCH /check-runs/${id}`, {
    conclusion: "failure",
    output: { title: "No", summary: "Not yet" },
  });
  await alice(`POST /check-runs/${id}/rerequest`);
  await alice(`POST /check-suites/${check_suite.id}/rerequest`);
  await alice(`POST /statuses/${sha}`, { state: "success", context: "other-ci" });
  await app(`GET /check-runs/${id}`);
  for (const path of ["check-runs", "statuses", "status"]) await app(`GET /commits/${sha}/${path}`);
  const [run] = (await app(`GET /actions/runs?head_sha=${sha}`)).workflow_runs;
  if (run.conclusion) await app(`POST /actions/runs/${run.id}/approve`);
  for (const command of ["rerun", "rerun-failed-jobs"]) {
    await harness.people.concludeRun(run, "failure");
    await app(`POST /actions/runs/${run.id}/${command}`);
  }
  await app(`POST /actions/runs/${run.id}/cancel`);
  const [job] = (await app(`GET /actions/runs/${run.id}/jobs`)).jobs;
  await app(`POST /actions/jobs/${job.id}/rerun`);
  for (const path of [`runs/${run.id}`, `jobs/${job.id}`, "workflows", "workflows/ci.yml/runs"])
    await app(`GET /actions/${path}`);
  for (const details of [true, false]) {
    await app("POST /actions/workflows/e2e.yml/dispatches", {
      ref: "main",
      inputs: { id: "1" },
      return_run_details: details,
    });
  }
}

async function tourAccounts({ app, repo, owner, token, fullName }) {
  const asApp = checked(harness.jwt());
  const { id } = await asApp(`GET /repos/${fullName}/installation`);
  await asApp(`POST /app/installations/${id}/access_tokens`, { repositories: ["widgets"] });
  for (const path of [
    "/app",
    "/app/installations",
    `/app/installations/${id}`,
    `/orgs/${owner}/installation`,
    "/app/hook/deliveries",
  ])
    await asApp(`GET ${path}`);
  const [, delivery] = /"id":(\d+)/.exec(
    (await harness.send(harness.jwt(), "GET /app/hook/deliveries")).raw,
  );
  await asApp(`GET /app/hook/deliveries/${delivery}`);
  await asApp(`POST /app/hook/deliveries/${delivery}/attempts`);
  for (const path of [
    "/installation/repositories",
    `/orgs/${owner}/members/bob`,
    `/orgs/${owner}/teams/core/memberships/bob`,
  ]) {
    await checked(token)(`GET ${path}`);
  }
  await repo.configure({ rules: [{ requiredChecks: ["gate"], requiredApprovals: 1 }] });
  for (const path of ["", "/collaborators/eve/permission", "/rules/branches/main"])
    await app(`GET ${path}`);
  await app("GET /branches/main");
  await checked("user-alice", `/repos/${repo.fullName}`)("GET /rulesets/1");
  await asApp("GET /app/hook/config");
  for (const role of ["triage", "admin", null])
    await repo.configure({ collaborators: { carol: role } });
  await harness.people.configureOrg(owner, { teams: { core: ["carol"] } });
  await harness.people.configureOrg(owner, { members: { carol: false } });
  for (const archived of [true, false]) await repo.configure({ archived });
  await harness.people.moveRepo(fullName, `${owner}/gadgets`);
  await harness.people.moveRepo("eve/widgets", fullName);
  await harness.people.deleteRepo(fullName);
  for (const suspended of [true, false]) await harness.people.configureOrg(owner, { suspended });
  for (const installed of [false, true]) await harness.people.configureOrg(owner, { installed });
}

test("every REST answer and every webhook fits GitHub's published description", async () => {
  const files = { ".github/workflows/ci.yml": CI, ".github/workflows/e2e.yml": DISPATCHED };
  const project = await harness.project({ files, teams: { core: ["bob"] } });
  const [app, alice, eve] = [project.token, "user-alice", "user-eve"].map((token) =>
    checked(token, `/repos/${project.fullName}`),
  );
  const tour = { ...project, app, alice };
  await tourGit(tour);
  await app("POST /milestones", { title: "v1" });
  await app("POST /labels", { name: "old", color: "ff0000" });
  await app("PATCH /labels/old", { new_name: "new/name", description: "Renamed" });
  for (const path of ["milestones", "labels", "labels/new%2Fname"]) await app(`GET /${path}`);
  await app("DELETE /labels/new%2Fname");
  await tourThread(tour, (await eve("POST /issues", { title: "Broken" })).number);
  await eve("POST /forks");
  await project.repo
    .as("eve")
    .named("eve/widgets")
    .commit({ "README.md": "two\n" }, { branch: "fix" });
  await project.repo.commit({ "README.md": "three\n" }, { branch: "own" });
  for (const [author, head] of [
    [eve, "eve:fix"],
    [app, "own"],
  ]) {
    const opened = await author("POST /pulls", { title: "Fix", head, base: "main", draft: true });
    await tourReviews(tour, opened);
    await tourChecks(tour, opened.head.sha);
    await tourThread(tour, opened.number);
    await app(`PATCH /pulls/${opened.number}`, { base: "side" });
    for (const draft of [false, true, false])
      await project.repo.pull(opened.number).setDraft(draft);
  }
  await project.repo.pull(3).rebase();
  await app("PUT /pulls/3/merge");
  await app("GET /pulls/3");
  await tourAccounts(tour);

  const webhooks = await harness.take(project.owner);
  expect([...problems, ...new Set(webhooks.flatMap(webhookProblems))]).toEqual([]);
  // The one route left never succeeds, since no membership is public.
  expect(routes.filter((route) => !visited.has(route)).map(({ path }) => path)).toEqual([
    "/orgs/{org}/public_members/{username}",
  ]);
  expect([...new Set(webhooks.map(({ event }) => event))].sort().join(" ")).toBe(
    "check_run check_suite installation issue_comment issues label member membership organization pull_request pull_request_review pull_request_review_comment push repository status workflow_run",
  );
});

test("the check notices an answer that lacks a field", () => {
  expect(replyProblems(routeOf("GET /app/installations"), 200, [{ id: 1 }]).join()).toContain(
    "app_id",
  );
  expect(webhookProblems({ event: "push", payload: {} }).join()).toContain("pusher");
});
