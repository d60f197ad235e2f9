import type { Login } from "./people.ts";
import type { Thread } from "./thread.ts";

export interface Label {
  name: string;
  color: string;
  description: string;
}

export interface Annotation {
  path: string;
  line: number;
  level: "failure" | "warning" | "notice";
  title?: string;
  message: string;
}

/** One of the App's own checks, as it should look. */
export interface CheckReport {
  name: string;
  state: "queued" | "running" | "success" | "failure" | "neutral" | "cancelled" | "timed_out";
  title: string;
  summary: string;
  detailsUrl?: string;
  annotations?: Annotation[];
  /** The pull request's head, unless set. */
  sha?: string;
}

/** A person, with the id by which a mutation names them. */
export interface Account {
  login: Login;
  nodeId: string;
}

/** A change that is safe to send twice. The App sends several in one request. */
export type Write =
  | { kind: "react"; subjectId: string }
  | { kind: "add-labels"; threadId: string; labelIds: string[] }
  | { kind: "remove-labels"; threadId: string; labelIds: string[] }
  | { kind: "create-label"; repoId: string; label: Label }
  | { kind: "edit-comment"; commentId: string; body: string }
  | { kind: "delete-comment"; commentId: string }
  | { kind: "create-check"; repoId: string; sha: string; report: CheckReport }
  | { kind: "update-check"; repoId: string; checkId: string; report: CheckReport }
  | ThreadWrite
  | ReviewWithdrawal;

/** A change to the issue or pull request itself. */
export type ThreadWrite =
  | { kind: "close-issue"; threadId: string; reason: "completed" | "not_planned" }
  | { kind: "close-pull" | "reopen-issue" | "reopen-pull"; threadId: string }
  | { kind: "assign" | "unassign"; threadId: string; users: Account[] }
  | { kind: "request-reviews"; threadId: string; userIds: string[]; teamIds: string[] }
  | { kind: "edit-issue" | "edit-pull"; threadId: string; changes: ThreadChanges };

interface ThreadChanges {
  title?: string;
  body?: string;
  milestoneId?: string | null;
}

/** Takes a request of its own: GraphQL can only replace the whole set of reviewers. */
export interface ReviewWithdrawal {
  kind: "withdraw-reviews";
  repo: { owner: string; name: string };
  number: number;
  users: Login[];
  /** Slugs. */
  teams: string[];
}

/** Not safe to send twice, so only the code that looks for an earlier copy sends it. */
export interface NewComment {
  kind: "add-comment";
  threadId: string;
  body: string;
}

export const MAX_CHECK_SUMMARY = 65_535;
export const MAX_COMMENT_LENGTH = 65_536;

export function isFinished(state: CheckReport["state"]): boolean {
  return state !== "queued" && state !== "running";
}

export function editing(thread: Thread, changes: ThreadChanges): ThreadWrite {
  return { kind: `edit-${thread.kind}`, threadId: thread.nodeId, changes };
}

/** `reason` is shown on issues only. */
export function closing(
  thread: Pick<Thread, "kind" | "nodeId">,
  reason: "completed" | "not_planned",
): ThreadWrite {
  const threadId = thread.nodeId;
  return thread.kind === "issue"
    ? { kind: "close-issue", threadId, reason }
    : { kind: "close-pull", threadId };
}

/** GitHub's limit, for issues and pull requests alike. */
export const MAX_TITLE_LENGTH = 256;
