import type { JobSpec, PullCommit } from "../../model/builds.ts";
import type { PullSummary } from "../../model/decision.ts";
import type { Blocker, FeatureKey, Parts } from "../../model/feature.ts";
import type { AuditEntry } from "../../model/record.ts";
import type { Repo, ThreadRef } from "../../model/thread.ts";
import type { RerunSignal } from "../jobs/types.ts";
import type { MergeSettings, Method, Mode } from "./settings.ts";

/** A pull request that nothing blocks, as its queue sees it. */
export interface Candidate {
  ref: ThreadRef;
  /** Counts the times it became ready. What the queue says about an earlier time is ignored. */
  ticket: number;
  readySince: number;
  queue: string;
  mode: Mode;
  window: MergeSettings["window"];
  repo: Repo;
  base: string;
  pull: PullCommit;
  method: Method;
  /** What a queue has to see pass. */
  jobs: JobSpec[];
  /** Changes with the jobs, and when someone asks for another try. */
  jobsDigest: string;
  /** The base commit on which all those jobs have already passed with this head alone. */
  passedOn: string | undefined;
  /** The other pull requests that can only merge together with it. */
  cycle: (ThreadRef & { sha: string })[];
  /** Lower is more urgent. */
  priority: number;
  promotedAt: number;
  /** A fork's workflow files would run with the repository's secrets from any branch in it. */
  mayUseScratchBranch: boolean;
  /** Where links to its jobs' pages start, if it has pages. */
  pagesUrl?: string;
}

/** Why a pull request left its queue. `reason` is Markdown. */
export type Exit =
  | { kind: "landed" }
  /** The last read before the merge found it changed or blocked. */
  | { kind: "changed" }
  /** It stays out until a push or `/requeue`. */
  | { kind: "failed"; reason: string }
  /** It comes back after a pause. */
  | { kind: "refused"; reason: string };

export type QueueSignal = { ticket: number; sha: string; base: string; announcement?: string } & (
  | Exit
  | { kind: "place"; note: string }
);

export interface Bypass {
  blockers: Blocker[];
  audit: AuditEntry;
}

/** What is known about one head on one base branch. */
export interface Attempt {
  proposal: string;
  /** The base's tip, and the latest time at which it can have become that. */
  tip: { sha: string; since: number };
  isLanded?: boolean;
  failure?: string;
  refusal?: { reason: string; count: number; retryAt: number };
  promotedAt?: number;
  requeues: number;
  /** Names the outdated results whose jobs were last asked to run again. */
  rerunAsked?: string;
}

export interface MergeState {
  tickets: number;
  attempt?: Attempt;
  enrolment?: { queue: string; since: number; note?: string };
  bypass?: Bypass;
}

export type Merge = Parts<{
  settings: MergeSettings;
  state: MergeState;
  data: {
    /** The queue that it was in before this run. */
    enrolledIn: string | undefined;
    /** Loaded on the first run after a merge. */
    lastOpen: PullSummary | undefined;
    isMerging: boolean;
  };
  report: {
    candidate?: Candidate;
    rerun?: RerunSignal;
    bypass?: Bypass;
    /** What has to pass on a merge group that holds it, whoever put it there. */
    groupJobs?: JobSpec[];
  };
  signal: QueueSignal;
}>;

export const MERGE: FeatureKey<Merge> = { name: "merge" };
