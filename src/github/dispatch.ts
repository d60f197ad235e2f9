import { type GitHub, repoParameters } from "./client.ts";
import { isRefusal, undefinedIfMissing } from "./errors.ts";
import type { RepoName } from "./repository.ts";

/** The fields that REST and the `workflow_run` webhook share. */
export interface DispatchedRun {
  id: number;
  event: string;
  display_title?: string;
  status: string | null;
  conclusion: string | null;
  html_url: string;
  actor?: { login: string } | null;
}

const WORKFLOW = "/repos/{owner}/{repo}/actions/workflows/{workflow}";
const RUN = "/repos/{owner}/{repo}/actions/runs/{id}";

/** Undefined when GitHub does not name the run, as Enterprise Server does not. */
export async function dispatchWorkflow(
  github: GitHub,
  repo: RepoName,
  request: { workflow: string; ref: string; inputs: Record<string, string> },
): Promise<{ id: number; url: string } | undefined> {
  const send = (
    extra: object,
  ): Promise<{ workflow_run_id?: number; html_url: string } | undefined> =>
    github.rest(`POST ${WORKFLOW}/dispatches`, { ...repoParameters(repo), ...request, ...extra });
  const answer = await send({ return_run_details: true }).catch((error: unknown) => {
    if (isRefusal(error, 422) && error.message.includes("return_run_details")) return send({});
    throw error;
  });
  return answer?.workflow_run_id ? { id: answer.workflow_run_id, url: answer.html_url } : undefined;
}

/** Newest first. */
export async function* listDispatchedRuns(
  github: GitHub,
  repo: RepoName,
  workflow: string,
  since: number,
): AsyncGenerator<DispatchedRun> {
  const pages = github.pages<{ workflow_runs: DispatchedRun[] }>(`GET ${WORKFLOW}/runs`, {
    ...repoParameters(repo),
    workflow,
    event: "workflow_dispatch",
    created: `>=${new Date(since).toISOString().slice(0, 19)}Z`,
  });
  try {
    for await (const page of pages) yield* page.workflow_runs;
  } catch (error) {
    undefinedIfMissing(error);
  }
}

export function readDispatchedRun(
  github: GitHub,
  repo: RepoName,
  id: string,
): Promise<DispatchedRun | undefined> {
  return github
    .rest<DispatchedRun>(`GET ${RUN}`, { ...repoParameters(repo), id })
    .catch(undefinedIfMissing);
}

/** False if there is nothing left to cancel. GitHub ends the run some time later. */
export async function cancelRun(github: GitHub, repo: RepoName, id: string): Promise<boolean> {
  try {
    await github.rest(`POST ${RUN}/cancel`, { ...repoParameters(repo), id });
    return true;
  } catch (error) {
    if (isRefusal(error, 404, 409)) return false;
    throw error;
  }
}
