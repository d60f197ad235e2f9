import { jobsOf, type WorkflowRun } from "../../model/checks.ts";
import type { PullContext } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { sameCheck } from "../checks/results.ts";
import { CHECKS, isOptional } from "../checks/settings.ts";
import { jobStatuses } from "../jobs/status.ts";
import type { JobStatus } from "../jobs/types.ts";
import { reruns } from "../reruns/reruns.ts";
import { findByName, findFailed, rerunnable } from "../reruns/targets.ts";
import type { Rerun } from "../reruns/types.ts";
import { bullets, testCommand, TRUSTED } from "../wording.ts";

/** A declared job, or jobs of a workflow run. */
export type Choice = JobStatus | Rerun;

export function whyNotTester({ people, thread }: PullContext, login: Login): string | undefined {
  return people.isTrusted(login) || login === thread.author
    ? undefined
    : `Only ${TRUSTED.toLowerCase()}, and the author, can run or skip tests.`;
}

function workflowRuns(context: PullContext): WorkflowRun[] {
  return context.of(reruns) ? rerunnable(context.thread) : [];
}

/** Whether another bot is there to answer, and Bowsprit has nothing of its own to list. */
export function isLeftToOthers(context: PullContext): boolean {
  const jobs = jobStatuses(context);
  const hasOwn = jobs.some(({ isExternal }) => !isExternal) || workflowRuns(context).length > 0;
  return !hasOwn && (jobs.length > 0 || !context.of(reruns));
}

export function chooseNamed(context: PullContext, typed: string): Choice[] {
  const jobs = jobStatuses(context).filter(
    ({ name, check }) => sameCheck(name, typed) || sameCheck(check, typed),
  );
  if (!context.of(reruns) || jobs.some(({ isExternal }) => isExternal)) return jobs;
  return [...jobs, ...findByName(context.thread, typed)];
}

export function chooseAll(context: PullContext): Choice[] {
  return [
    ...jobStatuses(context).filter(({ isAutomatic }) => isAutomatic),
    ...workflowRuns(context).map(({ id }): Rerun => ({ runId: id, jobs: "all" })),
  ];
}

/** What has failed, and the jobs that are stale or should have run. */
export function chooseFailed(
  context: PullContext,
  { onlyRequired }: { onlyRequired: boolean },
): Choice[] {
  const jobs = jobStatuses(context).filter(
    ({ state, isAutomatic, isRequired }) =>
      (state === "failed" || state === "stale" || (state === "missing" && isAutomatic)) &&
      (isRequired || !onlyRequired),
  );
  const settings = onlyRequired ? context.of(CHECKS)?.settings : undefined;
  const counts = (name: string): boolean => !settings || !isOptional(context, settings, name);
  return [
    ...jobs.filter(({ overriddenBy }) => !overriddenBy),
    ...(context.of(reruns) ? findFailed(context.thread, counts) : []),
  ];
}

export function whatCanRun(context: PullContext): string {
  const jobs = jobStatuses(context)
    .filter(({ isExternal }) => !isExternal)
    .map(({ name, isRequired, isAutomatic }) => {
      const need = isRequired ? (isAutomatic ? "required" : "required once run") : "optional";
      return `${testCommand(name)}: ${need}${isAutomatic ? "" : ", and not part of `/test all`"}`;
    });
  const workflows = workflowRuns(context).map((run) => {
    const names = jobsOf(run, context.thread.checks).map((job) => testCommand(job.name));
    return `${testCommand(run.file)}${names.length > 0 ? `, or one job: ${names.join(", ")}` : ""}`;
  });
  const lines = [...jobs, ...workflows];
  if (lines.length === 0) {
    return "No job is declared for this branch and no workflow has run on this commit, so there is nothing to run.";
  }
  return `These can run:\n\n${bullets(["`/test all`, or `/retest` for what failed", ...lines], 200)}`;
}
