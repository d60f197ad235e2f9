import type { CheckResults } from "../../model/checks.ts";
import type { Login } from "../../model/people.ts";
import type { BarePull, Issue } from "../../model/thread.ts";
import { ACTOR, type Actor, actorLogin, type Nodes } from "../graphql.ts";
import { COMMIT_RESULTS, type CommitResultsNode } from "./results.ts";
import { type BranchRules, RULES, type RulesNode } from "./rules.ts";

export interface PullNode {
  isDraft: boolean;
  isCrossRepository: boolean;
  isInMergeQueue: boolean;
  headRefName: string;
  headRefOid: string;
  baseRefName: string;
  baseRefOid: string;
  changedFiles: number;
  additions: number;
  deletions: number;
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN";
  mergeCommit: { oid: string } | null;
  mergedBy: Actor;
  reviewRequests: Nodes<{
    requestedReviewer: { login?: string } | null;
  }> | null;
  reviews?: Nodes<{ author: Actor; submittedAt: string | null }>;
  baseRef: (RulesNode & { target: { oid: string } }) | null;
  commits: Nodes<{
    commit: CommitResultsNode & {
      associatedPullRequests: Nodes<{ url: string; state: string; headRefOid: string }> | null;
    };
  }>;
}

export const PULL = `isDraft isCrossRepository isInMergeQueue headRefName headRefOid baseRefName
  baseRefOid changedFiles additions deletions mergeable mergeCommit { oid } mergedBy ${ACTOR}
  reviewRequests(first: 100) { nodes { requestedReviewer { ... on User { login } } } }
  baseRef { target { oid } ${RULES} }
  commits(last: 1) { nodes { commit { ${COMMIT_RESULTS}
    associatedPullRequests(first: 25) { nodes { url state headRefOid } } } } }`;

export const MERGEABILITY = {
  MERGEABLE: "clean",
  CONFLICTING: "conflicting",
  UNKNOWN: "unknown",
} as const;

export function toPull(
  common: Issue,
  node: PullNode,
  results: CheckResults,
  rules: BranchRules,
): BarePull {
  const urlStart = common.url.replace(/\d+$/, "");
  const associated = node.commits.nodes[0]?.commit.associatedPullRequests?.nodes ?? [];
  return {
    ...common,
    kind: "pull",
    isDraft: node.isDraft,
    head: { sha: node.headRefOid, ref: node.headRefName, isFork: node.isCrossRepository },
    base: { ref: node.baseRefName, tip: node.baseRef?.target.oid ?? node.baseRefOid },
    size: { files: node.changedFiles, additions: node.additions, deletions: node.deletions },
    mergeability: MERGEABILITY[node.mergeable],
    merged:
      common.state === "merged"
        ? { sha: node.mergeCommit?.oid, by: actorLogin(node.mergedBy) }
        : undefined,
    isInMergeQueue: node.isInMergeQueue,
    ...rules,
    checks: results.checks,
    workflowRuns: results.workflowRuns,
    ...reviewersOf(node, common.author),
    twins: associated
      .filter(({ state, headRefOid }) => state === "OPEN" && headRefOid === node.headRefOid)
      .filter(({ url }) => url.startsWith(urlStart) && url !== common.url)
      .map(({ url }) => Number(url.slice(urlStart.length))),
  };
}

function reviewersOf(
  { reviewRequests, reviews }: PullNode,
  author: Login,
): Pick<BarePull, "requestedReviewers" | "reviewedBy"> {
  const reviewers = (reviews?.nodes ?? []).flatMap((review) =>
    review.submittedAt ? actorLogin(review.author) : [],
  );
  return {
    requestedReviewers: (reviewRequests?.nodes ?? []).flatMap(
      ({ requestedReviewer: who }) => who?.login?.toLowerCase() ?? [],
    ),
    reviewedBy: [...new Set(reviewers)].filter((login) => login !== author),
  };
}
