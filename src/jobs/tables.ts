import type { Build, BuildsetRequest, JobStatistics } from "../model/builds.ts";
import type { ThreadRef } from "../model/thread.ts";
import { threadKey } from "../reconcile/tables.ts";
import { type Table, table } from "../storage/store.ts";

/** Its keys are buildset ids. */
export const BUILDSET_QUEUE = "buildsets";

/** Stands for a queue among the failing work, where a buildset's executor does not answer. */
export const EXECUTOR_CALLS = "executors";

export type StoredRequest = BuildsetRequest & { createdAt: number };

/** An attempt that its executor may be running. It can outlive the build's result. */
export interface LiveRun {
  id: string;
  /** Its place under the job's concurrency cap. */
  slot?: number;
  /** The executor's name for it, once it is known to exist. */
  handle?: string;
  /** The executor said yes, perhaps without naming it, so it is never sent again. */
  isAccepted?: boolean;
  /** How often it was sent, or looked for in vain after it was accepted. */
  tries: number;
  /** Requests in a row that got no answer. */
  silences?: number;
  /** Why the last send got no answer. */
  trouble?: string;
  /** From then on, a run that cannot be found does not exist. */
  visibleAt: number;
  lookAt: number;
  deadline: number;
  pausedAt?: number;
  /** Set once it has to be stopped: when to give up trying. */
  stopBy?: number;
}

export interface Step {
  build: Build;
  run?: LiveRun;
  isCounted?: boolean;
}

/** Only the run of the buildset's own key writes this. */
export interface Progress {
  /** In the order of the request's jobs. */
  steps: Step[];
  /** How many results watchers were told of, and a digest of what waiting builds were told. */
  told?: { results: number; lanes: string };
  /** It may be among the failing work, as `EXECUTOR_CALLS`. */
  isUnanswered?: boolean;
}

export interface Cancellation {
  reason: string;
  jobs?: string[];
}

export interface RunOwner {
  buildsetId: string;
  repoId: number;
  index: number;
}

/** These three are by buildset id. */
export const requests = table<StoredRequest>("buildsets");
export const progresses = table<Progress>("buildset-progress");
export const cancellations = table<Cancellation[]>("buildset-cancellations");

/** By run id, while the run is live. */
export const runOwners = table<RunOwner>("job-runs");

/** By `logKey`. */
export const logTails = table<string>("job-logs");

export function logKey(buildId: string, attempt: number): string {
  return `${buildId}/${attempt}`;
}

/** Buildset ids, oldest first. */
export function buildsetIndex(scope: ThreadRef | { repoId: number }): Table<string> {
  return table("buildsets-of", "number" in scope ? threadKey(scope) : scope.repoId);
}

/** By job name. */
export function jobStatistics(repoId: number): Table<JobStatistics> {
  return table("job-statistics", repoId);
}
