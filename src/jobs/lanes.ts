import type { JobSpec } from "../model/builds.ts";
import { type Store, sortable, type Table, table } from "../storage/store.ts";
import type { StoredRequest } from "./tables.ts";

/**
 * The builds of one capped job in one repository. A buildset takes and frees its own slots in the
 * same write as its progress, so no crash can come between the two.
 */
export interface Lane {
  limit: number;
  /** Buildset ids, by slot number. */
  slots: Table<string>;
  /** By ticket, so oldest first. */
  waiting: Table<{ buildsetId: string; limit: number }>;
  ticket: string;
}

export function laneOf({ id, createdAt, refs }: StoredRequest, job: JobSpec): Lane | undefined {
  if (!job.concurrency) return undefined;
  return {
    limit: job.concurrency,
    slots: table("job-slots", refs.repo.id, job.name),
    waiting: table("job-waiting", refs.repo.id, job.name),
    ticket: `${sortable(createdAt)}/${id}`,
  };
}

/** A slot that is left once every older build has had one. */
export async function freeSlot(store: Store, lane: Lane): Promise<number | undefined> {
  const [held, ahead] = await Promise.all([
    store.list(lane.slots),
    store.list(lane.waiting, { below: lane.ticket, limit: lane.limit }),
  ]);
  if (held.length + ahead.length >= lane.limit) return undefined;
  const taken = new Set(held.map(({ id }) => Number(id)));
  const candidates = Array.from({ length: held.length + ahead.length + 1 }, (_, slot) => slot);
  return candidates.filter((slot) => !taken.has(slot))[ahead.length];
}

/** The buildsets whose turn it is. Each goes by the cap that it was requested with. */
export async function nextInLane(store: Store, lane: Lane): Promise<string[]> {
  const [held, first] = await Promise.all([
    store.count(lane.slots),
    store.list(lane.waiting, { limit: lane.limit }),
  ]);
  return first
    .filter(({ value }, ahead) => held + ahead < value.limit)
    .map(({ value }) => value.buildsetId);
}
