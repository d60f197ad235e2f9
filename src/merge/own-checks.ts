import type { GitHub } from "../github/client.ts";
import { GitHubError } from "../github/errors.ts";
import { sendWrites } from "../github/writes.ts";
import type { Repo } from "../model/thread.ts";
import type { Write } from "../model/writes.ts";

/** Gives the id of what each write created, and throws unless all were done. */
export async function writeChecks(
  github: GitHub,
  writes: readonly Write[],
): Promise<(string | undefined)[]> {
  return (await sendWrites(github, writes)).map((result) => {
    if (result.kind === "done") return result.id;
    if (result.kind === "postponed") throw result.error;
    throw result.kind === "refused"
      ? new GitHubError(result.message, 422)
      : new GitHubError(result.error.message, 0);
  });
}

/** A branch wants its required checks on the commit that lands, which is not the head. */
export async function repeatChecks(
  github: GitHub,
  repo: Repo,
  sha: string,
  names: readonly string[],
): Promise<void> {
  const verdict = {
    state: "success",
    title: "Ready to merge",
    summary: "This check is green on the pull request, which has passed the merge queue.",
  } as const;
  await writeChecks(
    github,
    names.map((name) => ({
      kind: "create-check",
      repoId: repo.nodeId,
      sha,
      report: { name, ...verdict },
    })),
  );
}
