import type { BuildResult } from "../../model/builds.ts";
import type { Context } from "../../model/feature.ts";
import { DAY } from "../../model/time.ts";
import type { CheckReport } from "../../model/writes.ts";
import { code, link, series } from "../../text/markdown.ts";
import { testCommand } from "../wording.ts";
import { timeTaken } from "./durations.ts";
import { isDemanded } from "./status.ts";
import type { JobStatus, Jobs } from "./types.ts";

type Verdict = Pick<CheckReport, "state" | "title">;

/** GitHub counts a neutral or skipped check as a pass, so a skipped job's check fails. */
const VERDICTS: Record<BuildResult, Verdict> = {
  SUCCESS: { state: "success", title: "Passed" },
  FAILURE: { state: "failure", title: "Failed" },
  TIMED_OUT: { state: "timed_out", title: "Timed out" },
  RETRY_LIMIT: {
    state: "failure",
    title: "RETRY_LIMIT: the infrastructure failed on every attempt",
  },
  SKIPPED: { state: "failure", title: "Skipped, as a job that it needs did not pass" },
  CANCELED: { state: "cancelled", title: "Cancelled" },
  ERROR: { state: "failure", title: "Could not be started" },
};

/** A job's check stays the same from its request to its result, so its start costs no write. */
export function checkReports(context: Context<Jobs>, jobs: readonly JobStatus[]): CheckReport[] {
  const { state, thread, now } = context;
  const shown = jobs.filter(
    (job) =>
      !job.isExternal &&
      (job.buildId ||
        job.result ||
        job.overriddenBy ||
        state.reported.includes(job.name) ||
        (job.state === "not-needed" && isDemanded(context, job))),
  );
  const names = shown.map(({ name }) => name);
  if (!context.isShadow) state.reported = [...new Set([...state.reported, ...names])];
  state.abandoned = state.abandoned.filter(
    ({ job, sha, at }) => now - at < DAY && !(sha === thread.head.sha && names.includes(job)),
  );
  return [
    ...state.abandoned.map(({ job, sha, reason }) => ({
      name: job,
      sha,
      ...VERDICTS.CANCELED,
      summary: reason,
    })),
    ...shown.map((job) => ({
      name: job.name,
      ...verdictOf(job),
      summary: summaryOf(context, job),
      detailsUrl: job.url,
    })),
  ];
}

function verdictOf(job: JobStatus): Verdict {
  if (job.state !== "passed") {
    if (job.overriddenBy) return { state: "success", title: `Overridden by ${job.overriddenBy}` };
    if (job.skippedBy) return { state: "neutral", title: `Skipped by ${job.skippedBy}` };
  }
  if (job.state === "not-needed")
    return { state: "neutral", title: "Not needed for these changes" };
  if (job.state === "missing") return { state: "queued", title: "Not started" };
  if (job.state === "stale") return { state: "cancelled", title: "Out of date" };
  if (!job.result) return { state: "running", title: "Running" };
  const { state, title } = VERDICTS[job.result];
  const remarks = [job.isFlaky && " (flaky)", !job.isRequired && " (optional)"].filter(Boolean);
  return { state, title: title + timeTaken(job) + remarks.join("") };
}

function summaryOf({ state, data }: Context<Jobs>, job: JobStatus): string {
  const run = state.runs.find(({ buildId }) => buildId === job.buildId);
  if (!run) return `${testCommand(job.name)} runs it.`;
  const parents = data.plan.find(({ entry }) => entry.name === job.name)?.parents ?? [];
  const alongWith = run.dependencies.length > 0 ? ", with its open dependencies" : "";
  return [
    job.result && `${link(job.result, job.url ?? "")}${job.detail ? `: ${code(job.detail)}` : ""}`,
    job.isFlaky && "It is recorded as flaky, as it had failed on the same code.",
    !job.result && parents.length > 0 && `It runs after ${series(parents.map(code))}.`,
    `It tests this PR merged onto ${run.baseSha}${alongWith}. Started by ${code(run.cause)}.`,
    `${testCommand(job.name)} runs it again.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
