import { LAGGING } from "../features/gate/gate.ts";
import { GitHubError } from "../github/errors.ts";
import { isStackedOnUnmerged } from "../github/merges.ts";
import { refresh } from "../reconcile/inbox.ts";
import { code } from "../text/markdown.ts";
import { cycleOf } from "./line.ts";
import { type FinalRead, readFinally } from "./final-read.ts";
import type { QueueRun } from "./run.ts";
import type { Member } from "./tables.ts";

/** Why a merge does not happen now. `reason` is Markdown. */
export interface Stop {
  /** `wait` will pass by itself, and `moved` means that the base is not the tested one. */
  kind: "wait" | "moved" | "changed" | "refused";
  reason: string;
  member: Member;
}

export type Cleared = FinalRead & { kind: "clear" | "merged"; member: Member };
export type Clearance = Stop | Cleared;

export const UNSETTLED = "GitHub is still looking for conflicts.";

export function toStop(member: Member, error: unknown): Stop {
  if (!(error instanceof GitHubError)) throw error;
  return error.isRefusal
    ? { kind: "refused", reason: `GitHub refused: ${code(error.message)}`, member }
    : { kind: "wait", reason: `GitHub is failing: ${code(error.message)}`, member };
}

/** Once part of a cycle has landed, the rest no longer form that cycle. */
function isSame(member: Member, { candidate }: FinalRead, isPartial: boolean): boolean {
  const essence = (of: Member): string =>
    [of.pull.sha, of.base, of.method, of.queue, of.jobsDigest].join();
  if (!candidate || essence(candidate) !== essence(member)) return false;
  const [now, before] = [cycleOf(candidate), cycleOf(member)];
  return now.every((one) => before.includes(one)) && (isPartial || now.length === before.length);
}

/** The last look before a merge: is this still the same pull request, with nothing in its way? */
export async function clear(run: QueueRun, member: Member, isPartial = false): Promise<Clearance> {
  const [isStacked, read] = await Promise.all([
    isStackedOnUnmerged(run.github(member), member.repo, member.ref.number),
    readFinally(run.runtime, member.ref),
  ]);
  const stop = (kind: Stop["kind"], reason: string): Stop => ({ kind, reason, member });
  if (read?.pull.merged) return { ...read, kind: "merged", member };
  if (read?.isLagging) return stop("wait", LAGGING.reason);
  if (!read || !isSame(member, read, isPartial)) {
    return stop("changed", read?.blockers[0]?.reason ?? "It has changed, or is closed.");
  }
  if (isStacked) {
    return stop("refused", "It is stacked on unmerged pull requests, which would merge with it.");
  }
  if (read.awaitsGateCheck) {
    await refresh(run.runtime, member.ref);
    return stop("wait", "The gate check is not green on GitHub yet.");
  }
  return { ...read, kind: "clear", member };
}
