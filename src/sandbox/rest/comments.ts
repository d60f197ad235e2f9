import { z } from "zod";
import {
  addComment,
  deleteComment,
  editComment,
  type Reactable,
  react,
} from "../behaviour/posts.ts";
import { json } from "../gateway/gate.ts";
import { commentJson, REACTIONS, reactionJson } from "../json/issues.ts";
import { demandOn } from "../state/access.ts";
import type { Comment, ReviewComment } from "../state/types.ts";
import {
  type Call,
  createdReply,
  issueOf,
  noContent,
  page,
  type RepoCall,
  type Route,
  repoRoute,
  rowOf,
  updatedSince,
  wanted,
} from "./route.ts";

export async function bodyText(call: Call): Promise<string> {
  return (await call.body(z.object({ body: z.string() }))).body;
}

function commentOf(call: RepoCall): Comment {
  const comment = rowOf<Comment>(call, "IssueComment", "comment_id");
  demandOn(call.caller, comment.issue, "read");
  return comment;
}

function reactionRoutes(path: string, postOf: (call: RepoCall) => Reactable): Route[] {
  return [
    repoRoute(`GET ${path}/reactions`, "metadata:read", (call) => {
      const reactions = call.view
        .all(postOf(call).reactions)
        .filter(({ content }) => wanted(call, "content", content));
      return page(call, reactions).map(reactionJson);
    }),
    repoRoute(`POST ${path}/reactions`, "metadata:read", async (call) => {
      const { content } = await call.body(z.object({ content: z.enum(REACTIONS) }));
      const { reaction, isNew } = react(call.caller, postOf(call), content);
      return json(reactionJson(reaction), isNew ? 201 : 200);
    }),
  ];
}

export const commentRoutes = [
  repoRoute("GET /issues/{issue_number}/comments", "metadata:read", (call) => {
    const comments = call.view
      .all(issueOf(call).comments)
      .filter((comment) => updatedSince(call, comment));
    return page(call, comments).map(commentJson);
  }),
  repoRoute("POST /issues/{issue_number}/comments", "metadata:read", async (call) =>
    createdReply(commentJson(addComment(call.caller, issueOf(call), await bodyText(call)))),
  ),
  repoRoute("GET /issues/comments/{comment_id}", "metadata:read", (call) =>
    commentJson(commentOf(call)),
  ),
  repoRoute("PATCH /issues/comments/{comment_id}", "metadata:read", async (call) => {
    const body = await bodyText(call);
    editComment(call.caller, commentOf(call), body);
    return commentJson(commentOf(call));
  }),
  repoRoute("DELETE /issues/comments/{comment_id}", "metadata:read", (call) => {
    deleteComment(call.caller, commentOf(call));
    return noContent();
  }),
  ...reactionRoutes("/issues/{issue_number}", issueOf),
  ...reactionRoutes("/issues/comments/{comment_id}", commentOf),
  ...reactionRoutes("/pulls/comments/{comment_id}", (call) =>
    rowOf<ReviewComment>(call, "PullRequestReviewComment", "comment_id"),
  ),
];
