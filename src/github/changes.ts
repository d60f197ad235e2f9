import type { RepoRef } from "../model/thread.ts";
import type { GitHub } from "./client.ts";
import { NEXT_PAGE, type Nodes, type Page } from "./graphql.ts";
import { queryRepositories } from "./many-repositories.ts";
import { queryRepository } from "./repository.ts";

export interface ChangesRequest {
  repo: RepoRef;
  since: number;
  /** Open pull requests count from this time instead. */
  openSince?: number;
  /** Whose tips to read, besides the default branch's. */
  branches: readonly string[];
}

export interface Update {
  number: number;
  at: number;
}

export interface Changes {
  defaultBranch: string | undefined;
  tips: Map<string, string>;
  threads: Update[];
}

type List = "pullRequests" | "issues";
type Updated = Page<{ number: number; updatedAt: string }>;
type Branch = { name: string; target: { oid: string } } | null;

interface ChangesNode extends Record<List, Updated>, Record<`branch${number}`, Branch> {
  isArchived: boolean;
  defaultBranchRef: Branch;
}

const BRANCH = "{ name target { oid } }";

function updatedField(list: List, paging: string): string {
  return `${list}(${paging} orderBy: { field: UPDATED_AT, direction: DESC }) {
    ${NEXT_PAGE} nodes { number updatedAt } }`;
}

/** In order. Undefined for a repository that is archived or cannot be read. */
export async function readChanges(
  github: GitHub,
  requests: readonly ChangesRequest[],
): Promise<(Changes | undefined)[]> {
  const states = ({ openSince }: ChangesRequest): string => (openSince ? "states: OPEN" : "");
  const nodes = await queryRepositories<ChangesRequest, ChangesNode>(
    github,
    requests,
    (request, declare) => {
      const branches = request.branches.map(
        (name, index) =>
          `branch${index}: ref(qualifiedName: ${declare("String!", `refs/heads/${name}`)}) ${BRANCH}`,
      );
      return `isArchived defaultBranchRef ${BRANCH} ${branches.join(" ")}
        ${updatedField("pullRequests", `first: 20 ${states(request)}`)} ${updatedField("issues", "first: 20")}`;
    },
  );
  const changes: (Changes | undefined)[] = [];
  for (const [index, request] of requests.entries()) {
    const node = nodes[index];
    if (!node || node.isArchived) {
      changes.push(undefined);
      continue;
    }
    const { repo, since, openSince = since } = request;
    const others = request.branches.map((_, place) => node[`branch${place}`]);
    const branches = [node.defaultBranchRef, ...others].flatMap((branch) => branch ?? []);
    changes.push({
      defaultBranch: node.defaultBranchRef?.name,
      tips: new Map(branches.map(({ name, target }) => [name, target.oid])),
      threads: [
        ...(await updatesSince(github, repo, node, ["pullRequests", states(request)], openSince)),
        ...(await updatesSince(github, repo, node, ["issues", ""], since)),
      ],
    });
  }
  return changes;
}

async function updatesSince(
  github: GitHub,
  repo: RepoRef,
  first: Record<List, Updated>,
  [list, filter]: [List, string],
  since: number,
): Promise<Update[]> {
  const updates: Update[] = [];
  for (let page = first[list]; ;) {
    const recent = page.nodes
      .map(({ number, updatedAt }) => ({ number, at: Date.parse(updatedAt) }))
      .filter(({ at }) => at >= since);
    updates.push(...recent);
    if (recent.length < page.nodes.length || !page.pageInfo.hasNextPage) return updates;
    const next = await queryRepository<Record<List, Updated>>(github, repo, {
      fields: updatedField(list, `first: 100 after: $after ${filter}`),
      declarations: ", $after: String",
      variables: { after: page.pageInfo.endCursor },
    });
    page = next[list];
  }
}

interface ResultNode {
  createdAt?: string;
  completedAt?: string | null;
  checkSuite?: { app: { databaseId: number } | null };
}

/** For each commit: when anyone but the App last reported a result on it, or 0. */
export async function readLatestResults(
  github: GitHub,
  appId: number,
  commits: readonly { repo: RepoRef; sha: string }[],
): Promise<number[]> {
  type Contexts = Nodes<ResultNode> & { pageInfo: { hasNextPage: boolean } };
  const nodes = await queryRepositories<
    (typeof commits)[number],
    { object: { statusCheckRollup: { contexts: Contexts } | null } | null }
  >(
    github,
    commits,
    ({ sha }, declare) => `object(oid: ${declare("GitObjectID!", sha)}) { ... on Commit {
      statusCheckRollup { contexts(first: 100) { ${NEXT_PAGE} nodes { ... on StatusContext { createdAt }
        ... on CheckRun { completedAt checkSuite { app { databaseId } } } } } } } }`,
  );
  return nodes.map((node) => {
    const contexts = node?.object?.statusCheckRollup?.contexts;
    if (contexts?.pageInfo.hasNextPage) return Infinity;
    const times = (contexts?.nodes ?? [])
      .filter(({ checkSuite }) => checkSuite?.app?.databaseId !== appId)
      .map(({ createdAt, completedAt }) => Date.parse(completedAt ?? createdAt ?? "") || 0);
    return Math.max(0, ...times);
  });
}
