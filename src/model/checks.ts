import type { Login } from "./people.ts";

export type CheckState = "pending" | "passed" | "failed";

/** A check run or a commit status that someone else reports. */
export interface Check {
  /** `status:CONTEXT` or `check:ID`. */
  id: string;
  name: string;
  sha: string;
  state: CheckState;
  url: string | undefined;
  by: Login;
  /** When it started, or for a status when it was posted. */
  at: number;
  completedAt?: number;
  /** Orders the statuses of one second. Only webhooks tell it. */
  serial?: number;
  /** Absent for a status. In Actions, a check run's id is also its job's id. */
  checkRun?: { id: number; appId: number; suiteId: number };
}

export interface WorkflowRun {
  id: number;
  suiteId: number;
  sha: string;
  name: string;
  /** The workflow's file name, such as `ci.yml`. */
  file: string;
  event: string;
  attempt: number;
  state: CheckState | "awaiting-approval";
  url: string;
  at: number;
}

export interface RequiredCheck {
  name: string;
  /** Set when only this App's result satisfies the rule. */
  appId?: number;
}

export interface CheckResults {
  checks: Check[];
  workflowRuns: WorkflowRun[];
}

/** Runs for other events can share a head commit, but say nothing about the pull request. */
const PULL_EVENTS = /^(push|pull_request.*)$/;

const PROGRESS = { "awaiting-approval": 0, pending: 1, passed: 2, failed: 2 };

export function checkRunState(status: string, conclusion: string | null): CheckState {
  if (status.toLowerCase() !== "completed") return "pending";
  return /^(success|neutral|skipped)$/i.test(conclusion ?? "") ? "passed" : "failed";
}

export function workflowRunState(status: string, conclusion: string | null): WorkflowRun["state"] {
  const awaitsApproval = [status, conclusion].some((word) => /^action_required$/i.test(word ?? ""));
  return awaitsApproval ? "awaiting-approval" : checkRunState(status, conclusion);
}

export function statusState(state: string): CheckState {
  if (/^success$/i.test(state)) return "passed";
  return /^(pending|expected)$/i.test(state) ? "pending" : "failed";
}

/** Keeps the latest attempt of each check and workflow, in whatever order they were reported. */
export function latestResults(sha: string, ...sources: CheckResults[]): CheckResults {
  const allRuns = sources.flatMap((source) => source.workflowRuns).filter((run) => run.sha === sha);
  const workflowRuns = latestBy(
    allRuns.filter((run) => PULL_EVENTS.test(run.event)),
    (run) => `${run.event} ${run.file}`,
    (run) => [run.id, run.attempt, PROGRESS[run.state]],
  );
  const supersededSuites = new Set(allRuns.map((run) => run.suiteId));
  for (const run of workflowRuns) supersededSuites.delete(run.suiteId);
  const checks = latestBy(
    sources
      .flatMap((source) => source.checks)
      .filter((check) => check.sha === sha && !supersededSuites.has(check.checkRun?.suiteId ?? 0)),
    ({ id, name, checkRun }) => (checkRun ? `${checkRun.suiteId} ${name}` : id),
    ({ at, state, serial = 0, checkRun }) =>
      checkRun ? [checkRun.id, PROGRESS[state]] : [at, serial],
  );
  return { checks, workflowRuns };
}

/** On a tie the later item wins. */
function latestBy<Item>(
  items: readonly Item[],
  identity: (item: Item) => string,
  rank: (item: Item) => number[],
): Item[] {
  const latest = new Map<string, Item>();
  for (const item of items) {
    const rival = latest.get(identity(item));
    const rivalRank = rival ? rank(rival) : [];
    const lead = rank(item).map((value, index) => value - (rivalRank[index] ?? value));
    if ((lead.find((difference) => difference !== 0) ?? 0) >= 0) latest.set(identity(item), item);
  }
  return [...latest.values()];
}

export function jobsOf(run: WorkflowRun, checks: readonly Check[]): Check[] {
  return checks.filter((check) => check.checkRun?.suiteId === run.suiteId);
}

export type RerunTarget =
  { kind: "run" | "failed-jobs"; runId: number } | { kind: "job"; runId: number; jobId: number };
