import type { BarePull, PullCommit } from "../model/thread.ts";
import { toLogin } from "../model/people.ts";
import type { GitHub } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { allNodes, NEXT_PAGE, type Page } from "./graphql.ts";
import { queryRepository, type RepoName } from "./repository.ts";

interface CommitNode {
  oid: string;
  message: string;
  parents: { totalCount: number };
  author: { name: string | null; email: string | null; user: { login: string } | null } | null;
}

interface PullNode {
  headRefOid: string;
  commits: Page<{ commit: CommitNode }> & { totalCount: number };
}

const FIELDS = `pullRequest(number: $number) { headRefOid commits(first: 100, after: $after) {
  totalCount ${NEXT_PAGE}
  nodes { commit { oid message parents(first: 1) { totalCount } author { name email user { login } } } } } }`;

/** Undefined when GitHub does not list them all, as it stops at 250. */
export async function readCommitMessages(
  github: GitHub,
  repo: RepoName,
  pull: BarePull,
): Promise<PullCommit[] | undefined> {
  let total = 0;
  const nodes = await allNodes(async (after) => {
    const { pullRequest } = await queryRepository<{ pullRequest: PullNode }>(github, repo, {
      fields: FIELDS,
      declarations: ", $number: Int!, $after: String",
      variables: { number: pull.number, after },
    });
    if (pullRequest.headRefOid !== pull.head.sha) {
      throw new GitHubError("The pull request changed while its commits were listed", 0);
    }
    total = pullRequest.commits.totalCount;
    return pullRequest.commits;
  });
  if (nodes.length < total) return undefined;
  return nodes.map(({ commit: { oid, message, parents, author } }) => ({
    sha: oid,
    message,
    isMerge: parents.totalCount > 1,
    author: { name: author?.name ?? "", email: author?.email ?? "", login: toLogin(author?.user) },
  }));
}
