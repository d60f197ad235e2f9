import { MAX_READ_LAG } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { type RepoRow, repos } from "../reconcile/tables.ts";
import { put, remove } from "../storage/store.ts";
import { INSTALLATION_QUEUE, parked, reposOf } from "./tables.ts";

/** Has GitHub asked what an installation holds, and again once its reads are sure to be current. */
export async function recheck({ queue }: Runtime, installationId: number): Promise<void> {
  const key = `sync/${installationId}`;
  await queue(INSTALLATION_QUEUE).wake(key);
  await queue(INSTALLATION_QUEUE).wake(key, { delayMs: 2 * MAX_READ_LAG });
}

export async function reposIn({ store }: Runtime, installationId: number): Promise<RepoRow[]> {
  const listed = await store.list(reposOf(installationId));
  const rows = await store.getMany(
    repos,
    listed.map(({ id }) => id),
  );
  return rows.filter((row): row is RepoRow => row?.installationId === installationId);
}

/** Sets a key aside, at no cost, until its repository's pause ends. */
export async function park(
  runtime: Runtime,
  repoId: number,
  work: { queue: string; key: string },
): Promise<void> {
  await runtime.store.write([put(parked(repoId), `${work.queue}/${work.key}`, work)]);
  const repo = await runtime.store.get(repos, String(repoId));
  if (!repo?.pause) await resume(runtime, repoId);
}

export async function resume({ store, queue }: Runtime, repoId: number): Promise<void> {
  for (const { id, value } of await store.list(parked(repoId))) {
    await queue(value.queue).wake(value.key);
    await store.write([remove(parked(repoId), id)]);
  }
}
