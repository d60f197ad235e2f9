import { READY } from "../../features/pages/types.ts";
import type { Build, BuildResult } from "../../model/builds.ts";
import type { CheckState } from "../../model/checks.ts";
import type { Blocker } from "../../model/feature.ts";
import type { PullItem } from "../load/lists.ts";
import type { Status, Tone } from "./parts.ts";

const status = (tone: Tone, label: string): Status => ({ tone, label });

const RESULTS: Record<BuildResult, Status> = {
  SUCCESS: status("good", "Passed"),
  FAILURE: status("bad", "Failed"),
  TIMED_OUT: status("bad", "Timed out"),
  RETRY_LIMIT: status("bad", "Out of attempts"),
  ERROR: status("bad", "Could not start"),
  SKIPPED: status("idle", "Skipped"),
  CANCELED: status("idle", "Cancelled"),
};

const STATES: Record<Build["state"], Status> = {
  waiting: status("wait", "Waiting"),
  queued: status("wait", "Queued"),
  running: status("busy", "Running"),
  paused: status("busy", "Paused"),
  finished: status("idle", "Finished"),
};

export const CHECK_STATES: Record<CheckState, Status> = {
  pending: STATES.running,
  passed: RESULTS.SUCCESS,
  failed: RESULTS.FAILURE,
};

export const PULL_STATES = {
  open: status("wait", "Open"),
  merged: status("done", "Merged"),
  closed: status("idle", "Closed"),
};

const BLOCKERS = new Map([
  [READY, status("good", "Ready")],
  ["approval", status("wait", "Needs approval")],
  ["lgtm", status("wait", "Needs lgtm")],
  ["hold", status("wait", "On hold")],
  ["ok-to-test", status("wait", "Needs ok-to-test")],
  ["dependency", status("wait", "Dependency")],
  ["label", status("wait", "Blocking label")],
  ["needs-label", status("wait", "Needs a label")],
  ["issue", status("wait", "Needs an issue")],
  ["twin", status("wait", "Shares its commit")],
  ["draft", status("idle", "Draft")],
  ["lag", status("busy", "Catching up")],
  ["job-pending", status("busy", "Jobs running")],
  ["check-pending", status("busy", "Checks running")],
  ["conflict", status("bad", "Conflict")],
  ["semver", status("bad", "API change")],
  ["queue-failed", status("bad", "Failed in the queue")],
]);

export function blockerStatus(kind: string): Status {
  const words = kind.charAt(0).toUpperCase() + kind.slice(1).replaceAll("-", " ");
  return (
    BLOCKERS.get(kind) ?? status(/failed|broken|breaks|bad/.test(kind) ? "bad" : "wait", words)
  );
}

/** What has gone wrong comes first, and what only takes time comes last. */
export function byUrgency(blockers: readonly Blocker[]): Blocker[] {
  const order: Tone[] = ["bad", "wait", "idle", "busy"];
  const rank = ({ kind }: Blocker): number => order.indexOf(blockerStatus(kind).tone);
  return blockers.toSorted((one, other) => rank(one) - rank(other));
}

export function buildStatus({ state, result }: Pick<Build, "state" | "result">): Status {
  return result ? RESULTS[result] : STATES[state];
}

export function buildsetStatus(
  builds: readonly (Pick<Build, "state" | "result"> & { isOptional: boolean })[],
): Status {
  const required = builds.filter(({ isOptional }) => !isOptional);
  const hasFailed = required.some((build) => buildStatus(build).tone === "bad");
  if (builds.some(({ result }) => !result))
    return hasFailed ? status("bad", "Failing") : STATES.running;
  if (hasFailed) return RESULTS.FAILURE;
  return required.every(({ result }) => result === "SUCCESS") ? RESULTS.SUCCESS : RESULTS.CANCELED;
}

export function pullStatus({ state, blockers, isQueued }: PullItem): Status {
  if (state !== "open") return PULL_STATES[state];
  if (isQueued) return status("busy", "In the merge queue");
  if (blockers.length === 0) return status("good", "Ready to merge");
  const hasFault = blockers.some(({ kind }) => blockerStatus(kind).tone === "bad");
  return hasFault ? status("bad", "Blocked") : status("wait", "Waiting");
}
