import type { Wording } from "../behaviour/issues.ts";
import { isMergeable, type MergeRequest, mergePull, mergeState } from "../behaviour/merges.ts";
import { openPull, retarget, setDraft, setState } from "../behaviour/pulls.ts";
import { requestReviews, visibleReviews, withdrawReviewRequests } from "../behaviour/reviews.ts";
import type { FileChange } from "../git/diff.ts";
import { countLines } from "../json/pulls.ts";
import { canSee } from "../state/access.ts";
import { BRANCHES, MAX_PULL_COMMITS, MAX_PULL_FILES, sameName } from "../state/queries.ts";
import type { Account, Caller, Pull, Repo, Team } from "../state/types.ts";
import { findRollup } from "./checks.ts";
import { commitNode, findRef } from "./git.ts";
import { type ThreadUpdate, threadFields, updateThread } from "./issues.ts";
import { pullQueueFields } from "./merge-queue.ts";
import {
  connection,
  type Fields,
  lookUp,
  type Mutations,
  own,
  type Paging,
  type Query,
  rows,
  type Types,
  upper,
} from "./resolver.ts";
import { pullCommits } from "./timeline.ts";

const pullRequest: Fields<Pull> = {
  ...threadFields,
  isDraft: ({ draft }) => draft,
  isCrossRepository: ({ repo, headRepo }) => repo !== headRepo,
  ...pullQueueFields,
  autoMergeRequest: () => null,
  stackEntry: () => null,
  maintainerCanModify: () => false,
  headRefName: ({ headRef }) => headRef,
  headRefOid: ({ headOid }) => headOid,
  headRef: ({ headRepo, headRef }, _, query) =>
    canSee(query.caller, headRepo) ? findRef(headRepo, BRANCHES + headRef, query) : null,
  headRepository: ({ headRepo }, _, { caller }) => (canSee(caller, headRepo) ? headRepo : null),
  headRepositoryOwner: ({ headRepo }) => headRepo.owner,
  baseRefName: ({ baseRef }) => baseRef,
  baseRefOid: ({ baseOid }) => baseOid,
  baseRef: ({ repo, baseRef }, _, query) => findRef(repo, BRANCHES + baseRef, query),
  baseRepository: ({ repo }) => repo,
  changedFiles: ({ files }) => files.length,
  additions: (pull) => countLines(pull, "additions"),
  deletions: (pull) => countLines(pull, "deletions"),
  files: ({ files }, args: Paging) => connection(files.slice(0, MAX_PULL_FILES), args),
  commits(pull, args: Paging) {
    const commits = pullCommits(pull);
    const listed = args.last
      ? commits.slice(-MAX_PULL_COMMITS)
      : commits.slice(0, MAX_PULL_COMMITS);
    return { ...connection(listed, args), totalCount: commits.length };
  },
  async mergeable(pull, _, { view, mergeableDelayMs }) {
    const mergeable = await isMergeable(pull, view, mergeableDelayMs);
    if (mergeable === null) return "UNKNOWN";
    return mergeable ? "MERGEABLE" : "CONFLICTING";
  },
  mergeStateStatus: async (pull, _, { view, mergeableDelayMs }) =>
    upper(await mergeState(pull, await isMergeable(pull, view, mergeableDelayMs))),
  merged: ({ merge }) => merge !== null,
  mergedAt: ({ merge, closedAt }) => merge && closedAt,
  mergedBy: ({ merge }) => merge?.by,
  mergeCommit: ({ repo, merge }) => merge && commitNode(repo, merge.oid),
  potentialMergeCommit: ({ repo, testMerge, merge }) =>
    testMerge && !merge ? commitNode(repo, testMerge) : null,
  statusCheckRollup: ({ repo, headOid }, _, query) => findRollup({ repo, oid: headOid }, query),
  reviewRequests: ({ reviewers }, args: Paging) =>
    connection(
      reviewers.map((requestedReviewer) => ({ requestedReviewer, asCodeOwner: false })),
      args,
    ),
  reviews(pull, args: Paging & { states?: string[]; author?: string }, { caller, view }) {
    const reviews = visibleReviews(caller, pull, view).filter(
      ({ state, author }) =>
        (args.states?.includes(state) ?? true) &&
        sameName(author.login, args.author ?? author.login),
    );
    return rows(reviews, args);
  },
  reviewThreads: ({ reviewComments }, args: Paging, { view }) =>
    connection(
      view.all(reviewComments).map((comment) => [comment]),
      args,
    ),
};

const changedFile: Fields<FileChange> = {
  ...own("path", "additions", "deletions"),
  changeType: ({ status }) => (status === "removed" ? "DELETED" : upper(status)),
};

function onPull<Input>(
  act: (caller: Caller, pull: Pull, input: Input, query: Query) => unknown,
): Mutations[string] {
  return async ({ pullRequestId, ...input }: { pullRequestId: string }, query) => {
    const pull = lookUp<Pull>(query, pullRequestId, "PullRequest");
    await act(query.caller, pull, input as Input, query);
    return { pullRequest: pull };
  };
}

interface MergeInput {
  mergeMethod: string;
  expectedHeadOid?: string;
  commitHeadline?: string;
  commitBody?: string;
}

export const pullMutations: Mutations = {
  async createPullRequest(
    input: Wording & { repositoryId: string; headRefName: string; baseRefName: string },
    query,
  ) {
    const repo = lookUp<Repo>(query, input.repositoryId, "Repository");
    return {
      pullRequest: await openPull(query.caller, repo, {
        ...input,
        head: input.headRefName,
        base: input.baseRefName,
      }),
    };
  },
  updatePullRequest: onPull<ThreadUpdate & { baseRefName?: string }>(
    async (caller, pull, { baseRefName, ...update }, query) => {
      if (baseRefName) await retarget(caller, pull, baseRefName);
      await updateThread(pull, update, query);
    },
  ),
  closePullRequest: onPull((caller, pull) => setState(caller, pull, "closed")),
  reopenPullRequest: onPull((caller, pull) => setState(caller, pull, "open")),
  convertPullRequestToDraft: onPull((caller, pull) => setDraft(caller, pull, true)),
  markPullRequestReadyForReview: onPull((caller, pull) => setDraft(caller, pull, false)),
  mergePullRequest: onPull<MergeInput>((caller, pull, input) =>
    mergePull(caller, pull, {
      method: input.mergeMethod.toLowerCase() as MergeRequest["method"],
      expectedHead: input.expectedHeadOid,
      title: input.commitHeadline,
      message: input.commitBody,
    }),
  ),
  requestReviews: onPull<{ userIds?: string[]; teamIds?: string[]; union?: boolean }>(
    (caller, pull, { userIds, teamIds, union }, query) => {
      const reviewers = [...(userIds ?? []), ...(teamIds ?? [])].map((id) =>
        lookUp<Account | Team>(query, id, "User", "Team"),
      );
      requestReviews(caller, pull, reviewers);
      if (!union)
        withdrawReviewRequests(
          caller,
          pull,
          pull.reviewers.filter((reviewer) => !reviewers.includes(reviewer)),
        );
    },
  ),
};

export const pullTypes: Types = {
  PullRequest: pullRequest,
  PullRequestChangedFile: changedFile,
  // Nobody can reply inline here, so each thread is one comment.
  PullRequestReviewThread: {
    comments: (comments: object[], args: Paging) => connection(comments, args),
    isResolved: () => false,
  },
};
