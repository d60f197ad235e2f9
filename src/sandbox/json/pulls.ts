import { present } from "../state/history.ts";
import type { Pull, Repo, Review, ReviewComment } from "../state/types.ts";
import { type Json, teamJson, userJson } from "./accounts.ts";
import { issueUrl, postJson, pullLinks, reactionCounts, threadJson } from "./issues.ts";
import { repoJson } from "./repos.ts";

function hrefs(urls: Record<string, string>): Json {
  return Object.fromEntries(Object.entries(urls).map(([name, href]) => [name, { href }]));
}

function pullUrl({ repo, number }: Pull): string {
  return `${repo.apiUrl}/pulls/${number}`;
}

function branchJson(repo: Repo, ref: string, sha: string): Json {
  return {
    label: `${repo.owner.login}:${ref}`,
    ref,
    sha,
    user: userJson(repo.owner),
    repo: repoJson(repo),
  };
}

export function countLines({ files }: Pull, kind: "additions" | "deletions"): number {
  return files.reduce((sum, file) => sum + file[kind], 0);
}

export function simplePullJson(pull: Pull): Json {
  const { repo } = pull;
  const urls = {
    issue: issueUrl(pull),
    comments: `${issueUrl(pull)}/comments`,
    commits: `${pullUrl(pull)}/commits`,
    review_comments: `${pullUrl(pull)}/comments`,
    review_comment: `${repo.apiUrl}/pulls/comments{/number}`,
    statuses: `${repo.apiUrl}/statuses/${pull.headOid}`,
  };
  return {
    ...threadJson(pull),
    ...pullLinks(pull),
    ...Object.fromEntries(Object.entries(urls).map(([name, url]) => [`${name}_url`, url])),
    _links: hrefs({ ...urls, self: pullUrl(pull), html: pull.htmlUrl }),
    head: branchJson(pull.headRepo, pull.headRef, pull.headOid),
    base: branchJson(repo, pull.baseRef, pull.baseOid),
    draft: pull.draft,
    merge_commit_sha: pull.merge?.oid ?? pull.testMerge ?? null,
    auto_merge: null,
    requested_reviewers: pull.reviewers
      .filter((reviewer) => reviewer.type !== "Team")
      .map(userJson),
    requested_teams: pull.reviewers.filter((reviewer) => reviewer.type === "Team").map(teamJson),
  };
}

/** Mergeability is unknown, as in a webhook, until a reader asks for it. */
export function pullJson(pull: Pull, view = present): Json {
  return {
    ...simplePullJson(pull),
    merged: pull.merge !== null,
    merged_by: pull.merge && userJson(pull.merge.by),
    mergeable: null,
    mergeable_state: "unknown",
    maintainer_can_modify: false,
    comments: view.all(pull.comments).length,
    review_comments: view.all(pull.reviewComments).length,
    commits: pull.commits.length,
    additions: countLines(pull, "additions"),
    deletions: countLines(pull, "deletions"),
    changed_files: pull.files.length,
  };
}

export function reviewJson(review: Review): Json {
  return {
    ...postJson(review),
    created_at: undefined,
    updated_at: undefined,
    state: review.state,
    commit_id: review.commitOid,
    submitted_at: review.submittedAt ?? undefined,
    pull_request_url: pullUrl(review.pull),
    _links: hrefs({ html: review.htmlUrl, pull_request: pullUrl(review.pull) }),
  };
}

export function reviewCommentJson(comment: ReviewComment): Json {
  const { review, path, line } = comment;
  const url = `${comment.repo.apiUrl}/pulls/comments/${comment.id}`;
  return {
    ...postJson(comment),
    url,
    pull_request_review_id: review.id,
    pull_request_url: pullUrl(review.pull),
    commit_id: review.commitOid,
    original_commit_id: review.commitOid,
    diff_hunk: review.pull.files.find((file) => file.path === path)?.patch ?? "",
    path,
    line,
    original_line: line,
    position: line,
    original_position: line,
    side: "RIGHT",
    start_line: null,
    original_start_line: null,
    start_side: null,
    reactions: reactionCounts(comment, url),
    _links: hrefs({ self: url, html: comment.htmlUrl, pull_request: pullUrl(review.pull) }),
  };
}
