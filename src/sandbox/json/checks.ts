import { present } from "../state/history.ts";
import { openPulls, suiteProgress } from "../state/queries.ts";
import type {
  CheckRun,
  CheckSuite,
  Pull,
  Repo,
  Status,
  Workflow,
  WorkflowRun,
} from "../state/types.ts";
import { appJson, avatarUrl, type Json, links, userJson } from "./accounts.ts";
import { encodePath, simpleCommitJson } from "./git.ts";
import { repoJson } from "./repos.ts";

/** GitHub never lists a fork's pull request beside a check or a run. */
function ownPulls({ repo, oid }: CheckSuite): Pull[] {
  return openPulls(repo).filter((pull) => pull.headOid === oid && pull.headRepo === repo);
}

function minimalPullJson(pull: Pull): Json {
  const { id, apiUrl: url, name } = pull.repo;
  return {
    id: pull.id,
    number: pull.number,
    url: `${url}/pulls/${pull.number}`,
    head: { ref: pull.headRef, sha: pull.headOid, repo: { id, url, name } },
    base: { ref: pull.baseRef, sha: pull.baseOid, repo: { id, url, name } },
  };
}

export function checkRunUrl({ repo, id }: CheckRun): string {
  return `${repo.htmlUrl}/runs/${id}`;
}

export function runUrl({ repo, id }: { repo: Repo; id: number }): string {
  return `${repo.htmlUrl}/actions/runs/${id}`;
}

function checkProgressJson(run: CheckRun): Json {
  return {
    id: run.id,
    node_id: run.nodeId,
    name: run.name,
    head_sha: run.suite.oid,
    status: run.status,
    conclusion: run.conclusion,
    started_at: run.startedAt,
    completed_at: run.completedAt,
  };
}

export function checkRunJson(run: CheckRun): Json {
  const { repo, suite, title, summary, text } = run;
  const url = `${repo.apiUrl}/check-runs/${run.id}`;
  return {
    ...checkProgressJson(run),
    url,
    html_url: checkRunUrl(run),
    details_url: run.detailsUrl ?? `${repo.world.url}/apps/${suite.app.slug}`,
    external_id: run.externalId ?? "",
    output: {
      title,
      summary,
      text,
      annotations_count: run.annotations.length,
      annotations_url: `${url}/annotations`,
    },
    check_suite: { id: suite.id },
    app: appJson(suite.app),
    pull_requests: ownPulls(suite).map(minimalPullJson),
  };
}

export function suiteJson(suite: CheckSuite): Json {
  const pulls = ownPulls(suite);
  const run = suite.workflowRun;
  return {
    id: suite.id,
    node_id: suite.nodeId,
    url: `${suite.repo.apiUrl}/check-suites/${suite.id}`,
    head_sha: suite.oid,
    head_branch: run?.headRepo === suite.repo ? run.headBranch : (pulls[0]?.headRef ?? null),
    ...suiteProgress(suite),
    app: appJson(suite.app),
    pull_requests: pulls.map(minimalPullJson),
    created_at: suite.createdAt,
    updated_at: suite.createdAt,
  };
}

export function statusJson(status: Status): Json {
  return {
    id: status.id,
    node_id: status.nodeId,
    url: `${status.repo.apiUrl}/statuses/${status.oid}`,
    avatar_url: avatarUrl(status.creator),
    state: status.state,
    context: status.context,
    description: status.description,
    target_url: status.targetUrl,
    created_at: status.createdAt,
    updated_at: status.createdAt,
  };
}

export function workflowJson({ id, nodeId, repo, name, path, createdAt }: Workflow): Json {
  return {
    id,
    node_id: nodeId,
    name,
    path,
    state: "active",
    url: `${repo.apiUrl}/actions/workflows/${id}`,
    html_url: `${repo.htmlUrl}/blob/HEAD/${encodePath(path)}`,
    badge_url: `${repo.htmlUrl}/workflows/${id}/badge.svg`,
    created_at: createdAt,
    updated_at: createdAt,
  };
}

export function workflowRunJson(run: WorkflowRun): Json {
  const { repo, workflow, suite } = run;
  const url = `${repo.apiUrl}/actions/runs/${run.id}`;
  const attempt = run.attempts.length;
  return {
    id: run.id,
    node_id: run.nodeId,
    name: workflow.name,
    display_title: run.title,
    path: workflow.path,
    workflow_id: workflow.id,
    run_number: run.number,
    run_attempt: attempt,
    event: run.event,
    status: run.status,
    conclusion: run.conclusion,
    head_branch: run.headBranch,
    head_sha: run.head.oid,
    head_commit: simpleCommitJson(run.head),
    check_suite_id: suite.id,
    check_suite_node_id: suite.nodeId,
    pull_requests: ownPulls(suite).map(minimalPullJson),
    actor: userJson(run.actor),
    triggering_actor: userJson(run.triggeringActor),
    created_at: run.createdAt,
    updated_at: run.updatedAt,
    run_started_at: run.startedAt,
    url,
    html_url: runUrl(run),
    ...links(url, {
      jobs: "/jobs",
      logs: "/logs",
      artifacts: "/artifacts",
      cancel: "/cancel",
      rerun: "/rerun",
    }),
    previous_attempt_url: attempt > 1 ? `${url}/attempts/${attempt - 1}` : null,
    check_suite_url: `${repo.apiUrl}/check-suites/${suite.id}`,
    workflow_url: `${repo.apiUrl}/actions/workflows/${workflow.id}`,
    repository: repoJson(repo),
    head_repository: repoJson(run.headRepo),
  };
}

export function jobJson(run: WorkflowRun, job: CheckRun, view = present): Json {
  const { apiUrl } = run.repo;
  return {
    ...checkProgressJson(view.see(job) ?? job),
    run_id: run.id,
    run_url: `${apiUrl}/actions/runs/${run.id}`,
    run_attempt: run.attempts.findIndex((jobs) => jobs.some(({ id }) => id === job.id)) + 1,
    workflow_name: run.workflow.name,
    head_branch: run.headBranch,
    url: `${apiUrl}/actions/jobs/${job.id}`,
    html_url: job.detailsUrl,
    check_run_url: `${apiUrl}/check-runs/${job.id}`,
    created_at: job.createdAt,
    steps: [],
    labels: [],
    runner_id: null,
    runner_name: null,
    runner_group_id: null,
    runner_group_name: null,
  };
}
