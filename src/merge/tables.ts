import type { Candidate } from "../features/merge/types.ts";
import type { ThreadRef } from "../model/thread.ts";
import { threadKey } from "../reconcile/tables.ts";
import { type Change, remove, type Table, table } from "../storage/store.ts";

export const MERGE_QUEUE = "merges";

export interface Landing {
  /** The base's tip that it is meant to land on. */
  onto: string;
  /** A merge commit built on `onto`, for a fast-forward. */
  commit?: string;
  /** Set before the call, and cleared when GitHub says that no call has had an effect. */
  calledAt?: number;
  /** When a read last looked for that call's effect. */
  lookedAt?: number;
  /** The base's tip once it has landed. */
  result?: string;
}

export type Member = Omit<Candidate, "jobs"> & { landing?: Landing };

/** One branch's part of a tested state: its tip, and the heads merged onto it in order. */
export interface Checkout {
  branch: string;
  tip: string;
  heads: string[];
}

export interface Test {
  checkouts: Checkout[];
  jobsDigest: string;
  /** One for each member that has jobs to run. */
  buildsets: { id: string; ref: ThreadRef }[];
  verdict: "running" | "passed" | "failed";
  /** The jobs that are running or, after a failure, that failed. */
  jobs: { ref: ThreadRef; name: string; buildId: string }[];
}

/** One pull request, or several that need each other. */
export interface Item {
  id: string;
  members: Member[];
  promotedAt: number;
  /** Unset outside the window. */
  test?: Test;
  /** Why its merge is being put off, as Markdown. */
  delay?: { since: number; reason: string };
  /** In GitHub's merge queue: when GitHub took it, and its place once a read showed it there. */
  enqueued?: { at: number; position?: number };
  /** Markdown: which jobs failed on its merge group. */
  groupFailure?: string;
  /** What its gate check was last told to say. */
  note?: string;
}

/** A commit that GitHub's merge queue wants tested. */
export interface MergeGroup {
  sha: string;
  buildsetId?: string;
  /** Required checks that others report, and those that the App does, besides the gate. */
  awaitedChecks: string[];
  repeatedChecks: string[];
  /** The gate check on it, as last written. */
  check?: { id: string; summary: string };
  isConcluded?: boolean;
}

/** All of a queue's state. Only the queue's own runs write it. */
export interface QueueRow {
  /** Front first. */
  items: Item[];
  window?: number;
  /** By `branchKey`. */
  tips: { branch: string; sha: string; readAt: number }[];
  lastLanding?: { branch: string; sha: string };
  groups: MergeGroup[];
}

/** By queue key. */
export const mergeQueues = table<QueueRow>("merge-queues");

/** By thread key. Written by each pull request's own runs. */
export const candidates = table<Candidate>("merge-candidates");

/** By thread key: the queue that last asked GitHub to merge it. */
export const lastCallers = table<string>("merge-last-callers");

/** The thread keys of a queue's candidates, by themselves. */
export function enrolled(queue: string): Table<string> {
  return table("merge-enrolled", queue);
}

/** By commit: the key of the queue that follows that merge group. */
export function groupQueues(repoId: number): Table<string> {
  return table("merge-group-queues", repoId);
}

/** By number: pull requests that the App itself has had GitHub's queue drop, for a blocker. */
export function expelled(repoId: number): Table<true> {
  return table("merge-expelled", repoId);
}

export function withdrawal(queue: string, ref: ThreadRef): Change[] {
  return [remove(candidates, threadKey(ref)), remove(enrolled(queue), threadKey(ref))];
}

export function branchKey({ ref, base }: { ref: { repoId: number }; base: string }): string {
  return `${ref.repoId}/${base}`;
}
