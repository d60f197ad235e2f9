import { present } from "../state/history.ts";
import type { Comment, Issue, Label, Milestone, Post, Pull, Reaction } from "../state/types.ts";
import { type Json, links, userJson } from "./accounts.ts";
import { encodePath } from "./git.ts";

export const REACTIONS = {
  THUMBS_UP: "+1",
  THUMBS_DOWN: "-1",
  LAUGH: "laugh",
  CONFUSED: "confused",
  HEART: "heart",
  HOORAY: "hooray",
  ROCKET: "rocket",
  EYES: "eyes",
} as const;

/** Memberships are private here, so a member never shows as one. */
export function authorAssociation({ repo, author }: Post): string {
  if (repo.owner === author) return "OWNER";
  if (repo.collaborators.has(author) && !repo.owner.members.has(author)) return "COLLABORATOR";
  return repo.contributors.has(author) ? "CONTRIBUTOR" : "NONE";
}

export function postJson(post: Post): Json {
  return {
    id: post.id,
    node_id: post.nodeId,
    html_url: post.htmlUrl,
    user: userJson(post.author),
    body: post.body,
    author_association: authorAssociation(post),
    created_at: post.createdAt,
    updated_at: post.updatedAt,
  };
}

export function reactionCounts({ reactions }: Post, url: string): Json {
  const counts = Object.values(REACTIONS).map(
    (kind) => [kind, reactions.filter(({ content }) => content === kind).length] as const,
  );
  return { url: `${url}/reactions`, total_count: reactions.length, ...Object.fromEntries(counts) };
}

export function reactionJson({ id, nodeId, user, content, createdAt }: Reaction): Json {
  return { id, node_id: nodeId, user: userJson(user), content, created_at: createdAt };
}

export function labelJson({ id, nodeId, repo, name, color, description }: Label): Json {
  const url = `${repo.apiUrl}/labels/${encodePath(name)}`;
  return {
    id,
    node_id: nodeId,
    url,
    name,
    color,
    description,
    default: false,
    archived_at: null,
    archived_by: null,
  };
}

export function milestoneJson(milestone: Milestone): Json {
  const { repo, number, title, description, state, createdAt } = milestone;
  const issues = repo.issues.filter((issue) => issue.milestone?.id === milestone.id);
  const open = issues.filter((issue) => issue.state === "open").length;
  return {
    id: milestone.id,
    node_id: milestone.nodeId,
    url: `${repo.apiUrl}/milestones/${number}`,
    html_url: `${repo.htmlUrl}/milestone/${number}`,
    labels_url: `${repo.apiUrl}/milestones/${number}/labels`,
    number,
    title,
    description,
    state,
    creator: userJson(milestone.creator),
    open_issues: open,
    closed_issues: issues.length - open,
    created_at: createdAt,
    updated_at: createdAt,
    closed_at: state === "closed" ? createdAt : null,
    due_on: null,
  };
}

export function issueUrl({ repo, number }: Issue | Pull): string {
  return `${repo.apiUrl}/issues/${number}`;
}

export function threadJson(issue: Issue | Pull): Json {
  const assignees = issue.assignees.map(userJson);
  return {
    ...postJson(issue),
    body: issue.body || null,
    number: issue.number,
    title: issue.title,
    state: issue.state,
    locked: false,
    active_lock_reason: null,
    labels: issue.labels.map(labelJson),
    assignee: assignees[0] ?? null,
    assignees,
    milestone: issue.milestone && milestoneJson(issue.milestone),
    comments_url: `${issueUrl(issue)}/comments`,
    closed_at: issue.closedAt,
  };
}

export function pullLinks(pull: Pull): Json {
  return {
    url: `${pull.repo.apiUrl}/pulls/${pull.number}`,
    ...links(pull.htmlUrl, { html: "", diff: ".diff", patch: ".patch" }),
    merged_at: pull.merge && pull.closedAt,
  };
}

export function issueJson(issue: Issue | Pull, view = present): Json {
  const url = issueUrl(issue);
  return {
    ...threadJson(issue),
    url,
    repository_url: issue.repo.apiUrl,
    ...links(url, { labels: "/labels{/name}", events: "/events", timeline: "/timeline" }),
    state_reason: issue.stateReason,
    comments: view.all(issue.comments).length,
    reactions: reactionCounts(issue, url),
    ...(issue.type === "PullRequest" && { draft: issue.draft, pull_request: pullLinks(issue) }),
  };
}

export function commentJson(comment: Comment): Json {
  const url = `${comment.repo.apiUrl}/issues/comments/${comment.id}`;
  return {
    ...postJson(comment),
    url,
    issue_url: issueUrl(comment.issue),
    reactions: reactionCounts(comment, url),
    performed_via_github_app: null,
  };
}
