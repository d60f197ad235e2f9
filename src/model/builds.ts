import type { Login } from "./people.ts";
import type { Repo, ThreadRef } from "./thread.ts";

/** Clusters and endpoints are names that the operator defines. */
export type ExecutorSpec =
  | { kind: "actions"; workflow: string }
  | { kind: "kubernetes"; cluster: string; pod: Record<string, unknown> }
  | { kind: "http"; endpoint: string };

/** A declared job, resolved for one branch and one set of changed files. */
export interface JobSpec {
  name: string;
  executor: ExecutorSpec;
  env: Record<string, string>;
  isOptional: boolean;
  /** Jobs of the same buildset that must pass or pause first. */
  needs: string[];
  timeoutMs: number;
  attempts: number;
  /** The most that may run at once in the repository. */
  concurrency?: number;
}

export interface PullCommit {
  number: number;
  sha: string;
  author: Login;
  title: string;
  headRef: string;
}

/** One repository's checkout: the base commit with the pulls merged onto it, in order. */
export interface Refs {
  repo: Repo;
  base: { ref: string; sha: string };
  pulls: PullCommit[];
}

/** Who hears of each build's end. A thread gets the signal `{ buildsetId }`. */
export type Watcher = { thread: ThreadRef; feature: string } | { queue: string; key: string };

export interface BuildsetRequest {
  /** Chosen by the caller, and safe in a URL. Asking twice under one id starts nothing twice. */
  id: string;
  pipeline: "check" | "gate" | "merge-group";
  /** The pull request that it is for. */
  subject: ThreadRef & { sha: string };
  refs: Refs;
  /** Other repositories that hold dependencies. */
  extraRefs: Refs[];
  jobs: JobSpec[];
  /** What asked for it, such as `push` or `/retest by ann`. */
  cause: string;
  watchers: Watcher[];
}

export type BuildResult =
  | "SUCCESS"
  | "FAILURE"
  | "TIMED_OUT"
  | "RETRY_LIMIT"
  | "SKIPPED"
  | "CANCELED"
  /** It cannot be started as configured. */
  | "ERROR";

/** One job in one buildset. Its id is `buildId(buildset, job)`. */
export interface Build {
  id: string;
  job: string;
  /** A paused build has handed its outputs to its children, and stays alive until they end. */
  state: "waiting" | "queued" | "running" | "paused" | "finished";
  result?: BuildResult;
  /** Plain text that explains the result. */
  detail?: string;
  attempt: number;
  startedAt?: number;
  finishedAt?: number;
  logUrl?: string;
  /** What it handed to its children. The job's own code chose this text. */
  outputs?: Record<string, string>;
  /** The attempts before this one, oldest first. */
  retried?: RetriedAttempt[];
}

export interface RetriedAttempt {
  startedAt: number;
  finishedAt: number;
  /** The infrastructure failure, as plain text. */
  reason: string;
  logUrl?: string;
}

/** One job's builds in one repository. Skipped and cancelled builds are left out. */
export interface JobStatistics {
  count: number;
  failures: number;
  retries: number;
  totalMs: number;
  /** The latest builds, oldest first. */
  recent: { durationMs: number; hasPassed: boolean }[];
}

export interface Buildset extends BuildsetRequest {
  createdAt: number;
  /** In the order of `jobs`. */
  builds: Build[];
}

export function buildId(buildsetId: string, jobIndex: number): string {
  return `${buildsetId}-${jobIndex}`;
}

/** The App's page for a build, known before it starts. */
export function buildPath(id: string): string {
  return `/builds/${id}`;
}
