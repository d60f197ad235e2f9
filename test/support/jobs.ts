import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BOT, PROJECT } from "./bot.ts";

export const JOB_WORKFLOW = {
  ".github/workflows/job.yml": readFileSync(
    join(import.meta.dirname, "../../config/examples/job-workflow.yml"),
    "utf8",
  ),
};

export const WITH_JOB_WORKFLOW = { ...PROJECT, ...JOB_WORKFLOW };

/** The config for jobs that all dispatch the example workflow. Each is a name, or a name and more keys. */
export function declare(...jobs) {
  const entries = jobs.map((job) => `  - { workflow: job.yml, name: ${job} }`);
  return `jobs:\n${entries.join("\n")}\n`;
}

/** The runs that the App dispatched for the pull request, oldest first. */
export async function dispatched(pr) {
  const runs = await pr.handle.repo.runs({ event: "workflow_dispatch" });
  return runs.reverse().flatMap((run) => {
    const [, job, number] = /^(\S+) for #(\d+)/.exec(run.display_title);
    return Number(number) === pr.number ? [{ ...run, job }] : [];
  });
}

export async function running(pr) {
  const runs = await dispatched(pr);
  return runs
    .filter(({ status }) => status !== "completed")
    .map(({ job }) => job)
    .sort();
}

/** Ends each named job's latest run, in order. */
export async function finish(pr, conclusions) {
  for (const [job, conclusion] of Object.entries(conclusions)) {
    const run = (await dispatched(pr)).findLast((candidate) => candidate.job === job);
    await pr.bot.people.concludeRun(run, conclusion);
    await pr.bot.settle();
  }
}

/** The conclusion, or else the status, of each job's check. */
export async function jobChecks(pr) {
  const checks = (await pr.handle.checkRuns()).filter(
    ({ app, name }) => `${app.slug}[bot]` === BOT && !name.startsWith("bowsprit/"),
  );
  return Object.fromEntries(checks.map((check) => [check.name, check.conclusion ?? check.status]));
}

export async function failureReport(pr) {
  return (await pr.comments("test-report")).join("\n");
}

export async function refOf(pr) {
  return { repoId: (await pr.handle.repo.rest("GET ")).id, number: pr.number };
}
