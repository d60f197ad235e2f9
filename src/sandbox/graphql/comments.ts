import {
  addComment,
  deleteComment,
  editComment,
  type Reactable,
  react,
} from "../behaviour/posts.ts";
import { authorAssociation, REACTIONS } from "../json/issues.ts";
import type {
  Comment,
  Issue,
  Post,
  Pull,
  Reaction,
  Review,
  ReviewComment,
} from "../state/types.ts";
import { commitNode } from "./git.ts";
import {
  type Fields,
  lookUp,
  type Mutations,
  nodeFields,
  own,
  type Paging,
  rows,
  type Types,
} from "./resolver.ts";

type ReactionName = keyof typeof REACTIONS;

export const postFields: Fields<Post> = {
  ...nodeFields,
  ...own("author", "body", "editor", "lastEditedAt", "updatedAt"),
  authorAssociation,
  url: ({ htmlUrl }) => htmlUrl,
  repository: ({ repo }) => repo,
  includesCreatedEdit: ({ lastEditedAt }) => lastEditedAt !== null,
  viewerDidAuthor: ({ author }, _, { caller }) => author === caller.account,
  reactions: ({ reactions }, args: Paging & { content?: ReactionName }, { view }) =>
    rows(
      view
        .all(reactions)
        .filter(({ content }) => !args.content || content === REACTIONS[args.content]),
      args,
    ),
  reactionGroups: ({ reactions }, _, { caller, view }) =>
    Object.entries(REACTIONS).map(([name, kind]) => ({
      content: name,
      viewerHasReacted: view
        .all(reactions)
        .some(({ user, content }) => user === caller.account && content === kind),
    })),
};

const comment: Fields<Comment> = {
  ...postFields,
  isMinimized: () => false,
  pullRequest: ({ issue }, _, { view }) => (issue.type === "PullRequest" ? view.see(issue) : null),
};

const review: Fields<Review> = {
  ...postFields,
  ...own("state", "submittedAt"),
  commit: ({ repo, commitOid }) => commitNode(repo, commitOid),
  pullRequest: ({ pull }, _, { view }) => view.see(pull),
  comments: ({ id, pull }, args: Paging, { view }) =>
    rows(
      view.all(pull.reviewComments).filter((inline) => inline.review.id === id),
      args,
    ),
};

const reviewComment: Fields<ReviewComment> = {
  ...postFields,
  ...own("path", "line"),
  commit: (source) => commitNode(source.repo, source.review.commitOid),
  pullRequest: (source, _, { view }) => view.see(source.review.pull),
  pullRequestReview: (source, _, { view }) => view.see(source.review),
};

const reaction: Fields<Reaction> = {
  ...nodeFields,
  ...own("user"),
  content: ({ content }) => Object.entries(REACTIONS).find(([, kind]) => kind === content)?.[0],
};

export const commentMutations: Mutations = {
  addComment({ subjectId, body }: { subjectId: string; body: string }, query) {
    const subject = lookUp<Issue | Pull>(query, subjectId, "Issue", "PullRequest");
    return { subject, commentEdge: { node: addComment(query.caller, subject, body) } };
  },
  updateIssueComment({ id, body }: { id: string; body: string }, query) {
    const issueComment = lookUp<Comment>(query, id, "IssueComment");
    editComment(query.caller, issueComment, body);
    return { issueComment };
  },
  deleteIssueComment({ id }: { id: string }, query) {
    deleteComment(query.caller, lookUp<Comment>(query, id, "IssueComment"));
    return {};
  },
  addReaction({ subjectId, content }: { subjectId: string; content: ReactionName }, query) {
    const subject = lookUp<Reactable>(
      query,
      subjectId,
      "Issue",
      "PullRequest",
      "IssueComment",
      "PullRequestReview",
      "PullRequestReviewComment",
    );
    return { subject, reaction: react(query.caller, subject, REACTIONS[content]).reaction };
  },
};

export const commentTypes: Types = {
  IssueComment: comment,
  PullRequestReview: review,
  PullRequestReviewComment: reviewComment,
  Reaction: reaction,
};
