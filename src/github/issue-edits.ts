import type { Login } from "../model/people.ts";
import { type GitHub, repoParameters } from "./client.ts";
import { undefinedIfMissing } from "./errors.ts";
import type { RepoName } from "./repository.ts";

// By name, for work outside a thread's run, which has no ids at hand. Each is safe to send twice.

const ISSUE = "/repos/{owner}/{repo}/issues/{number}";

/** Creates those that the repository lacks. */
export async function addLabels(
  github: GitHub,
  repo: RepoName,
  number: number,
  labels: readonly string[],
): Promise<void> {
  await github.rest(`POST ${ISSUE}/labels`, { ...repoParameters(repo), number, labels });
}

export async function removeLabel(
  github: GitHub,
  repo: RepoName,
  number: number,
  label: string,
): Promise<void> {
  await github
    .rest(`DELETE ${ISSUE}/labels/{label}`, { ...repoParameters(repo), number, label })
    .catch(undefinedIfMissing);
}

/** GitHub leaves out, without an error, someone who cannot be assigned. */
export async function addAssignee(
  github: GitHub,
  repo: RepoName,
  number: number,
  login: Login,
): Promise<void> {
  const parameters = { ...repoParameters(repo), number, assignees: [login] };
  await github.rest(`POST ${ISSUE}/assignees`, parameters);
}
