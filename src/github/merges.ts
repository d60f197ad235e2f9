import { type GitHub, repoParameters } from "./client.ts";
import { NotShownYet, GitHubError, isRefusal } from "./errors.ts";
import type { Nodes } from "./graphql.ts";
import { queryEach, queryRepository, type RepoName } from "./repository.ts";

interface Commit {
  sha: string;
  parents: { sha: string }[];
}

/** Gives the base's new tip. GitHub can be told which head to expect, but not which base. */
export async function mergePull(
  github: GitHub,
  repo: RepoName,
  { number, sha }: { number: number; sha: string },
  method: string,
): Promise<string> {
  const merged = await github.rest<{ sha: string }>(
    "PUT /repos/{owner}/{repo}/pulls/{number}/merge",
    { ...repoParameters(repo), number, sha, merge_method: method },
  );
  return merged.sha;
}

/** Undefined for a branch that does not exist. */
export async function readTip(
  github: GitHub,
  repo: RepoName,
  branch: string,
): Promise<string | undefined> {
  const [ref] = await queryEach<{ target: { oid: string } } | null>(
    github,
    repo,
    [`refs/heads/${branch}`],
    (name) => `ref(qualifiedName: ${name}) { target { oid } }`,
  );
  return ref?.target.oid;
}

/** Where a merge call took a pull request. A read from before the merge may show an earlier base. */
export async function readMergedInto(
  github: GitHub,
  repo: RepoName,
  number: number,
): Promise<string | undefined> {
  const { pullRequest } = await queryRepository<{
    pullRequest: { baseRefName: string; merged: boolean } | null;
  }>(github, repo, {
    fields: "pullRequest(number: $number) { baseRefName merged }",
    declarations: ", $number: Int!",
    variables: { number },
  });
  if (pullRequest?.merged === false) throw new NotShownYet();
  return pullRequest?.baseRefName;
}

export async function allowsMergeCommits(github: GitHub, repo: RepoName): Promise<boolean> {
  const answer = await queryRepository<{ mergeCommitAllowed: boolean }>(github, repo, {
    fields: "mergeCommitAllowed",
  });
  return answer.mergeCommitAllowed;
}

export function readCommit(
  github: GitHub,
  repo: RepoName,
  sha: string,
): Promise<Commit & { tree: { sha: string } }> {
  return github.rest("GET /repos/{owner}/{repo}/git/commits/{sha}", {
    ...repoParameters(repo),
    sha,
  });
}

/** The first 100 commits that `head` has and `base` lacks, and how many there are. */
export function commitsAhead(
  github: GitHub,
  repo: RepoName,
  base: string,
  head: string,
): Promise<{ ahead_by: number; commits: Commit[] }> {
  return github.rest("GET /repos/{owner}/{repo}/compare/{base}...{head}", {
    ...repoParameters(repo),
    base,
    head,
    per_page: 100,
  });
}

export async function createCommit(
  github: GitHub,
  repo: RepoName,
  commit: { message: string; tree: string; parents: string[] },
): Promise<string> {
  const created = await github.rest<Commit>("POST /repos/{owner}/{repo}/git/commits", {
    ...repoParameters(repo),
    ...commit,
  });
  return created.sha;
}

/** Without `force`, GitHub refuses anything but a fast-forward. */
export async function moveBranch(
  github: GitHub,
  repo: RepoName,
  branch: string,
  target: { sha: string; force: boolean },
): Promise<void> {
  await github.rest("PATCH /repos/{owner}/{repo}/git/refs/heads/{branch}", {
    ...repoParameters(repo),
    branch,
    ...target,
  });
}

/** Creates the branch, or takes over one that an interrupted run left behind. */
export async function resetBranch(
  github: GitHub,
  repo: RepoName,
  branch: string,
  sha: string,
): Promise<void> {
  try {
    const ref = `refs/heads/${branch}`;
    await github.rest("POST /repos/{owner}/{repo}/git/refs", { ...repoParameters(repo), ref, sha });
  } catch (error) {
    if (!isRefusal(error, 422) || !/already exists/i.test(error.message)) throw error;
    await moveBranch(github, repo, branch, { sha, force: true });
  }
}

export async function deleteBranch(github: GitHub, repo: RepoName, branch: string): Promise<void> {
  await github.rest("DELETE /repos/{owner}/{repo}/git/refs/heads/{branch}", {
    ...repoParameters(repo),
    branch,
  });
}

/** Undefined if the branch already had the commit. A conflict is a 409. */
export async function mergeIntoBranch(
  github: GitHub,
  repo: RepoName,
  request: { base: string; head: string; commit_message: string },
): Promise<{ tree: string; parent: string | undefined } | undefined> {
  const { status, data } = await github.restAnswer<Commit & { commit: { tree: { sha: string } } }>(
    "POST /repos/{owner}/{repo}/merges",
    { ...repoParameters(repo), ...request },
  );
  return status === 204 ? undefined : { tree: data.commit.tree.sha, parent: data.parents[0]?.sha };
}

interface StackEntry {
  position: number;
  stack: {
    entries: Nodes<{ position: number; pullRequest: { state: string } | null }>;
  } | null;
}

/** Whether it is in a stack above unmerged pull requests, which its merge would take along. */
export async function isStackedOnUnmerged(
  github: GitHub,
  repo: RepoName,
  number: number,
): Promise<boolean> {
  try {
    const { pullRequest } = await queryRepository<{
      pullRequest: { stackEntry: StackEntry | null } | null;
    }>(github, repo, {
      fields: `pullRequest(number: $number) { stackEntry { position
        stack { entries(first: 100) { nodes { position pullRequest { state } } } } } }`,
      declarations: ", $number: Int!",
      variables: { number },
    });
    const own = pullRequest?.stackEntry;
    if (!own) return false;
    const merged = (own.stack?.entries.nodes ?? []).filter(
      (entry) => entry.position < own.position && entry.pullRequest?.state === "MERGED",
    );
    // Positions count from 1.
    return merged.length < own.position - 1;
  } catch (error) {
    // Enterprise Server has no stacks, and fails a query that names them.
    if (error instanceof GitHubError && /'stackEntry' doesn't exist/.test(error.message)) {
      return false;
    }
    throw error;
  }
}
