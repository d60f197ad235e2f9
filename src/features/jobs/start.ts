import { buildId, type BuildsetRequest, type JobSpec } from "../../model/builds.ts";
import type { Context } from "../../model/feature.ts";
import { digest } from "../../text/digest.ts";
import { DEPENDS_ON, withDependencies } from "../depends-on/types.ts";
import { runnable } from "../depends-on/vouching.ts";
import { trust } from "../trust/trust.ts";
import type { Cancellation } from "./cancel.ts";
import { holdUp } from "./hold-ups.ts";
import { hasFailedOnThisCode, presentCoverage } from "./runs.ts";
import { reachable, specsFor } from "./select.ts";
import { jobStatuses } from "./status.ts";
import { JOBS, type Jobs, type JobsState, type Sighting } from "./types.ts";

type Request = Omit<JobsState["requests"][number], "sha">;

const VOUCHED = "/ok-to-test";

/** Asks for jobs on this head. All that one decision asks for starts as one buildset. */
export function requestJobs({ state, thread }: Context<Jobs>, jobs: string[], cause: string): void {
  if (jobs.length > 0) state.requests.push({ jobs, cause, sha: thread.head.sha });
}

/** Only a change makes the automatic jobs due, so merely looking at a pull request starts none. */
export function noteChanges(context: Context<Jobs>): void {
  const { state, thread, data } = context;
  const word = context.of(trust)?.state.word;
  const sighting: Sighting = {
    sha: thread.head.sha,
    target: thread.revision.target,
    isOpen: thread.state === "open",
    isDraft: thread.isDraft,
    vouch: word?.covers ? word.id : state.seen?.vouch,
  };
  state.due = triggerOf(state.seen, sighting, thread.isProposed) ?? state.due;
  if (context.isShadow || !sighting.isOpen || data.plan.length === 0) state.due = undefined;
  if (sighting.sha !== state.seen?.sha) state.reported = [];
  state.seen = sighting;
}

function triggerOf(
  before: Sighting | undefined,
  now: Sighting,
  isProposed: boolean,
): string | undefined {
  if (now.vouch !== before?.vouch) return VOUCHED;
  if (!before) return isProposed ? "push" : undefined;
  if (now.sha !== before.sha) return "push";
  if (now.target !== before.target) return "a new base branch";
  if (!before.isOpen) return "reopening";
  return before.isDraft && !now.isDraft ? "marking it ready" : undefined;
}

/** Starts what was asked for, what is due and what is stale, in place of their earlier runs. */
export function startWanted(
  context: Context<Jobs>,
): { request: BuildsetRequest; replaced: Cancellation[] } | undefined {
  const { state, thread, data } = context;
  // What the read does not show yet may be a new dependency, or an `/ok-to-test cancel`.
  if (context.lag !== "none") return undefined;
  const asked = state.requests.splice(0).filter(({ sha }) => sha === thread.head.sha);
  if (context.isShadow || thread.state !== "open" || holdUp(context)) return undefined;
  const requests = [...asked, ...takeAutomatic(context)].filter(({ jobs }) => jobs.length > 0);
  const names = withRunningChildren(
    context,
    requests.flatMap(({ jobs }) => jobs),
  );
  const specs = specsFor(data.plan, names);
  if (specs.length === 0) return undefined;
  const request = buildsetFor(
    context,
    specs,
    [...new Set(requests.map(({ cause }) => cause))].join(", "),
  );
  return { request, replaced: recordRuns(context, request) };
}

function takeAutomatic(context: Context<Jobs>): Request[] {
  const { state, thread } = context;
  const { due } = state;
  state.due = undefined;
  if (thread.isDraft && due !== VOUCHED) return [];
  const jobs = jobStatuses(context).filter((job) => !job.isExternal && !job.overriddenBy);
  const untested = jobs.filter(
    (job) => job.isAutomatic && (job.state === "missing" || job.result === "CANCELED"),
  );
  const stale = jobs.filter((job) => job.state === "stale");
  return [
    ...(due ? [{ jobs: untested.map(({ name }) => name), cause: due }] : []),
    { jobs: stale.map(({ name }) => name), cause: "a stale result" },
  ];
}

/** Restarting a job takes its outputs away from the unfinished jobs that need it. */
function withRunningChildren({ state, data }: Context<Jobs>, names: readonly string[]): string[] {
  const isRunning = (name: string): boolean =>
    state.runs.some((run) => run.job === name && !run.outcome);
  const childrenOf = (parent: string): string[] =>
    data.plan
      .filter(
        ({ entry, parents }) =>
          parents.includes(parent) && isRunning(parent) && isRunning(entry.name),
      )
      .map(({ entry }) => entry.name);
  return [...reachable(names, childrenOf)];
}

function buildsetFor(context: Context<Jobs>, jobs: JobSpec[], cause: string): BuildsetRequest {
  const { repo, thread, state, now } = context;
  const { number, head, base, author, title } = thread;
  const own = {
    repo,
    base: { ref: base.ref, sha: base.tip },
    pulls: [{ number, sha: head.sha, author, title, headRef: head.ref }],
  };
  const dependencies = context.of(DEPENDS_ON)?.data.all ?? [];
  const ref = { repoId: repo.id, number };
  return {
    id: digest([ref, head.sha, now, state.runs.map((run) => run.buildId)]),
    pipeline: "check",
    subject: { ...ref, sha: head.sha },
    ...withDependencies(
      own,
      dependencies.flatMap((each) => runnable(context, each) ?? []),
    ),
    jobs,
    cause,
    watchers: [{ thread: ref, feature: JOBS.name }],
  };
}

function recordRuns(context: Context<Jobs>, { id, jobs, cause }: BuildsetRequest): Cancellation[] {
  const { state, thread, now } = context;
  const earlier = state.runs.filter((run) => jobs.some(({ name }) => name === run.job));
  const runs = jobs.map(({ name }, index) => ({
    job: name,
    buildsetId: id,
    buildId: buildId(id, index),
    requestedAt: now,
    cause,
    sha: thread.head.sha,
    target: thread.revision.target,
    baseSha: thread.base.tip,
    ...presentCoverage(context),
    followsFailure: earlier.some((run) => run.job === name && hasFailedOnThisCode(context, run)),
  }));
  state.runs = [...state.runs.filter((run) => !earlier.includes(run)), ...runs];
  return earlier
    .filter((run) => !run.outcome)
    .map((run) => ({ run, reason: `Restarted for ${cause}.` }));
}
