import type { Build, BuildResult, JobSpec } from "../model/builds.ts";
import { MINUTE } from "../model/time.ts";
import type { Ended } from "./executors/executor.ts";
import type { Cancellation, Step } from "./tables.ts";

/** How long a run that will not stop keeps its slot. */
const STOP_PATIENCE = 10 * MINUTE;

/** A job, its progress and its relatives. The functions here change `step` in place. */
export interface Node {
  job: JobSpec;
  step: Step;
  /** Nearest first. */
  ancestors: Node[];
  descendants: Node[];
}

export function linkNodes(jobs: readonly JobSpec[], steps: readonly Step[]): Node[] {
  const nodes = jobs.map(
    (job, index): Node => ({ job, step: steps[index] as Step, ancestors: [], descendants: [] }),
  );
  const byName = new Map(nodes.map((node) => [node.job.name, node]));
  for (const node of nodes) {
    const names = new Set(node.job.needs);
    for (const name of names) {
      const ancestor = byName.get(name);
      if (!ancestor) continue;
      node.ancestors.push(ancestor);
      ancestor.descendants.push(node);
      for (const further of ancestor.job.needs) names.add(further);
    }
  }
  return nodes;
}

export function isFinished({ step }: Node): boolean {
  return step.build.state === "finished";
}

export function finish(
  step: Step,
  result: BuildResult,
  detail: string | undefined,
  now: number,
): void {
  Object.assign(step.build, { state: "finished", result, detail, finishedAt: now });
  abandonRun(step, now);
}

function abandonRun({ run }: Step, now: number): void {
  if (run && !run.stopBy) Object.assign(run, { stopBy: now + STOP_PATIENCE, lookAt: now });
}

/** Cancels every build, and leaves what is running to end by itself. */
export function letGo(nodes: readonly Node[], reason: string, now: number): void {
  for (const node of nodes) {
    delete node.step.run;
    if (!isFinished(node)) finish(node.step, "CANCELED", reason, now);
  }
}

/** Ends the present attempt, and with it the build unless it is retried. */
export function endAttempt({ job, step }: Node, end: Ended, now: number): void {
  const { build, run } = step;
  if (!end.lingers) delete step.run;
  if (run?.stopBy) return;
  build.logUrl = end.logUrl ?? build.logUrl;
  if (end.result !== "LOST") return finish(step, end.result, end.detail, now);
  const reason = end.detail ?? "The infrastructure failed.";
  if (run?.pausedAt) {
    const detail = `${reason} It is not retried, because its children have had its outputs.`;
    return finish(step, "RETRY_LIMIT", detail, now);
  }
  if (build.attempt >= job.attempts) return finish(step, "RETRY_LIMIT", reason, now);
  const { id, attempt, startedAt = now, logUrl, retried = [] } = build;
  retried.push({ startedAt, finishedAt: now, reason, logUrl });
  step.build = { id, job: job.name, state: "queued", attempt: attempt + 1, retried };
  abandonRun(step, now);
}

/** Applies cancellations and timeouts, then everything that follows from each build's state. */
export function advance(
  nodes: readonly Node[],
  cancels: readonly Cancellation[],
  now: number,
): void {
  for (const { job, step } of nodes.filter((node) => !isFinished(node))) {
    const cancel = cancels.find(({ jobs }) => jobs?.includes(job.name) ?? true);
    if (cancel) finish(step, "CANCELED", cancel.reason, now);
    else if (step.build.state === "running" && step.run && now >= step.run.deadline) {
      const minutes = Number((job.timeoutMs / MINUTE).toFixed(2));
      finish(step, "TIMED_OUT", `It had no result within its timeout of ${minutes} min.`, now);
    }
  }
  const parentsFirst = nodes.toSorted((a, b) => a.ancestors.length - b.ancestors.length);
  for (const node of parentsFirst) followParents(node, now);
  for (const node of nodes) resumeIfFree(node, now);
}

function followParents(node: Node, now: number): void {
  const { job, step, ancestors } = node;
  if (step.build.state !== "waiting" && step.build.state !== "queued") return;
  const builds = ancestors.map((ancestor) => ancestor.step.build);
  const missing = job.needs.find((name) => !builds.some((build) => build.job === name));
  if (missing || ancestors.includes(node)) {
    const need = missing ? `${missing}, which is not part of this run` : "itself";
    return finish(step, "ERROR", `It needs ${need}.`, now);
  }
  const parents = builds.filter((build) => job.needs.includes(build.job));
  if (parents.some(hasFailed)) {
    const cause = builds.find((build) => hasFailed(build) && build.result !== "SKIPPED");
    const how = cause?.result === "CANCELED" ? "cancelled" : "failed";
    return finish(step, "SKIPPED", `Skipped due to ${how} job ${cause?.job}`, now);
  }
  if (parents.every(({ state, result }) => state === "paused" || result === "SUCCESS")) {
    step.build.state = "queued";
  }
}

function hasFailed({ result }: Build): boolean {
  return result !== undefined && result !== "SUCCESS";
}

/** Time spent paused does not count towards the timeout. */
function resumeIfFree({ step: { build, run }, descendants }: Node, now: number): void {
  if (build.state !== "paused" || !run?.pausedAt || !descendants.every(isFinished)) return;
  build.state = "running";
  run.deadline += now - run.pausedAt;
}
