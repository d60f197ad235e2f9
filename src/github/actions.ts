import type { RerunTarget } from "../model/checks.ts";
import { type GitHub, repoParameters } from "./client.ts";
import type { RepoName } from "./repository.ts";

const RERUN_ROUTES = {
  run: "POST /repos/{owner}/{repo}/actions/runs/{id}/rerun",
  "failed-jobs": "POST /repos/{owner}/{repo}/actions/runs/{id}/rerun-failed-jobs",
  job: "POST /repos/{owner}/{repo}/actions/jobs/{id}/rerun",
};

export async function rerun(github: GitHub, repo: RepoName, target: RerunTarget): Promise<void> {
  const id = target.kind === "job" ? target.jobId : target.runId;
  await github.rest(RERUN_ROUTES[target.kind], { ...repoParameters(repo), id });
}

export async function readRunProgress(
  github: GitHub,
  repo: RepoName,
  id: number,
): Promise<{ attempt: number; isFinished: boolean }> {
  const run = await github.rest<{ run_attempt: number; status: string }>(
    "GET /repos/{owner}/{repo}/actions/runs/{id}",
    { ...repoParameters(repo), id },
  );
  return { attempt: run.run_attempt, isFinished: run.status === "completed" };
}

export async function approveRun(github: GitHub, repo: RepoName, id: number): Promise<void> {
  await github.rest("POST /repos/{owner}/{repo}/actions/runs/{id}/approve", {
    ...repoParameters(repo),
    id,
  });
}

/** By run id, for a server whose GraphQL does not tell them. */
export async function readRunAttempts(
  github: GitHub,
  repo: RepoName,
  sha: string,
): Promise<Map<number, number>> {
  const attempts = new Map<number, number>();
  const pages = github.pages<{ workflow_runs: { id: number; run_attempt: number }[] }>(
    "GET /repos/{owner}/{repo}/actions/runs",
    { ...repoParameters(repo), head_sha: sha },
  );
  for await (const page of pages) {
    for (const run of page.workflow_runs) attempts.set(run.id, run.run_attempt);
  }
  return attempts;
}
