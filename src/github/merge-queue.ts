import { type GitHub, isRateLimit } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { allNodes, NEXT_PAGE, type Page } from "./graphql.ts";
import { queryRepository, type RepoName } from "./repository.ts";

export interface QueueEntry {
  number: number;
  pullId: string;
  head: string;
  /** The commit that holds it and all that is ahead of it, once GitHub has built one. */
  group: string | undefined;
}

interface EntryNode {
  position: number;
  headCommit: { oid: string } | null;
  pullRequest: { id: string; number: number; headRefOid: string } | null;
}

/** Front first. Empty also where the branch has no merge queue. */
export async function readMergeQueue(
  github: GitHub,
  repo: RepoName,
  branch: string,
): Promise<QueueEntry[]> {
  const nodes = await allNodes(async (after) => {
    const { mergeQueue } = await queryRepository<{
      mergeQueue: { entries: Page<EntryNode> | null } | null;
    }>(github, repo, {
      fields: `mergeQueue(branch: $branch) { entries(first: 100, after: $after) { ${NEXT_PAGE}
        nodes { position headCommit { oid } pullRequest { id number headRefOid } } } }`,
      declarations: ", $branch: String!, $after: String",
      variables: { branch, after },
    });
    return mergeQueue?.entries ?? { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };
  });
  return nodes
    .sort((one, other) => one.position - other.position)
    .flatMap(({ pullRequest: pull, headCommit }) =>
      pull
        ? { number: pull.number, pullId: pull.id, head: pull.headRefOid, group: headCommit?.oid }
        : [],
    );
}

export function enqueue(github: GitHub, pullId: string, head: string): Promise<void> {
  return mutate(github, "Enqueue", { pullRequestId: pullId, expectedHeadOid: head });
}

export function dequeue(github: GitHub, pullId: string): Promise<void> {
  return mutate(github, "Dequeue", { id: pullId });
}

async function mutate(github: GitHub, verb: "Enqueue" | "Dequeue", input: object): Promise<void> {
  const { data, errors: [problem] = [] } = await github.graphql<{ done: object | null }>(
    `mutation($input: ${verb}PullRequestInput!) {
      done: ${verb.toLowerCase()}PullRequest(input: $input) { clientMutationId } }`,
    { input },
  );
  if (data?.done && !problem) return;
  const isRefused = /^(NOT_FOUND|FORBIDDEN|UNPROCESSABLE)$/.test(problem?.type ?? "");
  const status = problem && isRefused && !isRateLimit(problem) ? 422 : 502;
  throw new GitHubError(problem?.message ?? "GraphQL gave no result", status);
}
