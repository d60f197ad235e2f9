import { runUrl, workflowJson, workflowRunJson } from "../json/checks.ts";
import { demand } from "../state/access.ts";
import { ApiError } from "../state/errors.ts";
import { change } from "../state/history.ts";
import { combinedProgress, passed } from "../state/queries.ts";
import type { Account, Caller, CheckRun, Repo, Workflow, WorkflowRun } from "../state/types.ts";
import { addCheckRun, addSuite, announceCheck, applyReport } from "./checks.ts";
import { emit } from "./events.ts";
import { interpolate, planJobs, type WorkflowFile } from "./workflow-files.ts";

type Cause = Pick<
  WorkflowRun,
  "repo" | "event" | "title" | "head" | "headRepo" | "headBranch" | "actor"
> & {
  inputs?: Record<string, string>;
  needsApproval?: boolean;
};

/** GitHub gives these to a run whose jobs never got a result. */
export const RUN_ONLY_CONCLUSIONS = ["startup_failure", "stale"] as const;

const MAX_RERUNS = 50;
const RERUN_WINDOW_MS = 30 * 24 * 3600_000;

export function workflowOf(repo: Repo, { path, name = path }: WorkflowFile): Workflow {
  const workflow =
    repo.workflows.get(path) ?? repo.world.add<Workflow>("Workflow", () => ({ repo, path, name }));
  if (workflow.name !== name) change(workflow, { name });
  repo.workflows.set(path, workflow);
  return workflow;
}

export function latestJobs(run: WorkflowRun): CheckRun[] {
  return run.attempts.at(-1) ?? [];
}

function announceRun(run: WorkflowRun, action: string): void {
  const payload = {
    action,
    workflow: workflowJson(run.workflow),
    workflow_run: workflowRunJson(run),
  };
  emit(run.repo, "workflow_run", run.triggeringActor, payload);
}

function finish(run: WorkflowRun, conclusion: string | null): void {
  change(run, { status: "completed", conclusion, updatedAt: run.repo.world.clock.timestamp() });
  announceRun(run, "completed");
}

/** Jobs in `kept` are not run again: the attempt gets a copy of their result. */
function startAttempt(run: WorkflowRun, triggeringActor: Account, kept: CheckRun[] = []): void {
  const jobs = run.plan.map(({ name }) => {
    const job = addCheckRun(run.suite, name);
    const old = kept.find((candidate) => candidate.name === name);
    applyReport(job, { status: "in_progress", detailsUrl: `${runUrl(run)}/job/${job.id}` });
    if (old)
      change(job, {
        status: old.status,
        conclusion: old.conclusion,
        startedAt: old.startedAt,
        completedAt: old.completedAt,
      });
    return job;
  });
  const now = run.repo.world.clock.timestamp();
  const attempts = [...run.attempts.filter((earlier) => earlier.length > 0), jobs];
  change(run, {
    attempts,
    triggeringActor,
    status: "in_progress",
    conclusion: null,
    startedAt: now,
    updatedAt: now,
  });
  for (const job of jobs) announceCheck(job, "created", triggeringActor);
  announceRun(run, "in_progress");
}

export function startRun(
  file: WorkflowFile,
  { inputs = {}, needsApproval, ...cause }: Cause,
): WorkflowRun {
  const { repo, actor } = cause;
  const { world } = repo;
  const workflow = workflowOf(repo, file);
  const run = world.add<WorkflowRun>("WorkflowRun", () => ({
    ...cause,
    workflow,
    inputs,
    suite: addSuite(repo, world.actions, cause.head.oid),
    number: repo.runs.filter((other) => other.workflow === workflow).length + 1,
    title:
      interpolate(file["run-name"] ?? "", ["inputs", "github.event.inputs"], inputs).trim() ||
      cause.title,
    triggeringActor: actor,
    plan: planJobs(file, inputs),
    attempts: [[]],
    status: "queued",
    conclusion: null,
    startedAt: world.clock.timestamp(),
    updatedAt: world.clock.timestamp(),
  }));
  run.suite.workflowRun = run;
  repo.runs.push(run);
  announceRun(run, "requested");
  if (needsApproval) finish(run, "action_required");
  else startAttempt(run, actor);
  return run;
}

/** The run completes with its last job. */
export function concludeJob(run: WorkflowRun, job: CheckRun, conclusion: string): void {
  if (job.conclusion) throw new ApiError(409, `The job '${job.name}' has already concluded`);
  applyReport(job, { conclusion });
  announceCheck(job, "completed", run.triggeringActor);
  const progress = combinedProgress(latestJobs(run));
  if (progress.conclusion) finish(run, progress.conclusion);
}

export function concludeRun(run: WorkflowRun, conclusion: string): void {
  if (run.conclusion)
    throw new ApiError(409, `The run is not in progress: it is ${run.conclusion}`);
  const unfinished = latestJobs(run).filter((job) => !job.conclusion);
  if (RUN_ONLY_CONCLUSIONS.some((known) => known === conclusion)) {
    for (const job of unfinished) applyReport(job, { conclusion: "cancelled" });
    return finish(run, conclusion);
  }
  for (const job of unfinished) concludeJob(run, job, conclusion);
  if (unfinished.length === 0) finish(run, conclusion);
}

export function cancelRun(caller: Caller, run: WorkflowRun): void {
  demand(caller, run.repo, "actions:write");
  if (run.conclusion) throw new ApiError(409, "Cannot cancel a workflow run that is completed.");
  concludeRun(run, "cancelled");
}

function awaitsApproval(run: WorkflowRun): boolean {
  return run.conclusion === "action_required" && latestJobs(run).length === 0;
}

export function approveRun(caller: Caller, run: WorkflowRun): void {
  demand(caller, run.repo, "actions:write");
  if (!awaitsApproval(run)) throw new ApiError(404, "This run is not waiting for approval");
  startAttempt(run, caller.account);
}

function withDependents(run: WorkflowRun, jobs: CheckRun[]): Set<string> {
  const chosen = new Set(
    run.plan.filter((planned) => jobs.some(({ name }) => name === planned.name)),
  );
  for (const { key } of chosen) {
    for (const dependent of run.plan.filter(({ needs }) => needs.includes(key)))
      chosen.add(dependent);
  }
  return new Set([...chosen].map(({ name }) => name));
}

/** A rerun keeps the run's commit and sends no `requested`. */
export function rerun(caller: Caller, run: WorkflowRun, which: "all" | "failed" | CheckRun): void {
  demand(caller, run.repo, "actions:write");
  const refuse = (message: string): Error => new ApiError(403, message);
  if (!run.conclusion) throw refuse("This workflow is already running");
  if (run.attempts.length > MAX_RERUNS)
    throw refuse(`This workflow run has been retried ${MAX_RERUNS} times`);
  if (run.repo.world.clock.now() - Date.parse(run.createdAt) > RERUN_WINDOW_MS) {
    throw refuse("Unable to retry this workflow run because it was created over a month ago");
  }
  const jobs = latestJobs(run);
  if (typeof which === "object" && !jobs.includes(which))
    throw refuse("Only jobs from the current attempt can be re-run");
  const chosen = jobs.filter(
    (job) => which === "all" || which === job || (which === "failed" && !passed(job)),
  );
  if (chosen.length === 0) throw refuse("This workflow run cannot be retried");
  const again = withDependents(run, chosen);
  startAttempt(
    run,
    caller.account,
    jobs.filter(({ name }) => !again.has(name)),
  );
}
