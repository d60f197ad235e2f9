import type { Check, WorkflowRun } from "../../model/checks.ts";
import { provenAfter } from "../../model/history.ts";
import type { Pull } from "../../model/thread.ts";

/** GitHub ignores case in the names of statuses and checks. */
export function sameCheck(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

export function runOf(pull: Pull, check: Check): WorkflowRun | undefined {
  return pull.workflowRuns.find((run) => run.suiteId === check.checkRun?.suiteId);
}

/** A rerun keeps its run's original base, so for Actions the run's creation is what counts. */
export function predatesBase(pull: Pull, check: Check): boolean {
  const run = runOf(pull, check);
  const base = pull.bases.at(-1);
  const moment = { id: run ? `run:${run.id}` : check.id, at: (run ?? check).at, isVisible: true };
  return base !== undefined && !provenAfter(moment, base);
}
