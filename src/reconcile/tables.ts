import type { ConfigFile } from "../config/files.ts";
import type { PullSummary } from "../model/decision.ts";
import type { InboxEntry } from "../model/inbox.ts";
import type { AuditEntry, ThreadRecord } from "../model/record.ts";
import { fullName, type Repo, type RepoRef, type ThreadRef } from "../model/thread.ts";
import { type Table, table } from "../storage/store.ts";

export interface Pause {
  /** `moving` lasts only until GitHub has said where the repository is. */
  reason: "moving" | "suspended" | "gone";
  since: number;
}

export interface RepoRow extends RepoRef {
  firstSeenAt: number;
  /** While set, none of its work runs. */
  pause?: Pause;
  /** As of the latest read. */
  details?: Repo;
  /** When a webhook took it out of public view. Only a read from well after that brings it back. */
  hiddenAt?: number;
  configFiles?: ConfigFile[];
  lastValidConfigFiles?: ConfigFile[];
  isProwAtWork?: boolean;
}

export function threadKey({ repoId, number }: ThreadRef): string {
  return `${repoId}/${number}`;
}

export function parseThreadKey(key: string): ThreadRef {
  const [repoId, number] = key.split("/");
  return { repoId: Number(repoId), number: Number(number) };
}

/** By repository id. */
export const repos = table<RepoRow>("repos");

/** Repository ids by `repoKey`. A former name stays, so compare it with the repository's row. */
export const repoIds = table<number>("repo-ids");

export function repoKey(repo: Pick<RepoRef, "owner" | "name">): string {
  return fullName(repo).toLowerCase();
}

/** By thread key. */
export const records = table<ThreadRecord>("records");

/** By thread key. Changes with the record, so that a run which lost its lock cannot write. */
export const versions = table<string>("versions");

/** By delivery id. */
export function inbox(ref: ThreadRef): Table<InboxEntry> {
  return table("inbox", threadKey(ref));
}

/** Oldest first. */
export function auditTrail(ref: ThreadRef): Table<AuditEntry> {
  return table("audit", threadKey(ref));
}

/** By `sortable(number)`. */
export function openPulls(repoId: number): Table<PullSummary> {
  return table("pulls", repoId);
}

/** Numbers of open pull requests, by number. CI events from forks name only a commit. */
export function pullsWithHead(repoId: number, sha: string): Table<number> {
  return table("head", repoId, sha);
}

/** Numbers of open pull requests, by number. */
export function pullsWithBase(repoId: number, branch: string): Table<number> {
  return table("base", repoId, branch);
}
