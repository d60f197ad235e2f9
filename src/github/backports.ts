import { type GitHub, repoParameters } from "./client.ts";
import { GitHubError, isRefusal } from "./errors.ts";
import type { Nodes } from "./graphql.ts";
import { queryEach, queryRepository, type RepoName } from "./repository.ts";

export interface MergedPull {
  number: number;
  title: string;
  body: string;
  labels: string[];
  base: string;
  /** The base's tip when GitHub last compared the two branches. */
  baseCommit: string;
  head: string;
  /** What the base was moved to. */
  mergeCommit: string;
}

type MergedNode = Omit<MergedPull, "labels" | "mergeCommit"> & {
  merged: boolean;
  labels: Nodes<{ name: string }>;
  mergeCommit: { oid: string } | null;
};

export async function existingBranches(
  github: GitHub,
  repo: RepoName,
  names: readonly string[],
): Promise<string[]> {
  const refs = await queryEach<{ name: string } | null>(
    github,
    repo,
    names.map((name) => `refs/heads/${name}`),
    (ref) => `ref(qualifiedName: ${ref}) { name }`,
  );
  return names.filter((name, index) => refs[index]?.name === name);
}

export async function readMergedPull(
  github: GitHub,
  repo: RepoName,
  number: number,
): Promise<MergedPull> {
  const { pullRequest: pull } = await queryRepository<{ pullRequest: MergedNode | null }>(
    github,
    repo,
    {
      fields: `pullRequest(number: $number) { number title body merged mergeCommit { oid }
      base: baseRefName baseCommit: baseRefOid head: headRefOid labels(first: 100) { nodes { name } } }`,
      declarations: ", $number: Int!",
      variables: { number },
    },
  );
  if (!pull?.merged) throw new Error("GitHub does not show the merge yet");
  const labels = pull.labels.nodes.map(({ name }) => name);
  return { ...pull, labels, mergeCommit: pull.mergeCommit?.oid ?? pull.head };
}

/** In any state, from a branch of the repository itself. */
export async function pullsFromBranch(
  github: GitHub,
  repo: RepoName,
  head: string,
  base: string,
): Promise<{ number: number; sha: string; isOpen: boolean }[]> {
  const pulls = await github.rest<{ number: number; state: string; head: { sha: string } }[]>(
    "GET /repos/{owner}/{repo}/pulls",
    { ...repoParameters(repo), head: `${repo.owner}:${head}`, base, state: "all" },
  );
  return pulls.map((pull) => ({
    number: pull.number,
    sha: pull.head.sha,
    isOpen: pull.state === "open",
  }));
}

/** GitHub allows one open pull request for a pair of branches, so this never makes a second. */
export async function openPull(
  github: GitHub,
  repo: RepoName,
  pull: { head: string; base: string; title: string; body: string },
): Promise<number> {
  try {
    const route = "POST /repos/{owner}/{repo}/pulls";
    return (await github.rest<{ number: number }>(route, { ...repoParameters(repo), ...pull }))
      .number;
  } catch (error) {
    // It exists and no list shows it yet, or the new branch is not known yet. Both pass.
    if (isRefusal(error, 422)) throw new GitHubError(`Could not open the PR: ${error.message}`, 0);
    throw error;
  }
}
