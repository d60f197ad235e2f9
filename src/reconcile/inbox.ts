import { randomUUID } from "node:crypto";
import type { Fact } from "../model/inbox.ts";
import type { RepoRef, ThreadRef } from "../model/thread.ts";
import { SECOND } from "../model/time.ts";
import { recheck } from "../recovery/pauses.ts";
import { reposOf } from "../recovery/tables.ts";
import type { WakeOptions } from "../storage/queue.ts";
import { type Change, put, update } from "../storage/store.ts";
import type { Runtime } from "./runtime.ts";
import { inbox, type RepoRow, repoIds, repoKey, repos, threadKey } from "./tables.ts";

export const THREAD_QUEUE = "threads";

export interface PostOptions extends WakeOptions {
  /** Posting twice under one id counts once. */
  id?: string;
  /** Stored together with the facts. */
  changes?: Change[];
}

/** Resolves only once the facts are stored and a run of the thread is certain to follow. */
export async function post(
  runtime: Runtime,
  ref: ThreadRef,
  facts: Fact[],
  { id = randomUUID(), changes = [], ...wake }: PostOptions = {},
): Promise<void> {
  await runtime.store.write([
    put(inbox(ref), id, { facts, receivedAt: runtime.now() }),
    ...changes,
  ]);
  await runtime.queue(THREAD_QUEUE).wake(threadKey(ref), wake);
}

export function refresh(runtime: Runtime, ref: ThreadRef, options?: PostOptions): Promise<void> {
  return post(runtime, ref, [{ kind: "refresh" }], options);
}

export function isSamePlace(one: RepoRef, other: RepoRef): boolean {
  return (["installationId", "owner", "name"] as const).every((key) => one[key] === other[key]);
}

/**
 * Notes a repository, and when it was first seen. Word of another name or installation may be late,
 * so it changes neither: the repository is paused until GitHub has been asked.
 */
export async function registerRepo(
  runtime: Runtime,
  repo: RepoRef,
  seenAt?: number,
): Promise<void> {
  let known = (await runtime.store.get(repos, String(repo.id))) ?? (await placeRepo(runtime, repo));
  if (seenAt !== undefined && seenAt < known.firstSeenAt) {
    known = await placeRepo(runtime, known, (row) => ({
      ...row,
      firstSeenAt: Math.min(seenAt, row.firstSeenAt),
    }));
  }
  if (isSamePlace(known, repo) && !known.pause) return;
  const pause = { reason: "moving", since: runtime.now() } as const;
  await placeRepo(runtime, known, (row) => ({ pause, ...row }));
  for (const id of new Set([repo.installationId, known.installationId])) await recheck(runtime, id);
}

/** Changes a repository's row, which is made first if there is none. */
export async function placeRepo(
  { store, now }: Runtime,
  repo: RepoRef,
  change = (row: RepoRow): RepoRow => row,
): Promise<RepoRow> {
  const id = String(repo.id);
  const { installationId, owner, name } = repo;
  const first = {
    id: repo.id,
    installationId,
    owner,
    name,
    firstSeenAt: Math.floor(now() / SECOND) * SECOND,
  };
  await store.write([
    put(reposOf(installationId), id, repo.id),
    put(repoIds, repoKey(repo), repo.id),
  ]);
  return update(store, repos, id, (row = first) => change(row));
}
