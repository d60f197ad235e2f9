import { type Check, jobsOf, type WorkflowRun } from "../../model/checks.ts";
import type { Blocker, Context, Feature, Wanted } from "../../model/feature.ts";
import type { Pull } from "../../model/thread.ts";
import { MINUTE } from "../../model/time.ts";
import { code, link } from "../../text/markdown.ts";
import { DCO_CHECK, dco } from "../dco/dco.ts";
import { isOwnCheck, jobStatuses } from "../jobs/status.ts";
import type { JobStatus } from "../jobs/types.ts";
import { overrideOf } from "../override/waivers.ts";
import { isAwaitingRerun } from "../reruns/queue.ts";
import { reruns } from "../reruns/reruns.ts";
import type { Rerun } from "../reruns/types.ts";
import { earlierResult } from "../takeover/carried.ts";
import { ASK_FOR_OK_TO_TEST } from "../trust/trust.ts";
import { testCommand } from "../wording.ts";
import { predatesBase, runOf, sameCheck } from "./results.ts";
import { CHECKS, type Checks, isOptional, isRequired, settings } from "./settings.ts";

/** How long after a push GitHub gets to create the checks that the last head had. */
export const CHECK_CREATION_TIME = 2 * MINUTE;

interface Finding {
  subject: { name: string };
  blocker: Blocker;
}

function running(name: string): Blocker {
  return { kind: "check-pending", reason: `${code(name)} is running.`, nextStep: "Wait for it." };
}

function failed(pull: Pull, name: string, url: string | undefined, retry: string): Blocker {
  const reason = `${link(code(name), url ?? "")} failed.`;
  return {
    kind: "check-failed",
    reason,
    nextStep: `Push a fix, or ${retry}.`,
    waitsFor: [pull.author],
  };
}

function checkBlocker(pull: Pull, check: Check, awaited: readonly Rerun[]): Blocker | undefined {
  const run = runOf(pull, check);
  if (check.state === "pending" || (run && isAwaitingRerun(awaited, run.id, check.name))) {
    return running(check.name);
  }
  if (predatesBase(pull, check)) {
    return {
      kind: "check-stale",
      reason: `${code(check.name)} ran before the base became ${code(pull.base.ref)}.`,
      nextStep: "Push, or close and reopen the PR, to start a new run.",
      waitsFor: [pull.author],
    };
  }
  if (check.state === "passed") return undefined;
  const retry = run
    ? `comment \`/retest\` or ${testCommand(check.name)}`
    : "run it again in its own CI";
  return failed(pull, check.name, check.url, retry);
}

/** What a run's jobs do not tell: that it never started, or that more jobs may follow. */
function runBlocker(pull: Pull, run: WorkflowRun, awaited: readonly Rerun[]): Blocker | undefined {
  if (run.state === "awaiting-approval") {
    return {
      kind: "ok-to-test",
      reason: `${code(run.name)} waits for permission to run.`,
      nextStep: ASK_FOR_OK_TO_TEST,
    };
  }
  if (run.state === "pending" || isAwaitingRerun(awaited, run.id)) return running(run.name);
  const isExplained = jobsOf(run, pull.checks).some((job) => job.state === "failed");
  return run.state === "failed" && !isExplained
    ? failed(pull, run.name, run.url, "comment `/retest`")
    : undefined;
}

function missingChecks(context: Context<Checks>, jobs: readonly JobStatus[]): string[] {
  const { thread, settings: own } = context;
  const required = [
    ...thread.requiredChecks,
    ...own.required.map((name) => ({ name, appId: undefined })),
  ];
  const missing = required.filter(
    ({ name, appId }) =>
      name !== "tide" &&
      !name.startsWith("bowsprit/") &&
      !(context.of(dco) && sameCheck(name, DCO_CHECK)) &&
      !isOwnCheck(context, { name, appId }) &&
      !jobs.some(
        (job) => job.isExternal && job.state === "missing" && sameCheck(job.check, name),
      ) &&
      !thread.checks.some(
        (check) =>
          sameCheck(check.name, name) &&
          (!appId || !check.checkRun || check.checkRun.appId === appId),
      ),
  );
  return [...new Set(missing.map(({ name }) => name))];
}

/** What others report, leaving out what is optional or overridden, and the results of external jobs. */
function assess(context: Context<Checks>): { counted: Check[]; findings: Finding[] } {
  const { thread: pull } = context;
  const { waiting = [], sent = [] } = context.of(reruns)?.state ?? {};
  const awaited = [...waiting, ...sent];
  const jobs = jobStatuses(context);
  const counts = ({ name }: { name: string }): boolean =>
    !isOptional(context, context.settings, name) &&
    !overrideOf(context, name) &&
    !jobs.some((job) => job.isExternal && sameCheck(job.check, name));
  const isExcusedByRun = (check: Check): boolean => {
    const run = runOf(pull, check);
    if (!run || counts(run)) return false;
    return (
      Boolean(overrideOf(context, run.name)) || !isRequired(context, context.settings, check.name)
    );
  };
  const replaced = jobs.map((job) => !job.isExternal && earlierResult(context, job.name));
  const counted = pull.checks.filter(
    (check) =>
      check.id !== "status:tide" &&
      !replaced.includes(check) &&
      counts(check) &&
      !isExcusedByRun(check),
  );
  const verdicts = new Map(counted.map((check) => [check, checkBlocker(pull, check, awaited)]));
  const ofRuns = pull.workflowRuns
    .filter((run) => counts(run) && !jobsOf(run, counted).some((job) => verdicts.get(job)))
    .map((run) => [run, runBlocker(pull, run, awaited)] as const);
  const found = [...verdicts, ...ofRuns]
    .flatMap(([subject, blocker]) => (blocker ? [{ subject, blocker }] : []))
    .sort((one, other) => one.blocker.reason.localeCompare(other.blocker.reason));
  const missing = missingChecks(context, jobs)
    .filter((name) => !overrideOf(context, name))
    .map((name) => ({
      subject: { name },
      blocker: {
        kind: "check-missing",
        reason: `The required check ${code(name)} has not reported.`,
        nextStep: "Wait for it, or push again if it never starts.",
      },
    }));
  return { counted, findings: [...found, ...missing] };
}

/** The names of the checks and workflows that keep the gate shut. */
export function blockingChecks(context: Context<Checks>): string[] {
  return [
    ...assess(context).findings.map(({ subject }) => subject.name),
    ...context.state.expected,
  ];
}

function rule(context: Context<Checks>): Wanted<Checks> {
  const { thread: pull, state, now } = context;
  const { counted, findings } = assess(context);
  if (state.sha !== pull.head.sha)
    state.expected = [...new Set([...state.expected, ...state.names])];
  state.sha = pull.head.sha;
  state.names = counted.map(({ name }) => name);
  const expectedUntil = (pull.heads.at(-1)?.learnedAt ?? 0) + CHECK_CREATION_TIME;
  state.expected = state.expected.filter(
    (name) => now < expectedUntil && !state.names.includes(name) && !overrideOf(context, name),
  );
  const expected = state.expected.map((name) => ({
    kind: "check-missing",
    reason: `${code(name)} ran on the last commit and has not started on this one.`,
    nextStep: "Wait: it gets two minutes to start.",
  }));
  const blocking = new Set(findings.map(({ subject }) => subject));
  return {
    blockers: [...findings.map(({ blocker }) => blocker), ...expected],
    wakeAt: expected.length > 0 ? expectedUntil : undefined,
    report: { passed: counted.filter((check) => !blocking.has(check)) },
  };
}

export const checks: Feature<Checks> = {
  ...CHECKS,
  summary: "Makes the gate wait for other checks and statuses on the head.",
  runsOn: "open pull requests",
  settings,
  initialState: () => ({ sha: "", names: [], expected: [] }),
  rule,
};
