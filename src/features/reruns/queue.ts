import { type Check, jobsOf, type RerunTarget, type WorkflowRun } from "../../model/checks.ts";
import type { Context, Wanted } from "../../model/feature.ts";
import type { Pull } from "../../model/thread.ts";
import { MINUTE } from "../../model/time.ts";
import { mayRunCode } from "../trust/trust.ts";
import type { JobChoice, Rerun, RerunState, Reruns } from "./types.ts";

/** Looks again even if the webhook for a run's end or restart is lost. */
const POLL = 2 * MINUTE;

export function request(state: RerunState, reruns: readonly Rerun[]): void {
  for (const { runId, jobs } of reruns) {
    const earlier = state.waiting.find((rerun) => rerun.runId === runId);
    if (!earlier) state.waiting.push({ runId, jobs });
    else if (earlier.jobs === "all" || jobs === "all") earlier.jobs = "all";
    else earlier.jobs = [...new Set([...earlier.jobs, ...jobs])];
  }
}

/** Whether a rerun of this job, or without a name of any job in the run, is yet to start. */
export function isAwaitingRerun(reruns: readonly Rerun[], runId: number, job?: string): boolean {
  return reruns.some(
    (rerun) => rerun.runId === runId && (!job || rerun.jobs === "all" || rerun.jobs.includes(job)),
  );
}

/** Those that were sent, and whose next attempt does not show yet. */
export function unstarted({ sent }: RerunState, { workflowRuns }: Pull): RerunState["sent"] {
  return sent.filter(({ runId, attempt }) =>
    workflowRuns.some((run) => run.id === runId && run.attempt <= attempt),
  );
}

/** Sends each waiting rerun once its run has finished. A push drops them with the runs. */
export function advance(context: Context<Reruns>): Wanted<Reruns> {
  const { state, thread, now } = context;
  const runs = new Map(thread.workflowRuns.map((run) => [run.id, run]));
  state.sent = unstarted(state, thread);
  if (context.isShadow || !mayRunCode(context)) state.waiting = [];

  const effects: Reruns["effect"][] = [];
  state.waiting = state.waiting.flatMap(({ runId, jobs }): Rerun[] => {
    const run = runs.get(runId);
    if (!run) return [];
    if (run.state === "pending" || isAwaitingRerun(state.sent, runId)) return [{ runId, jobs }];
    const next = nextRequest(run, jobsOf(run, thread.checks), jobs);
    effects.push({ target: next.target, attempt: run.attempt, sha: run.sha });
    state.sent.push({ runId, jobs: next.jobs, attempt: run.attempt });
    return next.rest.length > 0 ? [{ runId, jobs: next.rest }] : [];
  });
  const isBusy = state.waiting.length + state.sent.length > 0;
  return { once: { effects }, wakeAt: isBusy ? now + POLL : undefined };
}

/** The one request that reruns the most of the chosen jobs, and no others. */
function nextRequest(
  { id: runId }: WorkflowRun,
  all: readonly Check[],
  choice: JobChoice,
): { target: RerunTarget; jobs: JobChoice; rest: string[] } {
  const chosen = choice === "all" ? all : all.filter(({ name }) => choice.includes(name));
  const [first] = chosen;
  if (!first?.checkRun || chosen.length === all.length) {
    return { target: { kind: "run", runId }, jobs: "all", rest: [] };
  }
  const failed = all.filter(({ state }) => state === "failed");
  const hasAllFailed = failed.length > 0 && failed.every((job) => chosen.includes(job));
  const now = hasAllFailed ? failed : [first];
  return {
    target: hasAllFailed
      ? { kind: "failed-jobs", runId }
      : { kind: "job", runId, jobId: first.checkRun.id },
    jobs: now.map(({ name }) => name),
    rest: chosen.filter((job) => !now.includes(job)).map(({ name }) => name),
  };
}
