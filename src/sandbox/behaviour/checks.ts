import { checkRunJson, statusJson, suiteJson } from "../json/checks.ts";
import { commitJson, encodePath, simpleCommitJson } from "../json/git.ts";
import { demand } from "../state/access.ts";
import { ApiError, invalid, limitLength } from "../state/errors.ts";
import { change, present } from "../state/history.ts";
import {
  BRANCHES,
  latestRuns,
  requireCommit,
  rulesFor,
  sameName,
  suitesOn,
} from "../state/queries.ts";
import type { Account, App, Caller, CheckRun, CheckSuite, Repo, Status } from "../state/types.ts";
import { emit } from "./events.ts";

export const CONCLUSIONS = [
  "success",
  "failure",
  "neutral",
  "cancelled",
  "skipped",
  "timed_out",
  "action_required",
] as const;

/** What an App may send about a check run, through either API. */
export interface CheckReport {
  name?: string;
  status?: string;
  conclusion?: string;
  externalId?: string;
  detailsUrl?: string;
  startedAt?: string;
  completedAt?: string;
  output?: { title: string; summary: string; text?: string | null; annotations?: object[] | null };
  actions?: { label: string; description: string; identifier: string }[];
}

const MAX_OUTPUT_BYTES = 65_535;
const MAX_PER_NAME = 1000;

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  lists.set(key, [...(lists.get(key) ?? []), item]);
}

export function addSuite(repo: Repo, app: App, oid: string): CheckSuite {
  const suite = repo.world.add<CheckSuite>("CheckSuite", () => ({ repo, app, oid, runs: [] }));
  append(repo.suites, oid, suite);
  return suite;
}

export function announceCheck(run: CheckRun, action: string, sender: Account): void {
  const check_run = { ...checkRunJson(run), check_suite: suiteJson(run.suite) };
  emit(run.repo, "check_run", sender, { action, check_run });
}

export function addCheckRun(suite: CheckSuite, name: string): CheckRun {
  const { repo } = suite;
  const run = repo.world.add<CheckRun>("CheckRun", () => ({
    repo,
    suite,
    name,
    status: "queued",
    conclusion: null,
    externalId: null,
    detailsUrl: null,
    startedAt: repo.world.clock.timestamp(),
    completedAt: null,
    title: null,
    summary: null,
    text: null,
    annotations: [],
  }));
  suite.runs.push(run);
  const namesakes = present.all(suite.runs).filter((other) => other.name === name);
  for (const old of namesakes.slice(0, -MAX_PER_NAME)) change(old, { deleted: true });
  return run;
}

/** A completed run stays completed: GitHub accepts another status and ignores it. */
export function applyReport(run: CheckRun, report: CheckReport): void {
  const { output } = report;
  const conclusion = report.conclusion ?? run.conclusion;
  const completedAt = report.conclusion ? run.repo.world.clock.timestamp() : run.completedAt;
  change(run, {
    name: report.name ?? run.name,
    status: conclusion ? "completed" : (report.status ?? run.status),
    conclusion,
    externalId: report.externalId ?? run.externalId,
    detailsUrl: report.detailsUrl ?? run.detailsUrl,
    startedAt: report.startedAt ?? run.startedAt,
    completedAt: report.completedAt ?? completedAt,
    ...(output && { title: output.title, summary: output.summary, text: output.text ?? null }),
    annotations: [...run.annotations, ...(output?.annotations ?? [])],
  });
}

function checkReport({ status, conclusion, completedAt, output, actions = [] }: CheckReport): void {
  const refuse = (field: string, message: string): Error => invalid("CheckRun", field, message);
  if (status && !["queued", "in_progress", "completed"].includes(status))
    throw refuse("status", `Only GitHub Actions can set the status ${status}`);
  if (conclusion && !CONCLUSIONS.some((known) => known === conclusion))
    throw refuse("conclusion", `Only GitHub can set the conclusion ${conclusion}`);
  if ((status === "completed" || completedAt) && !conclusion)
    throw refuse("conclusion", "conclusion is required when the run is completed");
  for (const field of ["summary", "text"] as const) {
    if (Buffer.byteLength(output?.[field] ?? "") > MAX_OUTPUT_BYTES) {
      throw refuse(field, `${field} exceeds a maximum bytesize of ${MAX_OUTPUT_BYTES}`);
    }
  }
  if ((output?.annotations?.length ?? 0) > 50)
    throw refuse("annotations", "No more than 50 annotations are allowed");
  if (actions.length > 3) throw refuse("actions", "No more than 3 actions are allowed");
  for (const { label, description, identifier } of actions) {
    limitLength("CheckRun", "label", label, 20);
    limitLength("CheckRun", "description", description, 40);
    limitLength("CheckRun", "identifier", identifier, 20);
  }
}

function reportingApp(caller: Caller, repo: Repo): App {
  if (!("app" in caller)) throw new ApiError(403, "You must authenticate via a GitHub App.");
  demand(caller, repo, "checks:write");
  return caller.app;
}

export async function createCheckRun(
  caller: Caller,
  repo: Repo,
  sha: string,
  name: string,
  report: CheckReport,
): Promise<CheckRun> {
  const app = reportingApp(caller, repo);
  checkReport(report);
  const { oid } = await requireCommit(repo, sha);
  const suite =
    suitesOn(repo, oid).find((known) => known.app === app && !known.workflowRun) ??
    addSuite(repo, app, oid);
  const run = addCheckRun(suite, name);
  applyReport(run, report);
  announceCheck(run, "created", caller.account);
  if (run.conclusion) announceCheck(run, "completed", caller.account);
  return run;
}

export function updateCheckRun(caller: Caller, run: CheckRun, report: CheckReport): void {
  const app = reportingApp(caller, run.repo);
  if (app !== run.suite.app) {
    throw new ApiError(
      403,
      `Invalid app_id \`${app.id}\` - check run can only be modified by the GitHub App that created it.`,
    );
  }
  checkReport(report);
  applyReport(run, report);
  if (report.conclusion) announceCheck(run, "completed", caller.account);
}

/** For a person this is the "Re-run" button. It only tells the App that owns the run. */
export function rerequestCheckRun(caller: Caller, run: CheckRun): void {
  demand(caller, run.repo, "checks:write");
  if ("app" in caller && caller.app !== run.suite.app)
    throw new ApiError(403, "This check run does not belong to the authenticated GitHub App");
  if (!run.conclusion) throw new ApiError(422, "This check run is not yet completed");
  if (run.suite.app === run.repo.world.app) announceCheck(run, "rerequested", caller.account);
}

/** For a person this is "Re-run all checks". */
export async function rerequestCheckSuite(caller: Caller, suite: CheckSuite): Promise<void> {
  const { repo } = suite;
  demand(caller, repo, "checks:write");
  if ("app" in caller && caller.app !== suite.app)
    throw new ApiError(403, "This check suite does not belong to the authenticated GitHub App");
  if (suite.app !== repo.world.app) return;
  const check_suite = {
    ...suiteJson(suite),
    before: null,
    after: null,
    head_commit: simpleCommitJson(await requireCommit(repo, suite.oid)),
    latest_check_runs_count: latestRuns(suite, present).length,
    check_runs_url: `${repo.apiUrl}/check-suites/${suite.id}/check-runs`,
  };
  emit(repo, "check_suite", caller.account, { action: "rerequested", check_suite });
}

type StatusReport = Pick<Status, "state" | "context" | "description" | "targetUrl">;

export async function createStatus(
  caller: Caller,
  repo: Repo,
  sha: string,
  report: StatusReport,
): Promise<Status> {
  demand(caller, repo, "statuses:write");
  limitLength("Status", "description", report.description, 140);
  const commit = await requireCommit(repo, sha);
  const { oid } = commit;
  const earlier =
    repo.statuses.get(oid)?.filter(({ context }) => sameName(context, report.context)) ?? [];
  if (earlier.length >= MAX_PER_NAME)
    throw invalid(
      "Status",
      "context",
      "This SHA and context has reached the maximum number of statuses.",
    );
  const status = repo.world.add<Status>("StatusContext", () => ({
    repo,
    oid,
    creator: caller.account,
    ...report,
  }));
  append(repo.statuses, oid, status);
  const branches = present
    .all(repo.refs.values())
    .filter((ref) => ref.oid === oid && ref.name.startsWith(BRANCHES))
    .map((ref) => ref.name.slice(BRANCHES.length))
    .map((name) => ({
      name,
      commit: { sha: oid, url: `${repo.apiUrl}/commits/${encodePath(name)}` },
      protected: rulesFor(repo, name).length > 0,
    }));
  const { url: _url, node_id: _nodeId, ...shared } = statusJson(status);
  emit(repo, "status", caller.account, {
    ...shared,
    sha: oid,
    name: repo.fullName,
    commit: commitJson(repo, commit),
    branches,
  });
  return status;
}
