import { z } from "zod";
import {
  type CheckReport,
  createCheckRun,
  createStatus,
  rerequestCheckRun,
  rerequestCheckSuite,
  updateCheckRun,
} from "../behaviour/checks.ts";
import { rerun } from "../behaviour/runs.ts";
import { type Json, userJson } from "../json/accounts.ts";
import { checkRunJson, statusJson } from "../json/checks.ts";
import { repoJson } from "../json/repos.ts";
import {
  combinedState,
  latestRuns,
  latestStatuses,
  requireCommit,
  suitesOn,
} from "../state/queries.ts";
import type { CheckRun, CheckSuite, Status } from "../state/types.ts";
import { createdReply, page, type RepoCall, repoRoute, rowOf, wanted } from "./route.ts";

const report = z
  .object({
    name: z.string(),
    status: z.string(),
    conclusion: z.string(),
    external_id: z.string(),
    details_url: z.url(),
    started_at: z.iso.datetime({ offset: true }),
    completed_at: z.iso.datetime({ offset: true }),
    output: z.object({
      title: z.string(),
      summary: z.string(),
      text: z.string().optional(),
      annotations: z.array(z.looseObject({})).optional(),
    }),
    actions: z.array(
      z.object({ label: z.string(), description: z.string(), identifier: z.string() }),
    ),
  })
  .partial();

const statusReport = z.object({
  state: z.enum(["error", "failure", "pending", "success"]),
  context: z.string().default("default"),
  description: z.string().nullable().default(null),
  target_url: z.url().nullable().default(null),
});

function toReport(sent: z.infer<typeof report>): CheckReport {
  return {
    ...sent,
    externalId: sent.external_id,
    detailsUrl: sent.details_url,
    startedAt: sent.started_at,
    completedAt: sent.completed_at,
  };
}

function checkRunOf(call: RepoCall): CheckRun {
  return rowOf<CheckRun>(call, "CheckRun", "check_run_id");
}

async function oidOf({ repo, view, param }: RepoCall): Promise<string> {
  return (await requireCommit(repo, param("ref"), view)).oid;
}

function fullStatusJson(status: Status): Json {
  return { ...statusJson(status), creator: userJson(status.creator) };
}

export const checkRoutes = [
  repoRoute("GET /commits/{ref+}/check-runs", "checks:read", async (call) => {
    const { repo, view } = call;
    const runs = suitesOn(repo, await oidOf(call), view)
      .filter(({ app }) => wanted(call, "app_id", String(app.id)))
      .flatMap((suite) =>
        call.query("filter") === "all" ? view.all(suite.runs) : latestRuns(suite, view),
      )
      .filter(
        ({ name, status }) => wanted(call, "check_name", name) && wanted(call, "status", status),
      )
      .sort((a, b) => b.id - a.id);
    return { total_count: runs.length, check_runs: page(call, runs).map(checkRunJson) };
  }),
  repoRoute("POST /check-runs", "checks:read", async ({ caller, repo, body }) => {
    const sent = await body(report.extend({ name: z.string(), head_sha: z.string() }));
    return createdReply(
      checkRunJson(await createCheckRun(caller, repo, sent.head_sha, sent.name, toReport(sent))),
    );
  }),
  repoRoute("GET /check-runs/{check_run_id}", "checks:read", (call) =>
    checkRunJson(checkRunOf(call)),
  ),
  repoRoute("PATCH /check-runs/{check_run_id}", "checks:read", async (call) => {
    updateCheckRun(call.caller, checkRunOf(call), toReport(await call.body(report)));
    return checkRunJson(checkRunOf(call));
  }),
  repoRoute("POST /check-runs/{check_run_id}/rerequest", "checks:read", (call) => {
    const check = checkRunOf(call);
    rerequestCheckRun(call.caller, check);
    if (check.suite.workflowRun) rerun(call.caller, check.suite.workflowRun, check);
    return createdReply({});
  }),
  repoRoute("POST /check-suites/{check_suite_id}/rerequest", "checks:read", async (call) => {
    await rerequestCheckSuite(call.caller, rowOf<CheckSuite>(call, "CheckSuite", "check_suite_id"));
    return createdReply({});
  }),
  repoRoute("POST /statuses/{sha}", "statuses:read", async ({ caller, repo, param, body }) => {
    const { target_url: targetUrl, ...sent } = await body(statusReport);
    return createdReply(
      fullStatusJson(await createStatus(caller, repo, param("sha"), { ...sent, targetUrl })),
    );
  }),
  repoRoute("GET /commits/{ref+}/statuses", "statuses:read", async (call) =>
    page(call, call.view.all(call.repo.statuses.get(await oidOf(call)) ?? []).reverse()).map(
      fullStatusJson,
    ),
  ),
  repoRoute("GET /commits/{ref+}/status", "statuses:read", async (call) => {
    const { repo } = call;
    const sha = await oidOf(call);
    const statuses = latestStatuses(repo, sha, call.view);
    return {
      sha,
      state: combinedState(statuses),
      total_count: statuses.length,
      statuses: page(call, statuses).map(statusJson),
      repository: repoJson(repo),
      commit_url: `${repo.apiUrl}/commits/${sha}`,
      url: `${repo.apiUrl}/commits/${sha}/status`,
    };
  }),
];
