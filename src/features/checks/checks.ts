import { type Check, jobsOf, type WorkflowRun } from "../../model/checks.ts";
import type { Blocker, Context, Feature, Wanted } from "../../model/feature.ts";
import { provenAfter } from "../../model/history.ts";
import type { Pull } from "../../model/thread.ts";
import { MINUTE } from "../../model/time.ts";
import { code, link } from "../../text/markdown.ts";
import { isAwaitingRerun } from "../reruns/queue.ts";
import { reruns } from "../reruns/reruns.ts";
import { testCommand } from "../reruns/targets.ts";
import type { Rerun } from "../reruns/types.ts";
import { ASK_FOR_OK_TO_TEST } from "../trust/trust.ts";
import { CHECKS, type Checks, isOptional, settings } from "./settings.ts";

/** How long after a push GitHub gets to create the checks that the last head had. */
export const CHECK_CREATION_TIME = 2 * MINUTE;

export function runOf(pull: Pull, check: Check): WorkflowRun | undefined {
  return pull.workflowRuns.find((run) => run.suiteId === check.checkRun?.suiteId);
}

/** A rerun keeps its run's original base, so for Actions the run's creation is what counts. */
function predatesBase(pull: Pull, check: Check): boolean {
  const run = runOf(pull, check);
  const base = pull.bases.at(-1);
  const moment = { id: run ? `run:${run.id}` : check.id, at: (run ?? check).at, isVisible: true };
  return base !== undefined && !provenAfter(moment, base);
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

function missingBlockers({ thread, settings: { required } }: Context<Checks>): Blocker[] {
  const missing = [
    ...thread.requiredChecks,
    ...required.map((name) => ({ name, appId: undefined })),
  ].filter(
    ({ name, appId }) =>
      name !== "tide" &&
      !name.startsWith("bowsprit/") &&
      !thread.checks.some(
        (check) =>
          check.name.toLowerCase() === name.toLowerCase() &&
          (!appId || !check.checkRun || check.checkRun.appId === appId),
      ),
  );
  return [...new Set(missing.map(({ name }) => name))].map((name) => ({
    kind: "check-missing",
    reason: `The required check ${code(name)} has not reported.`,
    nextStep: "Wait for it, or push again if it never starts.",
  }));
}

function rule(context: Context<Checks>): Wanted<Checks> {
  const { thread: pull, state, now } = context;
  const { waiting = [], sent = [] } = context.of(reruns)?.state ?? {};
  const awaited = [...waiting, ...sent];
  const counts = ({ name }: { name: string }): boolean =>
    !isOptional(context, context.settings, name);
  const counted = pull.checks.filter(
    (check) => check.id !== "status:tide" && counts(check) && counts(runOf(pull, check) ?? check),
  );
  const verdicts = new Map(counted.map((check) => [check, checkBlocker(pull, check, awaited)]));
  const runBlockers = pull.workflowRuns
    .filter((run) => counts(run) && !jobsOf(run, counted).some((job) => verdicts.get(job)))
    .map((run) => runBlocker(pull, run, awaited));

  if (state.sha !== pull.head.sha)
    state.expected = [...new Set([...state.expected, ...state.names])];
  state.sha = pull.head.sha;
  state.names = counted.map(({ name }) => name);
  const expectedUntil = (pull.heads.at(-1)?.learnedAt ?? 0) + CHECK_CREATION_TIME;
  state.expected = state.expected.filter(
    (name) => now < expectedUntil && !state.names.includes(name),
  );
  const expected = state.expected.map((name) => ({
    kind: "check-missing",
    reason: `${code(name)} ran on the last commit and has not started on this one.`,
    nextStep: "Wait: it gets two minutes to start.",
  }));

  const found = [...verdicts.values(), ...runBlockers].filter((blocker) => blocker !== undefined);
  return {
    blockers: [
      ...found.sort((one, other) => one.reason.localeCompare(other.reason)),
      ...missingBlockers(context),
      ...expected,
    ],
    wakeAt: expected.length > 0 ? expectedUntil : undefined,
    report: { passed: counted.filter((check) => !verdicts.get(check)) },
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
