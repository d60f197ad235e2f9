import type { Blocker, Context } from "../../model/feature.ts";
import { code, link, series } from "../../text/markdown.ts";
import { testCommand } from "../wording.ts";
import { type HoldUp, holdUp, lackOf } from "./hold-ups.ts";
import type { JobStatus, Jobs } from "./types.ts";

const DRAFT: HoldUp = {
  reason: "A draft starts nothing by itself.",
  nextStep: "Mark it ready for review, or comment `/test all`.",
};

const ENDINGS: Partial<Record<NonNullable<JobStatus["result"]>, string>> = {
  TIMED_OUT: "timed out",
  RETRY_LIMIT: "ended in `RETRY_LIMIT`, as the infrastructure failed on every attempt",
  SKIPPED: "was skipped, as a job that it needs did not pass",
  CANCELED: "was cancelled",
  ERROR: "could not be started",
};

export function jobBlockers(context: Context<Jobs>, jobs: readonly JobStatus[]): Blocker[] {
  const open = jobs.filter(
    ({ isRequired, overriddenBy, state }) =>
      isRequired && !overriddenBy && state !== "passed" && state !== "not-needed",
  );
  const lacks = new Map(context.data.plan.map((job) => [job.entry.name, lackOf(job)]));
  const unstarted = open.filter(
    (job) => job.state === "missing" && job.isAutomatic && !job.isExternal && !lacks.get(job.name),
  );
  // Zuul reports all its jobs under one name.
  const byCheck = new Map(
    open.filter((job) => !unstarted.includes(job)).map((job) => [job.check, job]),
  );
  return [
    ...(unstarted.length > 0 ? [unstartedBlocker(context, unstarted)] : []),
    ...[...byCheck.values()].map((job) => {
      const lack = job.state === "running" ? undefined : lacks.get(job.name);
      return lack ? { kind: "job-missing", ...lack } : blockerOf(context, job);
    }),
  ];
}

function unstartedBlocker(context: Context<Jobs>, jobs: readonly JobStatus[]): Blocker {
  const cause = holdUp(context) ?? (context.thread.isDraft ? DRAFT : undefined);
  const names = series(jobs.map(({ name }) => code(name)));
  const fact = `${names} ${jobs.length > 1 ? "have" : "has"} not run on this commit.`;
  return {
    kind: "job-missing",
    reason: cause ? `${fact} ${cause.reason}` : fact,
    nextStep: cause?.nextStep ?? "Comment `/retest` to start what is missing, or `/test all`.",
  };
}

function blockerOf(context: Context<Jobs>, job: JobStatus): Blocker {
  const name = link(code(job.check), job.url ?? "");
  const waitsFor = [context.thread.author];
  if (job.state === "running") {
    return { kind: "job-pending", reason: `${name} is running.`, nextStep: "Wait for it." };
  }
  const command = job.isExternal ? "ask its own CI to run it" : `comment ${testCommand(job.name)}`;
  const cause = job.isExternal ? undefined : holdUp(context);
  const orElse = (nextStep: string): string =>
    cause ? `${cause.reason} ${cause.nextStep}` : nextStep;
  if (job.state === "missing") {
    const [reason, nextStep] = job.isExternal
      ? [`The required job ${name} has not reported.`, `Wait for it, or ${command}.`]
      : [`The manual job ${name} is a required check here.`, `To start it, ${command}.`];
    return { kind: "job-missing", reason, nextStep: orElse(nextStep) };
  }
  if (job.state === "stale") {
    const reason = `${name} is out of date. ${job.detail}`;
    return {
      kind: "job-stale",
      reason,
      nextStep: orElse(`For a new result, ${command}.`),
      waitsFor,
    };
  }
  return {
    kind: "job-failed",
    reason: `${name} ${ENDINGS[job.result ?? "FAILURE"] ?? "failed"}.`,
    nextStep: orElse(`Push a fix, or ${command}${job.isExternal ? "" : " or `/retest`"}.`),
    waitsFor,
  };
}
