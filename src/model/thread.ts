import type { Owners } from "../owners/owners.ts";
import type { Check, RequiredCheck, WorkflowRun } from "./checks.ts";
import type { Transition } from "./history.ts";
import type { Login } from "./people.ts";

export interface RepoRef {
  id: number;
  installationId: number;
  owner: string;
  name: string;
}

export interface Repo extends RepoRef {
  nodeId: string;
  url: string;
  isPrivate: boolean;
  isArchived: boolean;
  isInOrg: boolean;
  defaultBranch: string;
}

/** Issues and pull requests share one numbering, one inbox and one queue. */
export interface ThreadRef {
  repoId: number;
  number: number;
}

interface ThreadBase {
  nodeId: string;
  number: number;
  url: string;
  title: string;
  body: string;
  author: Login;
  createdAt: number;
  updatedAt: number;
  state: "open" | "closed" | "merged";
  labels: string[];
  assignees: Login[];
  milestone: string | undefined;
}

export interface Issue extends ThreadBase {
  kind: "issue";
}

/** A pull request as the one query returns it. */
export interface BarePull extends ThreadBase {
  kind: "pull";
  isDraft: boolean;
  head: { sha: string; ref: string; isFork: boolean };
  /** `tip` is the branch's present commit, not the merge base. */
  base: { ref: string; tip: string };
  size: { files: number; additions: number; deletions: number };
  mergeability: "clean" | "conflicting" | "unknown";
  merged: { sha: string | undefined; by: Login } | undefined;
  isInMergeQueue: boolean;
  requiredChecks: RequiredCheck[];
  /** Set when GitHub would not show all of the base's rules, so that more may be required. */
  unreadableRules?: { permission: string; cause: string };
  checks: Check[];
  workflowRuns: WorkflowRun[];
  /** People whose review is asked for and not given yet. */
  requestedReviewers: Login[];
  /** Everyone but the author who has submitted one of the latest reviews. */
  reviewedBy: Login[];
  /** Other open pull requests with this head commit. */
  twins: number[];
}

export interface ChangedFile {
  path: string;
  /** Set for a rename. */
  previousPath?: string;
  status: "added" | "removed" | "modified";
  blob: string | undefined;
  additions: number;
  deletions: number;
}

export interface PullCommit {
  sha: string;
  message: string;
  isMerge: boolean;
  /** As the commit claims. Nothing proves it. */
  author: { name: string; email: string; login: Login };
}

/** The merge base against a head. */
export interface Diff {
  head: string;
  baseTip: string;
  mergeBase: string;
  files: ChangedFile[];
  /** False when GitHub would not list every file. Nothing may be granted on such a diff. */
  isWhole: boolean;
  /** A file past `MAX_PATH` was left out, so the diff is not whole. */
  hasOverlongPath?: true;
  hunksDigest: string;
}

/** The code that a pull request proposed at some moment. */
export interface Revision {
  sha: string;
  /** The base branch and how often it was changed, so that there and back again is a new one. */
  target: string;
  diff: Diff;
  /** Equal for two revisions exactly when one is a squash, reword or clean rebase of the other. */
  content: string;
}

/** Files on the base branch that set policy for the changed paths. */
export interface BasePolicy {
  owners: Owners;
  /** False in a repository without any OWNERS file. */
  hasOwners: boolean;
  /** The text of the root's `.gitattributes` and `.generated_files`, where they exist. */
  rootFiles: ReadonlyMap<string, string>;
  digest: string;
}

/** `checks` and `workflowRuns` hold only the latest attempt of each. A closed one has no diff. */
export interface Pull extends BarePull {
  revision: Revision;
  policy: BasePolicy;
  heads: readonly Transition[];
  bases: readonly Transition[];
  /** Nobody has acted on it since the App took charge, so it should notify nobody. */
  isUntouched: boolean;
  /** Opened under the App, or just pushed to, retargeted, reopened or readied. A comment is not enough. */
  isProposed: boolean;
}

export type Thread = Issue | Pull;

export function changedPaths(diff: Diff): string[] {
  const paths = diff.files.flatMap(({ path, previousPath }) => [path, previousPath ?? path]);
  return [...new Set(paths)];
}

export function fullName(repo: Pick<RepoRef, "owner" | "name">): string {
  return `${repo.owner}/${repo.name}`;
}

export function fileUrl(repo: Pick<Repo, "url">, ref: string, path: string, line?: number): string {
  const location = `${ref}/${path}`.split("/").map(encodeURIComponent).join("/");
  return `${repo.url}/blob/${location}${line ? `#L${line}` : ""}`;
}

/** GitHub ignores case in label names. */
export function sameLabel(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

export function hasLabel(thread: { labels: readonly string[] }, name: string): boolean {
  return thread.labels.some((label) => sameLabel(label, name));
}

export function withLabel(labels: readonly string[], name: string, present: boolean): string[] {
  const others = labels.filter((label) => !sameLabel(label, name));
  return present ? [...others, name] : others;
}

export const MAX_PATH = { characters: 1000, folders: 64 };
