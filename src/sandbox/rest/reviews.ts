import { z } from "zod";
import {
  addReview,
  deleteReviewComment,
  dismissReview,
  editReview,
  editReviewComment,
  requestReviews,
  visibleReviews,
  withdrawReviewRequests,
} from "../behaviour/reviews.ts";
import { reviewCommentJson, reviewJson, simplePullJson } from "../json/pulls.ts";
import { found } from "../state/errors.ts";
import type { Account, Review, ReviewComment, Team } from "../state/types.ts";
import { bodyText } from "./comments.ts";
import { createdReply, noContent, page, pullOf, type RepoCall, repoRoute, rowOf } from "./route.ts";

const inline = z.object({ path: z.string(), body: z.string(), line: z.int().default(1) });
const review = z.object({
  event: z.enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"]).optional(),
  body: z.string().default(""),
  commit_id: z.string().optional(),
  comments: z.array(inline).default([]),
});
const names = z.array(z.string()).default([]);

function reviewOf(call: RepoCall): Review {
  return found(
    visibleReviews(call.caller, pullOf(call), call.view).find(
      ({ id }) => String(id) === call.param("review_id"),
    ),
  );
}

function commentOf(call: RepoCall): ReviewComment {
  return rowOf<ReviewComment>(call, "PullRequestReviewComment", "comment_id");
}

async function reviewersOf({
  world,
  repo,
  body,
}: RepoCall): Promise<(Account | Team | undefined)[]> {
  const { reviewers, team_reviewers } = await body(
    z.object({ reviewers: names, team_reviewers: names }),
  );
  return [
    ...reviewers.map((login) => world.findAccount(login)),
    ...team_reviewers.map((slug) => repo.owner.teams.get(slug)),
  ];
}

export const reviewRoutes = [
  repoRoute("GET /pulls/{pull_number}/reviews", "pull_requests:read", (call) =>
    page(call, visibleReviews(call.caller, pullOf(call), call.view)).map(reviewJson),
  ),
  repoRoute("POST /pulls/{pull_number}/reviews", "pull_requests:read", async (call) => {
    const { commit_id: commitOid, ...draft } = await call.body(review);
    return reviewJson(addReview(call.caller, pullOf(call), { ...draft, commitOid }).review);
  }),
  repoRoute("PUT /pulls/{pull_number}/reviews/{review_id}", "pull_requests:read", async (call) => {
    editReview(call.caller, reviewOf(call), await bodyText(call));
    return reviewJson(reviewOf(call));
  }),
  repoRoute(
    "PUT /pulls/{pull_number}/reviews/{review_id}/dismissals",
    "pull_requests:read",
    async (call) => {
      const { message } = await call.body(z.object({ message: z.string() }));
      dismissReview(call.caller, reviewOf(call), message);
      return reviewJson(reviewOf(call));
    },
  ),
  repoRoute("GET /pulls/{pull_number}/comments", "pull_requests:read", (call) =>
    page(call, call.view.all(pullOf(call).reviewComments)).map(reviewCommentJson),
  ),
  repoRoute("POST /pulls/{pull_number}/comments", "pull_requests:read", async (call) => {
    const { commit_id: commitOid, ...comment } = await call.body(
      inline.extend({ commit_id: z.string() }),
    );
    // A lone inline comment arrives inside a review of its own.
    const { comments } = addReview(call.caller, pullOf(call), {
      event: "COMMENT",
      body: "",
      commitOid,
      comments: [comment],
    });
    return createdReply(reviewCommentJson(found(comments[0])));
  }),
  repoRoute("PATCH /pulls/comments/{comment_id}", "pull_requests:read", async (call) => {
    editReviewComment(call.caller, commentOf(call), await bodyText(call));
    return reviewCommentJson(commentOf(call));
  }),
  repoRoute("DELETE /pulls/comments/{comment_id}", "pull_requests:read", (call) => {
    deleteReviewComment(call.caller, commentOf(call));
    return noContent();
  }),
  repoRoute("POST /pulls/{pull_number}/requested_reviewers", "pull_requests:read", async (call) => {
    requestReviews(call.caller, pullOf(call), await reviewersOf(call));
    return createdReply(simplePullJson(pullOf(call)));
  }),
  repoRoute(
    "DELETE /pulls/{pull_number}/requested_reviewers",
    "pull_requests:read",
    async (call) => {
      withdrawReviewRequests(call.caller, pullOf(call), await reviewersOf(call));
      return simplePullJson(pullOf(call));
    },
  ),
];
