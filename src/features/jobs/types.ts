import type { BuildResult } from "../../model/builds.ts";
import type { FeatureKey, Parts } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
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
  /** An override leaves it as it is. `not-needed` is manual or filtered out, and has not run. */
  state: "not-needed" | "missing" | "running" | "passed" | "failed" | "stale";
  result?: BuildResult;
  buildsetId?: string;
  finishedAt?: number;
  /** Unknown for an external job. */
  testedWith?: TestedWith;
  overriddenBy?: Login;
}

/** Runs the named jobs again, with their parents, unless they are running or the head has moved. */
export interface RerunSignal {
  rerun: string[];
  sha: string;
  /** Plain text for the check and the pages, such as `the base moved`. */
  cause: string;
}

/**
 * Its blockers have the kinds `job-missing`, `job-pending`, `job-failed` and `job-stale`. Send a
 * `refresh` fact along with a `RerunSignal`, so that the jobs get the base's present tip.
 */
export type Jobs = Parts<{
  settings: JobSettings;
  report: { jobs: JobStatus[] };
  signal: { buildsetId: string } | RerunSignal;
}>;

export const JOBS: FeatureKey<Jobs> = { name: "jobs" };
