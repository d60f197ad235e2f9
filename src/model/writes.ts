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

/** A change that is safe to send twice. The App sends several in one request. */
export type Write =
  | { kind: "react"; subjectId: string }
  | { kind: "add-labels"; threadId: string; labelIds: string[] }
  | { kind: "remove-labels"; threadId: string; labelIds: string[] }
  | { kind: "create-label"; repoId: string; label: Label }
  | { kind: "edit-comment"; commentId: string; body: string }
  | { kind: "delete-comment"; commentId: string }
  | { kind: "create-check"; repoId: string; sha: string; report: CheckReport }
  | { kind: "update-check"; repoId: string; checkId: string; report: CheckReport };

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
