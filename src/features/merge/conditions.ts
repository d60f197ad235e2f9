import type { Blocker, Context } from "../../model/feature.ts";
import { HOUR } from "../../model/time.ts";
import { code, plural, series } from "../../text/markdown.ts";
import { runOf, sameCheck } from "../checks/results.ts";
import { CHECKS } from "../checks/settings.ts";
import { GATE_CHECK } from "../gate/gate.ts";
import { jobStatuses } from "../jobs/status.ts";
import type { JobStatus } from "../jobs/types.ts";
import { TRUSTED } from "../wording.ts";
import { labelledMethods, methodLabel, partnersOf, queueJobs } from "./candidate.ts";
import type { Attempt, Merge } from "./types.ts";

export interface Outdated {
  checks: string[];
  jobs: JobStatus[];
}

/** Old results from before the base moved, where no queue is going to test the PR again. */
export function outdatedResults(context: Context<Merge>, { tip }: Attempt): Outdated {
  const { thread, settings, now } = context;
  const isRetested =
    settings.mode === "github-queue" || (settings.mode === "gate" && queueJobs(context).length > 0);
  if (isRetested || thread.revision.diff.mergeBase === tip.sha) return { checks: [], jobs: [] };
  const isOld = (at: number): boolean => now - at > settings.maxResultAgeHours * HOUR;
  const statuses = jobStatuses(context).filter((job) => job.isRequired && !job.overriddenBy);
  const passed = [
    ...(context.reportOf(CHECKS)?.passed ?? []),
    ...thread.checks.filter(({ name }) =>
      statuses.some(
        (job) => job.isExternal && job.state === "passed" && sameCheck(job.check, name),
      ),
    ),
  ];
  const checks = passed.filter((check) => {
    // A rerun of a workflow tests the base that its first attempt had.
    const { at } = runOf(thread, check) ?? check;
    return at < tip.since && isOld(at);
  });
  return {
    checks: [...new Set(checks.map(({ name }) => name))].sort(),
    jobs: statuses.filter(({ state, isExternal, testedWith, finishedAt = 0 }) => {
      // A result that was carried over from an earlier bot does not name its base.
      const hasMoved = testedWith ? testedWith.baseSha !== tip.sha : finishedAt < tip.since;
      return state === "passed" && !isExternal && hasMoved && isOld(finishedAt);
    }),
  };
}

function outdatedBlockers({ thread, settings }: Context<Merge>, outdated: Outdated): Blocker[] {
  const blocker = (names: string[], nextStep: string): Blocker[] => {
    const age = plural(settings.maxResultAgeHours, "hour");
    const reason = `${series(names.map(code))} passed over ${age} ago, and ${code(thread.base.ref)} has moved since.`;
    return names.length > 0 ? [{ kind: "result-outdated", reason, nextStep }] : [];
  };
  return [
    ...blocker(outdated.checks, "Push, or close and reopen the PR, to start a new run."),
    ...blocker(
      outdated.jobs.map(({ name }) => name),
      "That is tested again once nothing else blocks, or on `/test all`.",
    ),
  ];
}

function untestedBlockers(context: Context<Merge>): Blocker[] {
  const isTested =
    Boolean(context.reportOf(CHECKS)?.passed.length) ||
    jobStatuses(context).some(
      ({ isRequired, state, overriddenBy }) => isRequired && (state === "passed" || overriddenBy),
    );
  const isExplained = context.blockers.some(({ kind }) => /^(check|job)-/.test(kind));
  if (isTested || isExplained || context.settings.withoutChecks) return [];
  return [
    {
      kind: "no-checks",
      reason: "No check or job that counts has run on this commit.",
      nextStep: "Wait for one. To merge untested changes, set `merge.withoutChecks: true`.",
    },
  ];
}

function gitHubQueueBlockers(context: Context<Merge>): Blocker[] {
  const { requiredChecks, base } = context.thread;
  const found: Blocker[] = [];
  if (partnersOf(context).length > 0) {
    found.push({
      kind: "cycle-unsupported",
      reason: "GitHub's merge queue cannot merge PRs that need each other as one.",
      nextStep: "Break the cycle of `Depends-On` lines, or use the merge mode `gate`.",
    });
  }
  if (queueJobs(context).length > 0 && !requiredChecks.some(({ name }) => name === GATE_CHECK)) {
    found.push({
      kind: "gate-not-required",
      reason:
        "GitHub's merge queue would merge it without waiting for the jobs on its merge group.",
      nextStep: `An admin can make ${code(GATE_CHECK)} a required check of ${code(base.ref)}, and then comment \`/refresh\`.`,
    });
  }
  return found;
}

/** What stands in the way only because Bowsprit is the one to merge. */
export function mergeBlockers(
  context: Context<Merge>,
  { failure }: Attempt,
  outdated: Outdated,
): Blocker[] {
  const { thread, settings } = context;
  const found = [...untestedBlockers(context), ...outdatedBlockers(context, outdated)];
  const methods = labelledMethods(thread);
  if (methods.length > 1) {
    found.push({
      kind: "merge-method",
      reason: `The labels ${series(methods.map(methodLabel).map(code))} ask for different merges.`,
      nextStep: "Remove all but one.",
    });
  }
  if (settings.mode === "github-queue") found.push(...gitHubQueueBlockers(context));
  // One queue would carry both, and so run each owner's jobs on code that the other chose.
  if (partnersOf(context).some(({ repo }) => repo.owner !== context.repo.owner)) {
    found.push({
      kind: "cycle-unsupported",
      reason: "PRs that need each other can merge as one only within one owner's repositories.",
      nextStep: "Break the cycle of `Depends-On` lines.",
    });
  }
  if (failure) {
    const nextStep = `Push a fix, or try again with \`/requeue\`, as the author and ${TRUSTED.toLowerCase()} can.`;
    found.push({ kind: "queue-failed", reason: failure, nextStep, waitsFor: [thread.author] });
  }
  return found;
}
