import type { RerunTarget } from "../../model/checks.ts";
import type { Parts } from "../../model/feature.ts";

/** Some jobs of a workflow run by name, or all of them. */
export type JobChoice = string[] | "all";

export interface Rerun {
  runId: number;
  jobs: JobChoice;
}

export interface RerunState {
  /** Asked for. GitHub reruns only a finished run, and one request at a time. */
  waiting: Rerun[];
  /** Sent to GitHub, whose next attempt has not been seen yet. */
  sent: (Rerun & { attempt: number })[];
}

export type Reruns = Parts<{
  state: RerunState;
  effect: { target: RerunTarget; attempt: number; sha: string };
  signal: { runId: number; refusal: string };
}>;
