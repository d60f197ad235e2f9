import { type Json, teamJson, userJson } from "../json/accounts.ts";
import { reviewCommentJson, reviewJson, simplePullJson } from "../json/pulls.ts";
import { demandOn, unlessAuthor } from "../state/access.ts";
import { ApiError, invalid } from "../state/errors.ts";
import { change, type View } from "../state/history.ts";
import type { Account, Caller, Pull, Review, ReviewComment, Team } from "../state/types.ts";
import { announce, emit, record, touch } from "./events.ts";
import { checkBody, checkComment, newPost, rewrite } from "./posts.ts";

const VERDICTS = {
  APPROVE: "APPROVED",
  REQUEST_CHANGES: "CHANGES_REQUESTED",
  COMMENT: "COMMENTED",
} as const;

interface Draft {
  /** Without one the review stays pending. */
  event?: keyof typeof VERDICTS;
  body: string;
  commitOid?: string;
  comments: Pick<ReviewComment, "path" | "line" | "body">[];
}

/** A pending review is private to its author. */
export function visibleReviews(caller: Caller, pull: Pull, view: View): Review[] {
  return view
    .all(pull.reviews)
    .filter((review) => review.submittedAt || review.author === caller.account);
}

function announceReview(review: Review, action: string, sender: Account, changes?: object): void {
  touch(review.pull);
  emit(review.repo, "pull_request_review", sender, {
    action,
    changes,
    // Unlike REST, the webhook spells the state in lower case and an empty body as null.
    review: { ...reviewJson(review), state: review.state.toLowerCase(), body: review.body || null },
    pull_request: simplePullJson(review.pull),
  });
}

function announceComment(
  comment: ReviewComment,
  action: string,
  sender: Account,
  changes?: object,
): void {
  emit(comment.repo, "pull_request_review_comment", sender, {
    action,
    changes,
    comment: reviewCommentJson(comment),
    pull_request: simplePullJson(comment.review.pull),
  });
}

function checkDraft(pull: Pull, reviewer: Account, { event, body, comments }: Draft): void {
  const refuse = (message: string): Error => invalid("PullRequestReview", "event", message);
  checkBody("PullRequestReview", body);
  if (reviewer === pull.author && event === "APPROVE")
    throw refuse("Can not approve your own pull request");
  if (reviewer === pull.author && event === "REQUEST_CHANGES")
    throw refuse("Can not request changes on your own pull request");
  if (event && event !== "APPROVE" && !body && comments.length === 0)
    throw refuse("Body is required");
  for (const comment of comments) {
    checkComment("PullRequestReviewComment", comment.body);
    if (!pull.files.some(({ path }) => path === comment.path)) {
      throw invalid("PullRequestReviewComment", "path", "could not be resolved");
    }
  }
}

export function addReview(
  caller: Caller,
  pull: Pull,
  draft: Draft,
): { review: Review; comments: ReviewComment[] } {
  const { repo } = pull;
  const author = caller.account;
  demandOn(caller, pull, "write");
  checkDraft(pull, author, draft);
  const review = repo.world.add<Review>("PullRequestReview", (id) => ({
    ...newPost(repo, author, draft.body, `${pull.htmlUrl}#pullrequestreview-${id}`),
    pull,
    state: draft.event ? VERDICTS[draft.event] : "PENDING",
    commitOid: draft.commitOid ?? pull.headOid,
    submittedAt: draft.event ? repo.world.clock.timestamp() : null,
  }));
  const comments = draft.comments.map(({ path, line, body }) =>
    repo.world.add<ReviewComment>("PullRequestReviewComment", (id) => ({
      ...newPost(repo, author, body, `${pull.htmlUrl}#discussion_r${id}`),
      review,
      path,
      line,
    })),
  );
  pull.reviews.push(review);
  if (draft.event) {
    pull.reviewComments.push(...comments);
    change(pull, { reviewers: pull.reviewers.filter((reviewer) => reviewer !== author) });
    announceReview(review, "submitted", author);
    for (const comment of comments) announceComment(comment, "created", author);
  }
  return { review, comments };
}

export function editReview(caller: Caller, review: Review, body: string): void {
  demandOn(caller, review.pull, "write", unlessAuthor(caller, review, "write"));
  announceReview(review, "edited", caller.account, rewrite(review, caller.account, body));
}

export function dismissReview(caller: Caller, review: Review, dismissalMessage: string): void {
  demandOn(caller, review.pull, "write", "write");
  const previousReviewState = review.state;
  if (previousReviewState !== "APPROVED" && previousReviewState !== "CHANGES_REQUESTED") {
    throw new ApiError(
      422,
      `Can not dismiss a ${previousReviewState.toLowerCase()} pull request review`,
    );
  }
  change(review, { state: "DISMISSED" });
  record(review.pull, "ReviewDismissedEvent", caller.account, {
    review,
    previousReviewState,
    dismissalMessage,
  });
  announceReview(review, "dismissed", caller.account);
}

export function editReviewComment(caller: Caller, comment: ReviewComment, body: string): void {
  demandOn(caller, comment.review.pull, "write", unlessAuthor(caller, comment, "write"));
  checkComment(comment.type, body);
  announceComment(comment, "edited", caller.account, rewrite(comment, caller.account, body));
}

export function deleteReviewComment(caller: Caller, comment: ReviewComment): void {
  demandOn(caller, comment.review.pull, "write", unlessAuthor(caller, comment, "write"));
  change(comment, { deleted: true });
  announceComment(comment, "deleted", caller.account);
}

function reviewerJson(reviewer: Account | Team): Json {
  return reviewer.type === "Team"
    ? { requested_team: teamJson(reviewer) }
    : { requested_reviewer: userJson(reviewer) };
}

/** One ineligible reviewer fails the whole call. Undefined stands for a name that nobody has. */
export function requestReviews(
  caller: Caller,
  pull: Pull,
  reviewers: (Account | Team | undefined)[],
): void {
  demandOn(caller, pull, "write", "triage");
  const { repo } = pull;
  if (reviewers.includes(pull.author))
    throw new ApiError(422, "Review cannot be requested from pull request author.");
  const eligible = reviewers
    .filter((reviewer) => reviewer !== undefined)
    .filter((reviewer) =>
      reviewer.type === "Team" ? reviewer.org === repo.owner : repo.collaborators.has(reviewer),
    );
  if (eligible.length < reviewers.length) {
    throw new ApiError(
      422,
      `Reviews may only be requested from collaborators. One or more of the users or teams you specified is not a collaborator of the ${repo.fullName} repository.`,
    );
  }
  for (const requestedReviewer of new Set(
    eligible.filter((reviewer) => !pull.reviewers.includes(reviewer)),
  )) {
    change(pull, { reviewers: [...pull.reviewers, requestedReviewer] });
    record(pull, "ReviewRequestedEvent", caller.account, { requestedReviewer });
    announce(pull, "review_requested", caller.account, reviewerJson(requestedReviewer));
  }
}

export function withdrawReviewRequests(
  caller: Caller,
  pull: Pull,
  reviewers: (Account | Team | undefined)[],
): void {
  demandOn(caller, pull, "write", "triage");
  for (const requestedReviewer of pull.reviewers.filter((reviewer) =>
    reviewers.includes(reviewer),
  )) {
    change(pull, { reviewers: pull.reviewers.filter((other) => other !== requestedReviewer) });
    record(pull, "ReviewRequestRemovedEvent", caller.account, { requestedReviewer });
    announce(pull, "review_request_removed", caller.account, reviewerJson(requestedReviewer));
  }
}
