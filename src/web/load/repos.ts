import { activeMerging, type Mode } from "../../features/merge/settings.ts";
import {
  blockerKinds,
  flakes,
  pullsBlockedBy,
  pullsIn,
  queuesOf,
} from "../../features/pages/io/tables.ts";
import { readJobStatistics } from "../../jobs/index.ts";
import type { JobStatistics } from "../../model/builds.ts";
import { isInShadow, storedConfig } from "../../reconcile/read/repo.ts";
import { type RepoRow, repoIds, repoKey } from "../../reconcile/tables.ts";
import type { Row, Store } from "../../storage/store.ts";
import type { Viewer } from "../viewer.ts";
import { listPulls, type PullItem } from "./lists.ts";
import { loadQueue, type QueueEntry } from "./queue.ts";
import {
  PAGE_SIZE,
  type Paged,
  type Parameters,
  type RepoView,
  repoOf,
  repoView,
  toPage,
} from "./shared.ts";

const JOBS_SHOWN = 8;
const FLAKES_COUNTED = 500;
const NAMES_AT_ONCE = 50;

export interface RepoSummary extends RepoView {
  openPulls: number;
  mergeMode: Mode | "off";
  isShadow: boolean;
  isConfigBroken: boolean;
}

export interface JobHealth
  extends Pick<JobStatistics, "count" | "failures" | "retries" | "recent"> {
  job: string;
  /** Of the recent builds that passed, or of all recent ones if none did. */
  medianMs: number;
  /** How often it passed on the code that it had failed on. */
  flakes: number;
  latestFlake: string | undefined;
}

export interface RepoOverview {
  repo: RepoSummary;
  /** The front of each queue that is in use. */
  queues: { length: number; entries: QueueEntry[] }[];
  blockers: { kind: string; count: number }[];
  /** The kind of blocker that `pulls` is narrowed to. */
  blocker: string | undefined;
  pulls: Paged<PullItem>;
  slowest: JobHealth[];
  flakiest: JobHealth[];
}

export async function summarize({ runtime }: Viewer, row: RepoRow): Promise<RepoSummary> {
  const config = storedConfig(runtime, row);
  return {
    ...repoView(row),
    openPulls: await runtime.store.count(pullsIn(row.id)),
    mergeMode: activeMerging(config)?.mode ?? "off",
    isShadow: isInShadow(runtime, row, config),
    isConfigBroken: config.problems.length > 0,
  };
}

export async function loadRepos(
  viewer: Viewer,
  { after }: Parameters,
): Promise<Paged<RepoSummary>> {
  const kept: Row<RepoRow>[] = [];
  for (let above = after; kept.length <= PAGE_SIZE;) {
    const names = await viewer.runtime.store.list(repoIds, { above, limit: NAMES_AT_ONCE });
    const visible = await viewer.repos(names.map(({ value }) => value));
    for (const { id, value } of names) {
      const row = visible.get(value);
      if (row && repoKey(row) === id) kept.push({ id, value: row });
    }
    above = names[NAMES_AT_ONCE - 1]?.id;
    if (!above) break;
  }
  const { items, next } = toPage(kept);
  return { items: await Promise.all(items.map((row) => summarize(viewer, row))), next };
}

async function countBlockers(store: Store, repoId: number): Promise<RepoOverview["blockers"]> {
  const counts = (await store.list(blockerKinds(repoId))).map(async ({ value: kind }) => ({
    kind,
    count: await store.count(pullsBlockedBy(repoId, kind)),
  }));
  return (await Promise.all(counts))
    .filter(({ count }) => count > 0)
    .sort((one, other) => other.count - one.count);
}

async function loadQueues(viewer: Viewer, row: RepoRow): Promise<RepoOverview["queues"]> {
  const keys = await viewer.runtime.store.list(queuesOf(row.id));
  const queues = await Promise.all(keys.map(({ value }) => loadQueue(viewer, row, value)));
  return queues
    .filter((entries) => entries.length > 0)
    .map((entries) => ({ length: entries.length, entries: entries.slice(0, PAGE_SIZE) }));
}

function medianMs({ recent }: JobStatistics): number {
  const passed = recent.filter(({ hasPassed }) => hasPassed);
  const times = (passed.length > 0 ? passed : recent).map(({ durationMs }) => durationMs);
  return times.sort((one, other) => one - other)[Math.floor(times.length / 2)] ?? 0;
}

async function loadJobHealth(store: Store, repoId: number): Promise<JobHealth[]> {
  const [jobs, flaked] = await Promise.all([
    readJobStatistics(store, repoId),
    store.list(flakes(repoId), { limit: FLAKES_COUNTED, reverse: true }),
  ]);
  return jobs.map((statistics) => {
    const { job, count, failures, retries, recent } = statistics;
    const own = flaked.filter(({ value }) => value.job === job);
    const flakiness = { flakes: own.length, latestFlake: own[0]?.value.buildId };
    return { job, count, failures, retries, recent, medianMs: medianMs(statistics), ...flakiness };
  });
}

export async function loadRepo(viewer: Viewer, parameters: Parameters): Promise<RepoOverview> {
  const { store } = viewer.runtime;
  const row = await repoOf(viewer, parameters);
  const blocker = parameters.blocker || undefined;
  const index = blocker ? pullsBlockedBy(row.id, blocker) : pullsIn(row.id);
  const [repo, queues, blockers, pulls, jobs] = await Promise.all([
    summarize(viewer, row),
    loadQueues(viewer, row),
    countBlockers(store, row.id),
    listPulls(viewer, index, parameters.before),
    loadJobHealth(store, row.id),
  ]);
  const top = (score: (job: JobHealth) => number): JobHealth[] =>
    jobs
      .filter((job) => score(job) > 0)
      .sort((one, other) => score(other) - score(one))
      .slice(0, JOBS_SHOWN);
  const slowest = top((job) => job.medianMs);
  // Attempts that the infrastructure lost only break ties.
  const flakiest = top((job) => job.flakes + job.retries / (job.retries + 1));
  return { repo, queues, blockers, blocker, pulls, slowest, flakiest };
}
