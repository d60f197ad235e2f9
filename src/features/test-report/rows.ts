import type { BuildResult } from "../../model/builds.ts";
import { jobsOf } from "../../model/checks.ts";
import type { PullContext } from "../../model/feature.ts";
import { sameCheck } from "../checks/results.ts";
import { CHECKS, isOptional } from "../checks/settings.ts";
import { jobStatuses } from "../jobs/status.ts";
import { overrideOf, skipOf } from "../override/waivers.ts";
import { reruns } from "../reruns/reruns.ts";

/** The latest result of a declared job or of a workflow's job. */
export interface Row {
  /** Of the build or the check, so a rerun has a new one. */
  id: string;
  name: string;
  /** `waived` is overridden or skipped by a person. */
  state: "running" | "passed" | "failed" | "waived";
  result?: BuildResult;
  detail?: string;
  isRequired: boolean;
  url?: string;
  startedAt?: number;
  finishedAt?: number;
}

/** An external job's own CI reports its failures, and a cancelled run is no failure. */
export function jobResults(context: PullContext): Row[] {
  return jobStatuses(context).flatMap((job): Row[] => {
    const {
      buildId: id,
      name,
      state,
      result,
      detail,
      isRequired,
      url,
      startedAt,
      finishedAt,
    } = job;
    if (!id || result === "CANCELED") return [];
    if (state !== "running" && state !== "passed" && state !== "failed") return [];
    const isWaived = state !== "passed" && (job.overriddenBy ?? job.skippedBy);
    return [
      {
        id,
        name,
        state: isWaived ? "waived" : state,
        result,
        detail,
        isRequired,
        url,
        startedAt,
        finishedAt,
      },
    ];
  });
}

export function workflowResults(context: PullContext): Row[] {
  if (!context.of(reruns)) return [];
  const { workflowRuns, checks } = context.thread;
  const settings = context.of(CHECKS)?.settings;
  const external = jobStatuses(context).filter(({ isExternal }) => isExternal);
  return workflowRuns.flatMap((run) =>
    jobsOf(run, checks)
      .filter(({ name }) => !external.some(({ check }) => sameCheck(check, name)))
      .map(({ id, name, state, url, at, completedAt }): Row => {
        const names = [name, run.name];
        const isRequired = !settings || !names.some((each) => isOptional(context, settings, each));
        const known = { id, name, isRequired, url, startedAt: at, finishedAt: completedAt };
        if (state === "passed") return { ...known, state, result: "SUCCESS" };
        const isWaived =
          names.some((each) => overrideOf(context, each)) || (!isRequired && skipOf(context, id));
        if (state === "pending") return { ...known, state: isWaived ? "waived" : "running" };
        return { ...known, state: isWaived ? "waived" : state, result: "FAILURE" };
      }),
  );
}
