import type { Context } from "../../model/feature.ts";
import { distrust } from "./hold-ups.ts";
import { whyStale } from "./runs.ts";
import { reachable } from "./select.ts";
import type { JobRun, Jobs, JobsEffect } from "./types.ts";

export interface Cancellation {
  run: JobRun;
  reason: string;
}

/** Ends the runs that are superseded, and forgets those of other heads and of dropped jobs. */
export function cancelSuperseded(context: Context<Jobs>): Cancellation[] {
  const { state, thread, data, now } = context;
  const isKept = ({ sha, job }: JobRun): boolean =>
    sha === thread.head.sha && data.plan.some(({ entry }) => entry.name === job && !entry.external);
  const reasonFor = (run: JobRun): string | undefined => {
    if (run.sha !== thread.head.sha) return "A newer commit was pushed.";
    if (thread.state !== "open") return `The pull request was ${thread.state}.`;
    if (!isKept(run)) return "The job is no longer declared for this branch.";
    if (thread.isDraft && !state.seen?.isDraft) return "The pull request became a draft.";
    return whyStale(context, run) ?? (distrust(context) && "The code is no longer vouched for.");
  };
  const cancellations = state.runs.flatMap((run) => {
    const reason = run.outcome || context.isShadow ? undefined : reasonFor(run);
    return reason ? [{ run, reason }] : [];
  });
  for (const { run, reason } of cancellations) {
    run.outcome = { result: "CANCELED", detail: reason, finishedAt: now };
    if (isKept(run) && thread.state === "open") continue;
    state.abandoned.push({ job: run.job, sha: run.sha, reason, at: now });
  }
  state.runs = state.runs.filter(isKept);
  return cancellations;
}

/** A replaced parent stays alive for the children that still run beside it. */
export function cancelEffects(
  { state, data }: Context<Jobs>,
  cancellations: readonly Cancellation[],
): JobsEffect[] {
  const reasons = new Map(cancellations.map(({ run, reason }) => [run.buildsetId, reason]));
  return [...reasons].flatMap(([buildsetId, reason]): JobsEffect[] => {
    const live = state.runs.filter((run) => run.buildsetId === buildsetId && !run.outcome);
    if (live.length === 0) return [{ kind: "cancel", buildsetId, reason }];
    const specs = data.buildsets.find(({ id }) => id === buildsetId)?.jobs ?? [];
    const kept = reachable(
      live.map(({ job }) => job),
      (job) => specs.find(({ name }) => name === job)?.needs ?? [],
    );
    const jobs = specs.map(({ name }) => name).filter((name) => !kept.has(name));
    return jobs.length > 0 ? [{ kind: "cancel", buildsetId, reason, jobs }] : [];
  });
}
