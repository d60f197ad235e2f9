import type { Context, Feature, Wanted } from "../../model/feature.ts";
import { mayRunCode } from "../trust/trust.ts";
import { jobBlockers } from "./blockers.ts";
import { cancelEffects, cancelSuperseded } from "./cancel.ts";
import { checkReports } from "./check-reports.ts";
import { externalRuns } from "./external.ts";
import { holdUp } from "./hold-ups.ts";
import { refreshed } from "./runs.ts";
import { settings } from "./settings.ts";
import { noteChanges, requestJobs, startWanted } from "./start.ts";
import { jobStatuses } from "./status.ts";
import { JOBS, type Jobs, type JobStatus } from "./types.ts";

function rule(context: Context<Jobs>): Wanted<Jobs> {
  const { state, thread } = context;
  state.runs = state.runs.map((run) => refreshed(context, run));
  state.externalRuns = externalRuns(context);
  const superseded = cancelSuperseded(context);
  noteChanges(context);
  const started = startWanted(context);
  const effects = cancelEffects(context, [...superseded, ...(started?.replaced ?? [])]);
  if (started) effects.push({ kind: "start", request: started.request });

  const jobs = thread.state === "open" ? jobStatuses(context) : [];
  return {
    blockers: jobBlockers(context, jobs),
    checks: checkReports(context, jobs),
    status: whyJobsWait(context, jobs),
    once: { effects },
    report: { jobs },
  };
}

/** That this pull request's own code waits for `/ok-to-test` is said by the trust feature. */
function whyJobsWait(context: Context<Jobs>, jobs: readonly JobStatus[]): string | undefined {
  const isWaiting = jobs.some(
    ({ state, isExternal }) => !isExternal && (state === "missing" || state === "stale"),
  );
  const cause = isWaiting && mayRunCode(context) ? holdUp(context) : undefined;
  return cause && `**Jobs wait.** ${cause.reason} ${cause.nextStep}`;
}

export const jobs: Feature<Jobs> = {
  ...JOBS,
  summary: "The jobs that test a pull request. [Jobs](jobs.md) explains them.",
  runsOn: "pull requests",
  settings,
  initialState: () => ({ requests: [], runs: [], externalRuns: [], reported: [], abandoned: [] }),
  onSignal(context, signal) {
    if (!("rerun" in signal) || signal.sha !== context.thread.head.sha) return undefined;
    const idle = jobStatuses(context).filter(({ state }) => state !== "running");
    requestJobs(
      context,
      signal.rerun.filter((job) => idle.some(({ name }) => name === job)),
      signal.cause,
    );
    return undefined;
  },
  rule,
};
