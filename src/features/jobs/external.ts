import type { Check } from "../../model/checks.ts";
import type { Context } from "../../model/feature.ts";
import { predatesBase, sameCheck } from "../checks/results.ts";
import { NEW_BASE, presentCoverage, whyNotCovered, withMerges } from "./runs.ts";
import type { JobEntry } from "./settings.ts";
import type { ExternalRun, JobResult, Jobs } from "./types.ts";

export function checkNameOf({ name, external }: JobEntry): string {
  return typeof external === "string" ? external : name;
}

export function externalRuns(context: Context<Jobs>): ExternalRun[] {
  const names = context.data.plan.flatMap(({ entry }) =>
    entry.external ? checkNameOf(entry) : [],
  );
  return context.thread.checks
    .filter((check) => names.some((name) => sameCheck(name, check.name)))
    .map((check) => runBehind(context, check));
}

/** A status and a check can share the name, and then both have to pass. */
export function externalResult(context: Context<Jobs>, name: string): JobResult | undefined {
  const { thread } = context;
  const toResult = (check: Check): JobResult => {
    if (check.state === "pending") return { state: "running", url: check.url };
    const detail = predatesBase(thread, check)
      ? NEW_BASE
      : whyNotCovered(context, runBehind(context, check));
    const finishedAt = check.completedAt ?? check.at;
    return { state: detail ? "stale" : check.state, detail, url: check.url, finishedAt };
  };
  const results = thread.checks.filter((check) => sameCheck(check.name, name)).map(toResult);
  return results.find(({ state }) => state !== "passed") ?? results[0];
}

function runBehind(context: Context<Jobs>, check: Check): ExternalRun {
  const { id, sha, state, at, serial } = check;
  const known = context.state.externalRuns.find((run) => isSameRun(run.check, check));
  const coverage = known ? withMerges(context, known) : presentCoverage(context);
  return { ...coverage, check: { id, sha, state, at, serial } };
}

/** A status keeps its id from run to run, so any new one but the end of a pending one is a new run. */
function isSameRun(before: ExternalRun["check"], now: Check): boolean {
  if (before.id !== now.id || before.sha !== now.sha) return false;
  if (before.state !== now.state) return before.state === "pending";
  return before.at === now.at && (!before.serial || !now.serial || before.serial === now.serial);
}
