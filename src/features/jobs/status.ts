import { buildPath } from "../../model/builds.ts";
import type { RequiredCheck } from "../../model/checks.ts";
import { asFeature, type Context, type PullContext } from "../../model/feature.ts";
import { sameCheck } from "../checks/results.ts";
import { CHECKS } from "../checks/settings.ts";
import { DEPENDS_ON } from "../depends-on/types.ts";
import { overrideOf, skipOf } from "../override/waivers.ts";
import { pagesUrl } from "../pages/links.ts";
import { carriedPass } from "../takeover/carried.ts";
import { checkNameOf, externalResult } from "./external.ts";
import { refreshed, whyStale } from "./runs.ts";
import type { PlannedJob } from "./select.ts";
import { type JobResult, type JobRun, JOBS, type JobStatus, type Jobs } from "./types.ts";

/** Every job on this base branch. It is right at any point of a decision, also before the rule. */
export function jobStatuses(anyContext: PullContext): JobStatus[] {
  const context = asFeature(anyContext, JOBS);
  return context?.data.plan.map((job) => statusOf(context, job)) ?? [];
}

/** Whether one of the checks that Bowsprit writes for a job satisfies this requirement. */
export function isOwnCheck(context: PullContext, { name, appId }: RequiredCheck): boolean {
  const data = context.of(JOBS)?.data;
  if (!data || (appId && appId !== data.appId)) return false;
  return data.plan.some(({ entry }) => !entry.external && sameCheck(entry.name, name));
}

/** Whether the branch's rules or `checks.required` name the job's check. */
export function isDemanded(
  context: PullContext,
  job: Pick<JobStatus, "check" | "isExternal">,
): boolean {
  const named = (context.of(CHECKS)?.settings.required ?? []).map((name) => ({ name }));
  return [...context.thread.requiredChecks, ...named].some(
    (required) =>
      sameCheck(required.name, job.check) && (job.isExternal || isOwnCheck(context, required)),
  );
}

function statusOf(context: Context<Jobs>, { entry, isAutomatic }: PlannedJob): JobStatus {
  const { name, external, manual, optional } = entry;
  const check = checkNameOf(entry);
  const isExternal = external !== undefined;
  const isRuled = isDemanded(context, { check, isExternal });
  const isRequired = isRuled || !optional;
  const run = context.state.runs.find(
    ({ job, sha }) => job === name && sha === context.thread.head.sha,
  );
  const result = isExternal
    ? externalResult(context, check)
    : run
      ? ownResult(context, refreshed(context, run))
      : carriedResult(context, name);
  return {
    name,
    check,
    isRequired,
    isExternal,
    isAutomatic,
    state: isAutomatic || (manual && isRuled) ? "missing" : "not-needed",
    ...result,
    overriddenBy: overrideOf(context, check)?.by,
    skippedBy: isRequired ? undefined : skipOf(context, result?.buildId)?.by,
  };
}

function ownResult(context: Context<Jobs>, run: JobRun): JobResult {
  const { buildsetId, buildId, baseSha, dependencies, outcome } = run;
  const { logUrl, ...ending } = outcome ?? {};
  const pages = pagesUrl(context);
  const known = {
    ...ending,
    buildsetId,
    buildId,
    url: logUrl ?? (pages && pages + buildPath(buildId)),
    testedWith: { baseSha, dependencies },
  };
  const staleness = whyStale(context, run);
  if (staleness) return { ...known, state: "stale", detail: staleness };
  if (!outcome) return { ...known, state: "running" };
  return outcome.result === "SUCCESS"
    ? { ...known, state: "passed", isFlaky: run.followsFailure }
    : { ...known, state: "failed" };
}

/** The earlier bot is not known to have tested the dependencies too. */
function carriedResult(context: Context<Jobs>, job: string): JobResult | undefined {
  const hasDependencies = context.of(DEPENDS_ON)?.data.all.some(({ state }) => state === "open");
  const pass = hasDependencies ? undefined : carriedPass(context, job);
  return (
    pass && {
      state: "passed",
      result: "SUCCESS",
      url: pass.url,
      finishedAt: pass.completedAt ?? pass.at,
    }
  );
}
