import type { ThreadRef } from "../../../model/thread.ts";
import { threadKey } from "../../../reconcile/tables.ts";
import { type Change, put, remove, sortable } from "../../../storage/store.ts";
import { awaited, kindsOf, type PullLine, type PullPage } from "../types.ts";
import {
  blockerKinds,
  flakes,
  type PullIndex,
  position,
  pullDetails,
  pullLines,
  pullsBlockedBy,
  pullsBy,
  pullsIn,
  pullsWaitingFor,
  queuesOf,
} from "./tables.ts";

export interface PageUpdate {
  repoId: number;
  before: PullPage | undefined;
  page: PullPage;
  now: number;
  retentionMs: number;
}

function indexesOf(repoId: number, line: PullLine | undefined): PullIndex[] {
  if (line?.state !== "open") return [];
  return [
    pullsIn(repoId),
    pullsBy(line.author),
    ...kindsOf(line).map((kind) => pullsBlockedBy(repoId, kind)),
    ...awaited(line).map(pullsWaitingFor),
  ];
}

function indexChanges(ref: ThreadRef, before: PullLine | undefined, line: PullLine): Change[] {
  const { repoId } = ref;
  const [was, is] = [indexesOf(repoId, before), indexesOf(repoId, line)];
  const joined = is.filter((index) => !was.includes(index));
  return [
    ...was.filter((index) => !is.includes(index)).map((index) => remove(index, position(ref))),
    ...joined.map((index) => put(index, position(ref), ref)),
    ...kindsOf(line)
      .filter((kind) => joined.includes(pullsBlockedBy(repoId, kind)))
      .map((kind) => put(blockerKinds(repoId), kind, kind)),
  ];
}

function newFlakes({ repoId, before, page, now, retentionMs }: PageUpdate): Change[] {
  const counted = before?.details.jobs.filter((job) => job.isFlaky).map((job) => job.buildId);
  return page.details.jobs.flatMap(({ name: job, buildId, isFlaky }) =>
    isFlaky && buildId && !counted?.includes(buildId)
      ? put(flakes(repoId), `${sortable(now)}/${buildId}`, { job, buildId }, retentionMs)
      : [],
  );
}

/** The rows that differ. Those of a closed pull request leave every list, and expire. */
export function pageChanges(update: PageUpdate): Change[] {
  const { repoId, before, page, retentionMs } = update;
  if (JSON.stringify(before) === JSON.stringify(page)) return [];
  const { line, details } = page;
  const ref = { repoId, number: line.number };
  const ttlMs = line.state === "open" ? undefined : retentionMs;
  return [
    put(pullLines, threadKey(ref), line, ttlMs),
    put(pullDetails, threadKey(ref), details, ttlMs),
    ...indexChanges(ref, before?.line, line),
    ...(line.queue ? [put(queuesOf(repoId), line.queue, line.queue, retentionMs)] : []),
    ...newFlakes(update),
  ];
}
