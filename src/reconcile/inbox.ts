import { randomUUID } from "node:crypto";
import type { Fact } from "../model/inbox.ts";
import type { RepoRef, ThreadRef } from "../model/thread.ts";
import { SECOND } from "../model/time.ts";
import type { WakeOptions } from "../storage/queue.ts";
import { type Change, put, update } from "../storage/store.ts";
import type { Runtime } from "./runtime.ts";
import { inbox, repoIds, repoKey, repos, threadKey } from "./tables.ts";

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

/** Notes a repository's present name and installation, and when it was first seen. */
export async function registerRepo({ store, now }: Runtime, repo: RepoRef): Promise<void> {
  const known = await store.get(repos, String(repo.id));
  const keys = ["installationId", "owner", "name"] as const;
  if (known && keys.every((key) => known[key] === repo[key])) return;
  const firstSeenAt = Math.floor(now() / SECOND) * SECOND;
  await store.write([put(repoIds, repoKey(repo), repo.id)]);
  await update(store, repos, String(repo.id), (row) => ({ firstSeenAt, ...row, ...repo }));
}
