import type { Chronicle, PullChronicle } from "../../../src/sandbox/control/chronicle.ts";
import { testedState } from "../../support/job-runs.ts";
import type { Command } from "./commands.ts";
import { valueAt } from "./labels.ts";

const JOBS = ["unit", "soak"];

export type JobRun = Chronicle["runs"][number] & {
  job: string;
  /** The App's, which it gives the run as an input. */
  id: string | undefined;
  number: number;
  sha: string | undefined;
};

export function jobRunsIn({ runs }: Chronicle): JobRun[] {
  return runs.map((run) => {
    const { subject, pulls } = testedState(run.title);
    const words = run.title.split(" ");
    return { ...run, job: words[0] ?? "", id: words.at(-1), number: subject, sha: pulls[0]?.sha };
  });
}

/** Whether the required job has passed on this commit, and nobody has asked for it since. */
export function hasPassed(runs: JobRun[], commands: Command[], sha: string, at: number): boolean {
  const latest = runs.findLast(
    (run) =>
      run.job === "unit" &&
      run.sha === sha &&
      run.at <= at &&
      valueAt(run.conclusions, at) !== "cancelled",
  );
  if (!latest || valueAt(latest.conclusions, at) !== "success") return false;
  return !commands.some(
    (command) => command.text === "/test unit" && command.at > latest.at && command.at <= at,
  );
}

/** Each run needs a cause of its own: a commit that `unit` has not seen, or an earlier command. */
export function* checkNoJobDoubled(allRuns: JobRun[], commands: Command[]): Generator<string> {
  for (const job of JOBS) {
    const runs = allRuns.filter((run) => run.job === job);
    const unused = [...commands];
    for (const [index, { id, sha, at }] of runs.entries()) {
      const earlier = runs.slice(0, index).filter((run) => run.sha === sha);
      if (earlier.some((run) => run.id === id)) yield `doubled job: ${job} was sent twice`;
      if (job === "unit" && earlier.length === 0) continue;
      const hasFailed = earlier.some((run) => valueAt(run.conclusions, at) === "failure");
      const asking = [`/test ${job}`, ...(hasFailed ? ["/retest"] : [])];
      const cause = unused.findIndex((command) => command.at < at && asking.includes(command.text));
      if (cause < 0) yield `doubled job: ${job} ran without a cause`;
      else unused.splice(cause, 1);
    }
  }
}

/** A push or a merge calls off the jobs that have not started. */
export function* checkNoJobLost(
  { heads, merge }: PullChronicle,
  runs: JobRun[],
  commands: Command[],
): Generator<string> {
  const head = heads.at(-1);
  if (!head || merge) return;
  const finished = runs.filter(
    ({ sha, conclusions }) =>
      sha === head.value && ["success", "failure"].includes(conclusions.at(-1)?.value ?? ""),
  );
  if (!finished.some(({ job }) => job === "unit")) yield "lost job: unit on the last commit";
  for (const { at, text } of commands) {
    const jobs = JOBS.filter((job) => [`/test ${job}`, "/retest"].includes(text));
    const isRun = finished.some((run) => jobs.includes(run.job) && run.at > at);
    if (at > head.at && jobs.length > 0 && !isRun) yield `lost job: after ${text}`;
  }
}
