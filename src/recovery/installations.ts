import { listInstalledRepos } from "../github/activity.ts";
import { listInstallationIds, readInstallation } from "../github/installations.ts";
import { candidates } from "../merge/tables.ts";
import type { RepoRef } from "../model/thread.ts";
import { MAX_READ_LAG } from "../model/time.ts";
import { isSamePlace, placeRepo, refresh } from "../reconcile/inbox.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { type Pause, parseThreadKey, type RepoRow, repos } from "../reconcile/tables.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { put, remove, requireRow } from "../storage/store.ts";
import { reposIn, resume } from "./pauses.ts";
import { INSTALLATION_QUEUE, installations } from "./tables.ts";

/** Finds installations that the store does not know, and those that are no more. */
export async function discover({ app, store, queue }: Runtime): Promise<RunOutcome> {
  const [listed, known] = await Promise.all([listInstallationIds(app.asApp), store.list(repos)]);
  for (const id of new Set([...listed, ...known.map(({ value }) => value.installationId)])) {
    await queue(INSTALLATION_QUEUE).wake(`sync/${id}`, { background: true });
  }
  return { kind: "done" };
}

/** The only writer of a known repository's installation, and the only one to end a pause. */
export async function sync(runtime: Runtime, installationId: number): Promise<RunOutcome> {
  const { app, store, queue, now } = runtime;
  const before = await reposIn(runtime, installationId);
  const installation = await readInstallation(app.asApp, installationId);
  if (!installation || installation.isSuspended) {
    for (const row of before) await pause(runtime, row, installation ? "suspended" : "gone");
    await store.write([remove(installations, String(installationId))]);
    return { kind: "done" };
  }

  const listed = await listInstalledRepos(app.installation(installationId));
  const wasKnown = (await store.get(installations, String(installationId))) !== undefined;
  await store.write([put(installations, String(installationId), installation.createdAt)]);
  const rows = new Map(before.map((row) => [row.id, row]));
  let hasNews = !wasKnown;
  for (const found of listed) {
    const repo: RepoRef = { ...found, installationId };
    const row = rows.get(repo.id);
    rows.delete(repo.id);
    if (!row || row.pause || !isSamePlace(row, repo)) {
      await placeRepo(runtime, repo, ({ pause: _ended, ...rest }) => ({ ...rest, ...repo }));
      await refreshCandidates(runtime, repo.id);
      hasNews = true;
    }
    await resume(runtime, repo.id);
  }
  // The listing may be too old to show a repository that has only just been heard of.
  const missing = [...rows.values()].filter(
    (row) => row.pause || now() - row.firstSeenAt > MAX_READ_LAG,
  );
  for (const row of missing) await pause(runtime, row, "gone");
  if (hasNews) await queue(INSTALLATION_QUEUE).wake(`sweep/${installationId}`);
  return { kind: "done" };
}

/** A place in a merge queue names the repository and its installation as they were. */
async function refreshCandidates(runtime: Runtime, repoId: number): Promise<void> {
  const waiting = await runtime.store.list(candidates, {
    above: `${repoId}/`,
    below: `${repoId}0`,
  });
  await Promise.all(waiting.map(({ id }) => refresh(runtime, parseThreadKey(id))));
}

async function pause(runtime: Runtime, known: RepoRow, reason: Pause["reason"]): Promise<void> {
  const { store, log, now } = runtime;
  const id = String(known.id);
  for (;;) {
    const row = await store.get(repos, id);
    if (row?.installationId !== known.installationId || row.pause?.reason === reason) return;
    const paused = { ...row, pause: { reason, since: now() } };
    if (await store.write([requireRow(repos, id, row), put(repos, id, paused)])) break;
  }
  log.info({ repoId: known.id, reason }, "Paused a repository");
}
