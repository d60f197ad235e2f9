import type { Context, PullContext } from "../../model/feature.ts";
import { MINUTE } from "../../model/time.ts";
import { DEPENDS_ON, type Dependency } from "../depends-on/types.ts";
import type { Coverage, DependencyHead, JobRun, Jobs } from "./types.ts";

/** A buildset that is still not stored by then was dropped, as when shadow mode came between. */
const START_DEADLINE = 10 * MINUTE;

export const NEW_BASE = "The base branch was changed.";

function dependencyHeads(context: PullContext, state: Dependency["state"]): DependencyHead[] {
  return (context.of(DEPENDS_ON)?.data.all ?? [])
    .filter((dependency) => dependency.state === state)
    .map(({ repo, number, head }) => ({ repoId: repo.id, number, sha: head.sha }));
}

function isAmong(
  heads: readonly DependencyHead[],
  { repoId, number, sha }: DependencyHead,
): boolean {
  return heads.some((head) => head.repoId === repoId && head.number === number && head.sha === sha);
}

export function presentCoverage(context: PullContext): Coverage {
  return {
    dependencies: dependencyHeads(context, "open"),
    merged: dependencyHeads(context, "merged"),
  };
}

export function withMerges(context: PullContext, { dependencies, merged }: Coverage): Coverage {
  const newlyMerged = dependencyHeads(context, "merged").filter(
    (head) => isAmong(dependencies, head) && !isAmong(merged, head),
  );
  return { dependencies, merged: [...merged, ...newlyMerged] };
}

/** Brings a run up to date with its build, and with the dependencies that have merged. */
export function refreshed(context: Context<Jobs>, run: JobRun): JobRun {
  return { ...run, ...withMerges(context, run), outcome: run.outcome ?? outcomeOf(context, run) };
}

function outcomeOf({ data, now }: Context<Jobs>, run: JobRun): JobRun["outcome"] {
  const build = data.buildsets.flatMap(({ builds }) => builds).find(({ id }) => id === run.buildId);
  if (!build && now - run.requestedAt > START_DEADLINE) {
    return { result: "ERROR", detail: "It was never started.", finishedAt: now };
  }
  if (build?.state !== "finished" || !build.result) return undefined;
  const { result, detail, startedAt, finishedAt, logUrl } = build;
  return { result, detail, startedAt, finishedAt, logUrl };
}

/** Why a run no longer says anything about the pull request, if that is so. */
export function whyStale(context: Context<Jobs>, run: JobRun): string | undefined {
  return run.target === context.thread.revision.target ? whyNotCovered(context, run) : NEW_BASE;
}

export function whyNotCovered(context: PullContext, run: Coverage): string | undefined {
  const present = [...dependencyHeads(context, "open"), ...dependencyHeads(context, "merged")];
  if (present.some((head) => !isAmong([...run.dependencies, ...run.merged], head))) {
    return "A dependency was added or pushed to.";
  }
  // One that cannot be read just now may well be unchanged, and blocks in any case.
  if (context.of(DEPENDS_ON)?.data.unresolved.length) return undefined;
  const isGone = (head: DependencyHead): boolean => !isAmong([...present, ...run.merged], head);
  return run.dependencies.some(isGone) ? "A dependency was removed." : undefined;
}

/** Whether a pass of the next run would show the job to be flaky. */
export function hasFailedOnThisCode(context: Context<Jobs>, run: JobRun): boolean {
  if (run.baseSha !== context.thread.base.tip || whyStale(context, run)) return false;
  const result = run.outcome?.result;
  return (
    result === "FAILURE" || result === "TIMED_OUT" || (run.followsFailure && result !== "SUCCESS")
  );
}
