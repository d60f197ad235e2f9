import { z } from "zod";
import { approveRun, cancelRun, latestJobs, rerun, workflowOf } from "../behaviour/runs.ts";
import { defaultWorkflows, dispatch, isWorkflow } from "../behaviour/triggers.ts";
import { json } from "../gateway/gate.ts";
import type { Json } from "../json/accounts.ts";
import { jobJson, runUrl, workflowJson, workflowRunJson } from "../json/checks.ts";
import { found, notImplemented } from "../state/errors.ts";
import type { CheckRun, WorkflowRun } from "../state/types.ts";
import { noContent, page, type RepoCall, type Route, repoRoute, rowOf, wanted } from "./route.ts";

const MAX_LISTED_RUNS = 1000;

const dispatching = z.object({
  ref: z.string(),
  inputs: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .default({}),
  return_run_details: z.boolean().optional(),
});

function runOf(call: RepoCall): WorkflowRun {
  return rowOf<WorkflowRun>(call, "WorkflowRun", "run_id");
}

function jobOf(call: RepoCall): [WorkflowRun, CheckRun] {
  const job = rowOf<CheckRun>(call, "CheckRun", "job_id");
  return [found(job.suite.workflowRun), job];
}

function createdInRange({ query }: RepoCall, { createdAt }: WorkflowRun): boolean {
  const range = query("created");
  if (range === undefined) return true;
  const [, operator, time] = /^(>=?)(.+)$/.exec(range) ?? [];
  if (!time) throw notImplemented(`the filter created=${range}`);
  return Date.parse(createdAt) - Date.parse(time) >= (operator === ">" ? 1 : 0);
}

function listRuns(call: RepoCall, runs: WorkflowRun[]): Json {
  const matching = call.view
    .all(runs)
    .filter(
      (run) =>
        wanted(call, "head_sha", run.head.oid) &&
        wanted(call, "event", run.event) &&
        wanted(call, "branch", run.headBranch) &&
        wanted(call, "actor", run.actor.login) &&
        wanted(call, "check_suite_id", String(run.suite.id)) &&
        wanted(call, "status", run.status, run.conclusion) &&
        createdInRange(call, run),
    )
    .reverse();
  return {
    total_count: matching.length,
    workflow_runs: page(call, matching.slice(0, MAX_LISTED_RUNS)).map(workflowRunJson),
  };
}

function command(path: string, status: number, act: (call: RepoCall) => void): Route {
  return repoRoute(`POST /actions/${path}`, "actions:read", (call) => {
    act(call);
    return json({}, status);
  });
}

export const actionRoutes = [
  repoRoute("GET /actions/runs", "actions:read", (call) => listRuns(call, call.repo.runs)),
  repoRoute("GET /actions/runs/{run_id}", "actions:read", (call) => workflowRunJson(runOf(call))),
  repoRoute("GET /actions/runs/{run_id}/jobs", "actions:read", (call) => {
    const run = runOf(call);
    const jobs = call.query("filter") === "all" ? run.attempts.flat() : latestJobs(run);
    return {
      total_count: jobs.length,
      jobs: page(call, jobs).map((job) => jobJson(run, job, call.view)),
    };
  }),
  repoRoute("GET /actions/jobs/{job_id}", "actions:read", (call) =>
    jobJson(...jobOf(call), call.view),
  ),
  command("runs/{run_id}/rerun", 201, (call) => rerun(call.caller, runOf(call), "all")),
  command("runs/{run_id}/rerun-failed-jobs", 201, (call) =>
    rerun(call.caller, runOf(call), "failed"),
  ),
  command("jobs/{job_id}/rerun", 201, (call) => rerun(call.caller, ...jobOf(call))),
  command("runs/{run_id}/approve", 201, (call) => approveRun(call.caller, runOf(call))),
  command("runs/{run_id}/cancel", 202, (call) => cancelRun(call.caller, runOf(call))),
  repoRoute("GET /actions/workflows", "actions:read", async (call) => {
    const workflows = (await defaultWorkflows(call.repo)).map((file) =>
      workflowOf(call.repo, file),
    );
    return { total_count: workflows.length, workflows: page(call, workflows).map(workflowJson) };
  }),
  repoRoute("GET /actions/workflows/{workflow_id}/runs", "actions:read", async (call) => {
    const { repo } = call;
    const known = [...repo.workflows.values(), ...(await defaultWorkflows(repo))];
    const { path } = found(
      known.find((workflow) => isWorkflow(repo, workflow.path, call.param("workflow_id"))),
    );
    return listRuns(
      call,
      repo.runs.filter(({ workflow }) => workflow.path === path),
    );
  }),
  repoRoute("POST /actions/workflows/{workflow_id}/dispatches", "actions:read", async (call) => {
    const { caller, repo, context } = call;
    const { ref, inputs, return_run_details } = await call.body(dispatching);
    const run = await dispatch(caller, repo, call.param("workflow_id"), ref, inputs);
    if (!return_run_details && context.req.header("x-github-api-version") !== "2026-03-10")
      return noContent();
    return {
      workflow_run_id: run.id,
      run_url: `${repo.apiUrl}/actions/runs/${run.id}`,
      html_url: runUrl(run),
    };
  }),
];
