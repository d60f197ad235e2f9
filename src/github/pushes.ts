import { type GitHub, repoParameters } from "./client.ts";
import { isRefusal } from "./errors.ts";
import type { RepoName } from "./repository.ts";

/** By GitHub's clock, not the pusher's. Undefined if it has no record, or will not show it. */
export async function readLatestPush(
  github: GitHub,
  repo: RepoName,
  branch: string,
): Promise<{ sha: string; at: number } | undefined> {
  try {
    const [push] = await github.rest<{ after: string; timestamp: string }[]>(
      "GET /repos/{owner}/{repo}/activity",
      { ...repoParameters(repo), ref: `refs/heads/${branch}`, per_page: 1 },
    );
    return push && { sha: push.after, at: Date.parse(push.timestamp) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return undefined;
  }
}
