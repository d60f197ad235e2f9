import type { Build, BuildResult, Buildset, BuildsetRequest } from "../../model/builds.ts";
import type { Check } from "../../model/checks.ts";
import type { FeatureKey, Parts } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import type { PlannedJob } from "./select.ts";
import type { JobSettings } from "./settings.ts";

export interface DependencyHead {
  repoId: number;
  number: number;
  sha: string;
}

/** What was checked out together with the head. */
export interface TestedWith {
  baseSha: string;
  /** Those that were open then. */
  dependencies: DependencyHead[];
}

/** A declared job's latest result on the present head. */
export interface JobStatus {
  name: string;
  /** The name of its check. Only an external job's can differ from its own. */
  check: string;
  isRequired: boolean;
  isExternal: boolean;
  isAutomatic: boolean;
  /** An override leaves it as it is. `not-needed` is manual or filtered out, and has not run. */
  state: "not-needed" | "missing" | "running" | "passed" | "failed" | "stale";
  result?: BuildResult;
  /** Plain text that explains the result, or why it is stale. */
  detail?: string;
  buildsetId?: string;
  buildId?: string;
  /** Its log, or until there is one its page. */
  url?: string;
  startedAt?: number;
  finishedAt?: number;
  /** It passed on the same code that it had failed on. */
  isFlaky?: boolean;
  /** Unknown for an external job. */
  testedWith?: TestedWith;
  overriddenBy?: Login;
  /** Who said `/skip` to this result of an optional job. */
  skippedBy?: Login;
}

export type JobResult = Pick<JobStatus, "state"> & Partial<JobStatus>;

/** Runs the named jobs again, with their parents, unless they are running or the head has moved. */
export interface RerunSignal {
  rerun: string[];
  sha: string;
  /** Plain text for the check and the pages, such as `the base moved`. */
  cause: string;
}

/** The dependencies' heads that a result speaks for. */
export interface Coverage extends Pick<TestedWith, "dependencies"> {
  /** Dependencies that had merged by then, or have since, at the head that was tested. */
  merged: DependencyHead[];
}

/** Another CI does not say what it tested, so this is how things stood when its run first showed. */
export interface ExternalRun extends Coverage {
  check: Pick<Check, "id" | "sha" | "state" | "at" | "serial">;
}

/** The latest time that a job was started. */
export interface JobRun extends TestedWith, Coverage {
  job: string;
  buildsetId: string;
  buildId: string;
  requestedAt: number;
  cause: string;
  sha: string;
  /** As in `Revision`. */
  target: string;
  /** An earlier run failed on the same code. */
  followsFailure: boolean;
  /** Copied here, so that it outlives the stored buildset. */
  outcome?: Pick<Build, "detail" | "startedAt" | "finishedAt" | "logUrl"> & { result: BuildResult };
}

/** The things whose change starts or cancels jobs. */
export interface Sighting {
  sha: string;
  target: string;
  isOpen: boolean;
  isDraft: boolean;
  /** The id of the latest `/ok-to-test`. */
  vouch: string | undefined;
}

export interface JobsState {
  seen?: Sighting;
  /** Why the automatic jobs are to start, as soon as nothing holds them up. */
  due?: string;
  requests: { jobs: string[]; sha: string; cause: string }[];
  runs: JobRun[];
  externalRuns: ExternalRun[];
  /** Jobs that have a check on this head, which then has to be kept true. */
  reported: string[];
  /** Checks of cancelled runs that nothing else would finish. */
  abandoned: { job: string; sha: string; reason: string; at: number }[];
}

export interface JobsData {
  plan: PlannedJob[];
  /** Those of the unfinished runs. */
  buildsets: Buildset[];
  appId: number;
}

export type JobsEffect =
  | { kind: "start"; request: BuildsetRequest }
  | { kind: "cancel"; buildsetId: string; reason: string; jobs?: string[] };

/**
 * Its blockers have the kinds `job-missing`, `job-pending`, `job-failed` and `job-stale`. Send a
 * `refresh` fact along with a `RerunSignal`, so that the jobs get the base's present tip.
 */
export type Jobs = Parts<{
  settings: JobSettings;
  state: JobsState;
  data: JobsData;
  effect: JobsEffect;
  report: { jobs: JobStatus[] };
  signal: { buildsetId: string } | RerunSignal;
}>;

export const JOBS: FeatureKey<Jobs> = { name: "jobs" };
