import type { Probot } from "probot";
import { blockerLabel } from "../src/features/freeze/freeze.ts";
import { noteBlockerIssue } from "../src/features/freeze/io.ts";
import { activeMerging, queueKey } from "../src/features/merge/settings.ts";
import { noteMove } from "../src/merge/branches.ts";
import { branchKey, groupQueues, MERGE_QUEUE } from "../src/merge/tables.ts";
import { sameLabel } from "../src/model/thread.ts";
import { MAX_READ_LAG, SECOND } from "../src/model/time.ts";
import { storedConfig } from "../src/reconcile/read/repo.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { pullsWithBase, repos } from "../src/reconcile/tables.ts";
import { repoOf } from "./delivery.ts";

function branchOf(ref: string): string | undefined {
  return /^refs\/heads\/(.+)/.exec(ref)?.[1];
}

export function handleMerging(probot: Probot, runtime: Runtime): void {
  const { store } = runtime;

  probot.on("push", async ({ payload: { ref, before, after, repository } }) => {
    const base = branchOf(ref);
    const repo = await store.get(repos, String(repository.id));
    const merging = repo && activeMerging(storedConfig(runtime, repo));
    if (!base || !merging) return;
    if ((await store.list(pullsWithBase(repo.id, base), { limit: 1 })).length === 0) return;
    await noteMove(runtime, branchKey({ ref: { repoId: repo.id }, base }), { before, after });
    if (merging.mode !== "gate") return;
    await runtime.queue(MERGE_QUEUE).wake(queueKey(repo, base, merging));
  });

  probot.on("issues", async ({ payload }) => {
    const { action, issue, repository } = payload;
    const repo = await store.get(repos, String(repository.id));
    const label = repo && blockerLabel(storedConfig(runtime, repo));
    if (!label) return;
    const isIt = (one?: { name: string } | null): boolean => sameLabel(one?.name ?? "", label);
    const hasIt = issue.labels?.some(isIt) ?? false;
    if (!hasIt && !("label" in payload && isIt(payload.label))) return;
    const isBlocking = hasIt && issue.state === "open" && !/^(deleted|transferred)$/.test(action);
    const { number, title, html_url: url } = issue;
    await noteBlockerIssue(runtime, repo.id, { number, title, url }, isBlocking);
  });
}

/** In every mode, since a branch that requires the gate requires it on its merge groups too. */
export function handleMergeGroups(probot: Probot, runtime: Runtime): void {
  probot.on("merge_group", async (context) => {
    const { repository, installation, merge_group: group } = context.payload;
    const base = branchOf(group.base_ref);
    if (!repository || !base) return;
    const repo = repoOf({ id: context.id, payload: { repository, installation } });
    const key = queueKey(repo, base, { mode: "github-queue" });
    // A read may not show the group yet.
    const delays = [0, 2 * SECOND, MAX_READ_LAG];
    await Promise.all(delays.map((delayMs) => runtime.queue(MERGE_QUEUE).wake(key, { delayMs })));
  });

  probot.on(["check_run.completed", "status"], async ({ payload }) => {
    const sha = "check_run" in payload ? payload.check_run.head_sha : payload.sha;
    const key = await runtime.store.get(groupQueues(payload.repository.id), sha);
    if (key) await runtime.queue(MERGE_QUEUE).wake(key);
  });
}
