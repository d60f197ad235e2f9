import type { Login } from "./people.ts";

/** Something that was done to an issue or pull request. */
export interface Act {
  kind: "comment" | "labeled" | "unlabeled" | "reopened" | "push" | "other";
  by: Login;
  at: number;
  label?: string;
  /** The hidden marker, if it is a comment with one. */
  marker?: string;
}

/** An open issue or pull request, with its latest acts or all of them. */
export interface OpenThread {
  kind: "issue" | "pull";
  nodeId: string;
  number: number;
  title: string;
  createdAt: number;
  updatedAt: number;
  isLocked: boolean;
  isDraft: boolean;
  labels: string[];
  assignees: Login[];
  milestone: string | undefined;
  /** A pull request's commit. */
  head: string | undefined;
  acts: Act[];
  /** Whether `acts` leaves nothing out. */
  isWhole: boolean;
}
