import type { Probot } from "probot";
import { activeMerging, queueKey } from "../src/features/merge/settings.ts";
import { noteMove } from "../src/merge/branches.ts";
import { branchKey, MERGE_QUEUE } from "../src/merge/tables.ts";
import { storedConfig } from "../src/reconcile/read/repo.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { pullsWithBase, repos } from "../src/reconcile/tables.ts";

export function handleMerging(probot: Probot, runtime: Runtime): void {
  const { store } = runtime;

  probot.on("push", async ({ payload: { ref, before, after, repository } }) => {
    const base = /^refs\/heads\/(.+)/.exec(ref)?.[1];
    const repo = await store.get(repos, String(repository.id));
    const merging = repo && activeMerging(storedConfig(runtime, repo));
    if (!base || !merging) return;
    if ((await store.list(pullsWithBase(repo.id, base), { limit: 1 })).length === 0) return;
    await noteMove(runtime, branchKey({ ref: { repoId: repo.id }, base }), { before, after });
    if (merging.mode === "gate")
      await runtime.queue(MERGE_QUEUE).wake(queueKey(repo, base, merging));
  });
}
