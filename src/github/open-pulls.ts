import type { BarePull } from "../model/thread.ts";
import type { GitHub } from "./client.ts";
import { allNodes, NEXT_PAGE, type Nodes, type Page } from "./graphql.ts";
import { queryRepository, type RepoName } from "./repository.ts";
import { MERGEABILITY } from "./thread/pull.ts";

export interface ListedPull {
  number: number;
  base: BarePull["base"];
  mergeability: BarePull["mergeability"];
}

interface ListedNode {
  number: number;
  baseRefName: string;
  baseRef: { target: { oid: string } } | null;
  mergeable: keyof typeof MERGEABILITY;
}

/** Those into `base`, or all of them. */
export async function listOpenPulls(
  github: GitHub,
  repo: RepoName,
  base: string | undefined,
): Promise<ListedPull[]> {
  const nodes = await allNodes(async (after) => {
    const { pullRequests } = await queryRepository<{ pullRequests: Page<ListedNode> }>(
      github,
      repo,
      {
        fields: `pullRequests(states: OPEN, baseRefName: $base, first: 100, after: $after) {
        ${NEXT_PAGE} nodes { number baseRefName baseRef { target { oid } } mergeable } }`,
        declarations: ", $base: String, $after: String",
        variables: { base, after },
      },
    );
    return pullRequests;
  });
  return nodes.flatMap(({ number, baseRefName, baseRef, mergeable }) =>
    baseRef
      ? {
          number,
          base: { ref: baseRefName, tip: baseRef.target.oid },
          mergeability: MERGEABILITY[mergeable],
        }
      : [],
  );
}

/** Whether Prow's Tide reported on any of the latest pull requests. */
export async function hasRecentTideStatus(github: GitHub, repo: RepoName): Promise<boolean> {
  const { pullRequests } = await queryRepository<{
    pullRequests: Nodes<{
      commits: Nodes<{ commit: { status: { context: object | null } | null } }>;
    }>;
  }>(github, repo, {
    fields: `pullRequests(last: 10) { nodes { commits(last: 1) { nodes { commit {
      status { context(name: "tide") { state } } } } } } }`,
  });
  return pullRequests.nodes.some(({ commits }) => commits.nodes[0]?.commit.status?.context);
}
