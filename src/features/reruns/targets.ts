import { jobsOf, type WorkflowRun } from "../../model/checks.ts";
import type { Pull } from "../../model/thread.ts";
import type { Rerun } from "./types.ts";

/** Runs that can be started again. One that waits for approval has not run at all. */
export function rerunnable(pull: Pull): WorkflowRun[] {
  return pull.workflowRuns.filter((run) => run.state !== "awaiting-approval");
}

/** A job's name, a matrix job's name without its values, or a workflow's name or file. */
export function findByName(pull: Pull, typed: string): Rerun[] {
  const name = typed.toLowerCase();
  const runs = rerunnable(pull);
  const byJob = runs.flatMap((run): Rerun[] => {
    const jobs = jobsOf(run, pull.checks)
      .map((job) => job.name)
      .filter((job) =>
        [job, job.replace(/ \(.*\)$/, "")].some((form) => form.toLowerCase() === name),
      );
    return jobs.length > 0 ? [{ runId: run.id, jobs }] : [];
  });
  if (byJob.length > 0) return byJob;
  return runs
    .filter(({ name: title, file }) =>
      [title, file, file.replace(/\.ya?ml$/, "")].some((form) => form.toLowerCase() === name),
    )
    .map((run) => ({ runId: run.id, jobs: "all" }));
}

export function findFailed(pull: Pull, counts: (name: string) => boolean): Rerun[] {
  return rerunnable(pull).flatMap((run): Rerun[] => {
    const failed = jobsOf(run, pull.checks).filter((job) => job.state === "failed");
    if (failed.length === 0)
      return run.state === "failed" && counts(run.name) ? [{ runId: run.id, jobs: "all" }] : [];
    const jobs = failed.map((job) => job.name).filter(counts);
    return jobs.length > 0 ? [{ runId: run.id, jobs }] : [];
  });
}
