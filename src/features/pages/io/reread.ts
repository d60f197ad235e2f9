import { readRepoWithConfig } from "../../../github/config-files.ts";
import { undefinedIfMissing } from "../../../github/errors.ts";
import type { RepoRef } from "../../../model/thread.ts";
import { MAX_READ_LAG, SECOND } from "../../../model/time.ts";
import { storeRepo } from "../../../reconcile/read/repo.ts";
import type { Runtime } from "../../../reconcile/runtime.ts";
import { openPulls, repos } from "../../../reconcile/tables.ts";
import type { RunOutcome } from "../../../storage/queue.ts";

/** Keeps the pages of a quiet repository true, where no thread's read does. Its keys are ids. */
export const REREAD_QUEUE = "repo-rereads";

/** It may be public now, which only a read that cannot lag may say. */
export function noteOpening({ queue }: Runtime, repoId: number): Promise<void> {
  return queue(REREAD_QUEUE).wake(String(repoId), {
    delayMs: MAX_READ_LAG + SECOND,
    background: true,
  });
}

/** Where pull requests are open, the push has them read again anyway. */
export async function noteConfigPush({ store, queue }: Runtime, repo: RepoRef): Promise<void> {
  const rows =
    repo.name === ".github"
      ? (await store.list(repos)).map(({ value }) => value)
      : [await store.get(repos, String(repo.id))];
  const wakes = rows.map(async (row) => {
    if (!row?.details || row.installationId !== repo.installationId) return;
    if ((await store.list(openPulls(row.id), { limit: 1 })).length > 0) return;
    await queue(REREAD_QUEUE).wake(String(row.id), { background: true });
  });
  await Promise.all(wakes);
}

export async function rereadRepo(runtime: Runtime, id: string): Promise<RunOutcome> {
  const row = await runtime.store.get(repos, id);
  if (!row) return { kind: "done" };
  const at = runtime.now();
  const github = runtime.app.installation(row.installationId);
  const read = await readRepoWithConfig(github, row).catch(undefinedIfMissing);
  if (read) await storeRepo(runtime, row, { ...read, at });
  return { kind: "done" };
}
