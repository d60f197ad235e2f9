import { commentJson, issueJson } from "../json/issues.ts";
import { demandOn, unlessAuthor } from "../state/access.ts";
import { invalid, limitLength } from "../state/errors.ts";
import { change } from "../state/history.ts";
import type {
  Account,
  Caller,
  Comment,
  Issue,
  Node,
  Post,
  Pull,
  Reaction,
  Repo,
  Review,
  ReviewComment,
} from "../state/types.ts";
import { emit, touch } from "./events.ts";

export type Reactable = Issue | Pull | Comment | Review | ReviewComment;

const MAX_BODY = 65_536;

export function checkBody(resource: string, body: string): void {
  limitLength(resource, "Body", body, MAX_BODY);
}

export function checkComment(resource: string, body: string): void {
  if (body.trim() === "") throw invalid(resource, "body", "Body cannot be blank");
  checkBody(resource, body);
}

export function newPost(
  repo: Repo,
  author: Account,
  body: string,
  htmlUrl: string,
): Omit<Post, keyof Node> {
  const updatedAt = repo.world.clock.timestamp();
  return {
    repo,
    author,
    body,
    htmlUrl,
    updatedAt,
    lastEditedAt: null,
    editor: null,
    reactions: [],
  };
}

/** The author stays whoever edits. Gives the webhook's `changes`. */
export function rewrite(post: Post, editor: Account, body: string): { body: { from: string } } {
  checkBody(post.type, body);
  const from = post.body;
  const now = post.repo.world.clock.timestamp();
  change(post, { body, editor, lastEditedAt: now, updatedAt: now });
  return { body: { from } };
}

function announceComment(
  comment: Comment,
  action: string,
  sender: Account,
  changes?: object,
): void {
  const { repo, issue } = comment;
  touch(issue);
  emit(repo, "issue_comment", sender, {
    action,
    changes,
    issue: issueJson(issue),
    comment: commentJson(comment),
  });
}

export function addComment(caller: Caller, issue: Issue | Pull, body: string): Comment {
  demandOn(caller, issue, "write");
  checkComment("IssueComment", body);
  const comment = issue.repo.world.add<Comment>("IssueComment", (id) => ({
    ...newPost(issue.repo, caller.account, body, `${issue.htmlUrl}#issuecomment-${id}`),
    issue,
  }));
  issue.comments.push(comment);
  announceComment(comment, "created", caller.account);
  return comment;
}

export function editComment(caller: Caller, comment: Comment, body: string): void {
  demandOn(caller, comment.issue, "write", unlessAuthor(caller, comment, "write"));
  checkComment("IssueComment", body);
  if (body === comment.body) return;
  announceComment(comment, "edited", caller.account, rewrite(comment, caller.account, body));
}

export function deleteComment(caller: Caller, comment: Comment): void {
  demandOn(caller, comment.issue, "write", unlessAuthor(caller, comment, "write"));
  change(comment, { deleted: true });
  announceComment(comment, "deleted", caller.account);
}

function threadOf(post: Reactable): Issue | Pull {
  if (post.type === "IssueComment") return post.issue;
  if (post.type === "PullRequestReview") return post.pull;
  return post.type === "PullRequestReviewComment" ? post.review.pull : post;
}

/** A repeat gives the first reaction back. No webhook follows. */
export function react(
  caller: Caller,
  post: Reactable,
  content: string,
): { reaction: Reaction; isNew: boolean } {
  demandOn(caller, threadOf(post), "write");
  const { repo, reactions } = post;
  const user = caller.account;
  const known = reactions.find(
    (reaction) => reaction.user === user && reaction.content === content,
  );
  const reaction = known ?? repo.world.add<Reaction>("Reaction", () => ({ repo, user, content }));
  if (!known) reactions.push(reaction);
  return { reaction, isNew: !known };
}
