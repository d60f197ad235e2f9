import type { Build, Buildset, JobStatistics } from "../model/builds.ts";
import type { ThreadRef } from "../model/thread.ts";
import { put, requireRow, type Store } from "../storage/store.ts";
import type { Ledger } from "./ledger.ts";
import { jobSettings } from "./settings.ts";
import { buildsetIndex, jobStatistics, logKey, logTails, progresses, requests } from "./tables.ts";

const RECENT_BUILDS = 50;
const NO_BUILDS: JobStatistics = { count: 0, failures: 0, retries: 0, totalMs: 0, recent: [] };

export async function readBuildsets(
  store: Store,
  ids: readonly string[],
): Promise<(Buildset | undefined)[]> {
  const [found, progress] = await Promise.all([
    store.getMany(requests, ids),
    store.getMany(progresses, ids),
  ]);
  return found.map((request, index) => {
    const builds = progress[index]?.steps.map(({ build }) => build);
    return request && builds && { ...request, builds };
  });
}

/** A pull request's or a repository's buildsets, newest first. `next` is the next page's `before`. */
export async function listBuildsets(
  store: Store,
  scope: ThreadRef | { repoId: number },
  { limit, before }: { limit: number; before?: string },
): Promise<{ buildsets: Buildset[]; next: string | undefined }> {
  const range = { below: before, limit: limit + 1, reverse: true };
  const rows = await store.list(buildsetIndex(scope), range);
  const page = rows.slice(0, limit);
  const ids = page.map(({ value }) => value);
  return {
    buildsets: (await readBuildsets(store, ids)).filter((buildset) => buildset !== undefined),
    next: rows.length > limit ? page.at(-1)?.id : undefined,
  };
}

export async function readBuild(
  store: Store,
  id: string,
): Promise<{ buildset: Buildset; build: Build } | undefined> {
  const [buildset] = await readBuildsets(store, [id.replace(/-\d+$/, "")]);
  const build = buildset?.builds.find((candidate) => candidate.id === id);
  return buildset && build && { buildset, build };
}

/** The end of a finished attempt's log, if its executor gave one. The job's code wrote this text. */
export function readLogTail(
  store: Store,
  id: string,
  attempt: number,
): Promise<string | undefined> {
  return store.get(logTails, logKey(id, attempt));
}

export async function readJobStatistics(
  store: Store,
  repoId: number,
): Promise<(JobStatistics & { job: string })[]> {
  return (await store.list(jobStatistics(repoId))).map(({ id, value }) => ({ job: id, ...value }));
}

/** Adds newly finished builds to their jobs' statistics, with the ledger's next save. */
export async function countFinished({ runtime, request, nodes, pending }: Ledger): Promise<void> {
  const steps = nodes
    .map(({ step }) => step)
    .filter(({ build, isCounted }) => !isCounted && hasVerdict(build));
  const statistics = jobStatistics(request.refs.repo.id);
  const names = steps.map(({ build }) => build.job);
  const stored = await runtime.store.getMany(statistics, names);
  steps.forEach((step, index) => {
    const { job } = step.build;
    const next = withBuild(stored[index] ?? NO_BUILDS, step.build);
    step.isCounted = true;
    pending.push(
      requireRow(statistics, job, stored[index]),
      put(statistics, job, next, jobSettings(runtime).retentionMs),
    );
  });
}

function hasVerdict({ result }: Build): boolean {
  return result !== undefined && result !== "SKIPPED" && result !== "CANCELED";
}

function withBuild(earlier: JobStatistics, build: Build): JobStatistics {
  const { finishedAt = 0, startedAt = finishedAt } = build;
  const latest = { durationMs: finishedAt - startedAt, hasPassed: build.result === "SUCCESS" };
  return {
    count: earlier.count + 1,
    failures: earlier.failures + (latest.hasPassed ? 0 : 1),
    retries: earlier.retries + build.attempt - 1,
    totalMs: earlier.totalMs + latest.durationMs,
    recent: [...earlier.recent, latest].slice(-RECENT_BUILDS),
  };
}
