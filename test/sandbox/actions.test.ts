import { expect, test } from "@jest/globals";
import { CI, DISPATCHED, Harness } from "./harness.ts";

const harness = new Harness();
const files = { ".github/workflows/ci.yml": CI, ".github/workflows/e2e.yml": DISPATCHED };

async function results(pull) {
  return Object.fromEntries(
    (await pull.checkRuns()).map(({ name, status, conclusion }) => [name, conclusion ?? status]),
  );
}

test.each([
  ["pull_request", true],
  ["[push, pull_request]", true],
  ["{ pull_request: }", true],
  ["{ pull_request: { branches: [main] } }", true],
  ["{ pull_request: { branches: ['release/**'] } }", false],
  ["{ pull_request: { branches-ignore: [main] } }", false],
  ["{ pull_request: { paths: ['**.go'] } }", true],
  ["{ pull_request: { paths: ['**.go', '!api/**'] } }", false],
  ["{ pull_request: { paths-ignore: ['api/**'] } }", false],
  ["{ pull_request: { types: [labeled] } }", false],
  ["{ schedule: [{ cron: '0 0 * * *' }] }", false],
])("on: %s runs for a new pull request: %s", async (on, runs) => {
  const { repo } = await harness.project({
    files: { ".github/workflows/w.yaml": `on: ${on}\njobs: { a: {} }` },
  });
  await repo.openPull({ files: { "api/v1/types.go": "package v1" } });
  expect(await repo.runs({ event: "pull_request" })).toHaveLength(runs ? 1 : 0);
});

test("a matrix gives a job for each combination", async () => {
  const workflow =
    "on: push\njobs: { test: { strategy: { matrix: { os: [linux, mac], go: [1] } } } }";
  const { repo } = await harness.project({ files: { ".github/workflows/w.yml": workflow } });
  expect((await repo.checkRuns("main")).map(({ name }) => name).sort()).toEqual([
    "test (linux, 1)",
    "test (mac, 1)",
  ]);
});

test("a rerun waits for the run to finish, takes dependents along and sends no 'requested'", async () => {
  const { repo, app, events } = await harness.project({ files });
  const pull = await repo.openPull({ files: { a: "a" } });
  const [run] = await pull.runs();
  await harness.people.concludeJob(await pull.checkRun("Unit tests"), "failure");
  expect((await app(`POST /actions/runs/${run.id}/rerun-failed-jobs`)).status).toBe(403);
  await harness.people.concludeRun(run, "success");
  expect(await pull.runs()).toMatchObject([{ conclusion: "failure" }]);
  await events();
  expect((await app(`POST /actions/runs/${run.id}/rerun-failed-jobs`)).status).toBe(201);
  expect(await results(pull)).toEqual({
    lint: "success",
    "Unit tests": "in_progress",
    report: "in_progress",
  });
  expect((await events()).filter((event) => event.startsWith("workflow_run"))).toEqual([
    "workflow_run.in_progress",
  ]);
  expect(await pull.runs()).toMatchObject([{ id: run.id, run_attempt: 2 }]);
  expect(await repo.checkRuns(run.head_sha, "all")).toHaveLength(6);
});

test("a first-time outsider's runs wait on every push, and name no pull request", async () => {
  const { repo, app } = await harness.project({ files });
  const pull = await repo.as("eve").openPull({ files: { a: "a" } });
  const [run] = await repo.runs({ status: "action_required" });
  expect(run.pull_requests).toEqual([]);
  expect(await pull.checkRuns()).toEqual([]);
  expect((await app(`POST /actions/runs/${run.id}/approve`)).status).toBe(201);
  expect((await app(`POST /actions/runs/${run.id}/approve`)).status).toBe(404);
  await pull.push({ a: "b" });
  expect(await pull.runs()).toMatchObject([{ conclusion: "action_required" }]);
  await pull.as("alice").merge();
  expect(await (await repo.as("eve").openPull({ files: { b: "b" } })).runs()).toMatchObject([
    { status: "in_progress" },
  ]);
});

test("neither a conflicted head nor a new base starts a run", async () => {
  const { repo } = await harness.project({ files });
  await repo.setBranch("release", await repo.tip());
  const pull = await repo.openPull({ files: { "README.md": "mine\n" } });
  await repo.commit({ "README.md": "theirs\n" });
  await pull.push({ a: "a" });
  expect((await pull.get()).mergeable).toBe(false);
  await pull.retarget("release");
  expect(await pull.runs()).toEqual([]);
});

test("a dispatch takes declared inputs and a branch, and stays out of the rollup", async () => {
  const { repo, app, readPull } = await harness.project({
    files: { ".github/workflows/e2e.yml": DISPATCHED },
  });
  const pull = await repo.openPull({ branch: "topic", files: { a: "a" } });
  const dispatch = (ref, inputs) =>
    app("POST /actions/workflows/e2e.yml/dispatches", { ref, inputs, return_run_details: true });
  expect((await dispatch("topic", { id: "7", extra: "x" })).body.message).toContain(
    "Unexpected inputs",
  );
  expect((await dispatch("topic", {})).body.message).toContain("Required input 'id'");
  expect((await dispatch(await pull.head(), { id: "7" })).body.message).toContain("No ref found");
  const { body } = await dispatch("topic", { id: "7" });
  expect(await pull.runs()).toMatchObject([
    { id: body.workflow_run_id, display_title: "e2e for 7 on small" },
  ]);
  expect(await results(pull)).toEqual({ e2e: "in_progress" });
  expect(await readPull("statusCheckRollup { state }")).toEqual({ statusCheckRollup: null });
});
