import type { JobSpec } from "../../model/builds.ts";
import type { Context } from "../../model/feature.ts";
import { changedPaths, hasLabel, type Pull } from "../../model/thread.ts";
import { digest } from "../../text/digest.ts";
import { DEPENDS_ON, type Dependency } from "../depends-on/types.ts";
import { pathsOf, reachable, selectJobs } from "../jobs/select.ts";
import { jobStatuses } from "../jobs/status.ts";
import { JOBS } from "../jobs/types.ts";
import { pagesUrl } from "../pages/links.ts";
import { METHODS, type Method, type Mode } from "./settings.ts";
import type { Attempt, Candidate, Merge, MergeState } from "./types.ts";

export function methodLabel(method: Method): string {
  return `tide/merge-method-${method}`;
}

export function labelledMethods(pull: Pull): Method[] {
  return METHODS.filter((method) => hasLabel(pull, methodLabel(method)));
}

export function partnersOf(context: Context<Merge>): Dependency[] {
  const dependencies = context.of(DEPENDS_ON)?.data.all ?? [];
  return dependencies.filter(({ isInCycle }) => isInCycle);
}

/** The automatic jobs that can block this pull request, and those that they need. */
export function requiredJobs(context: Context<Merge>): JobSpec[] {
  const { thread } = context;
  const declared = context.of(JOBS)?.settings;
  if (!declared || thread.state !== "open") return [];
  const jobs = selectJobs(declared, {
    branch: thread.base.ref,
    paths: pathsOf(thread.revision.diff),
  });
  const needed = reachable(
    jobStatuses(context).flatMap((job) => (job.isRequired && !job.overriddenBy ? job.name : [])),
    (name) => jobs.find((job) => job.name === name)?.needs ?? [],
  );
  return jobs.filter(({ name }) => needed.has(name));
}

export function queueJobs(context: Context<Merge>): JobSpec[] {
  return context.settings.mode === "direct" ? [] : requiredJobs(context);
}

function passedOn(context: Context<Merge>, jobs: readonly JobSpec[]): string | undefined {
  const statuses = jobStatuses(context);
  const bases = jobs.map(({ name }) => {
    const { state, testedWith } = statuses.find((job) => job.name === name) ?? {};
    return state === "passed" && testedWith?.dependencies.length === 0
      ? testedWith.baseSha
      : undefined;
  });
  return new Set(bases).size === 1 ? bases[0] : undefined;
}

export function toCandidate(
  context: Context<Merge>,
  mode: Mode,
  attempt: Attempt,
  { queue, since }: Required<MergeState>["enrolment"],
): Candidate {
  const { thread, repo, settings, state } = context;
  const { number, head, author, title } = thread;
  const jobs = queueJobs(context);
  const urgency = settings.priority.findIndex((set) => set.every((name) => hasLabel(thread, name)));
  const changesWorkflows = changedPaths(thread.revision.diff).some((path) =>
    /^\.github(\/workflows(\/|$)|$)/i.test(path),
  );
  return {
    ref: { repoId: repo.id, number },
    ticket: state.tickets,
    readySince: since,
    queue,
    mode,
    window: settings.window,
    repo,
    base: thread.base.ref,
    pull: { number, sha: head.sha, author, title, headRef: head.ref },
    method: labelledMethods(thread)[0] ?? settings.method,
    jobs,
    jobsDigest: digest([jobs, attempt.requeues]),
    passedOn: passedOn(context, jobs),
    cycle: partnersOf(context).map((partner) => ({
      repoId: partner.repo.id,
      number: partner.number,
      sha: partner.head.sha,
    })),
    priority: urgency < 0 ? Number.MAX_SAFE_INTEGER : urgency,
    promotedAt: attempt.promotedAt ?? 0,
    mayUseScratchBranch: !head.isFork || (thread.revision.diff.isWhole && !changesWorkflows),
    pagesUrl: pagesUrl(context),
  };
}
