import { type Changes, readChanges, readLatestResults } from "../github/changes.ts";
import type { PullSummary } from "../model/decision.ts";
import type { ThreadRef } from "../model/thread.ts";
import { DAY, MAX_READ_LAG, MINUTE, SECOND } from "../model/time.ts";
import { refresh, THREAD_QUEUE } from "../reconcile/inbox.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { openPulls, type RepoRow, records, threadKey } from "../reconcile/tables.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { put, remove, sortable, type Table, table } from "../storage/store.ts";
import { reposIn } from "./pauses.ts";
import { notePush } from "./pushes.ts";
import { installations, knownTips } from "./tables.ts";

/** Both are for each installation and sweep. */
const REBUILDS_PER_SWEEP = 100;
const COMMITS_PER_SWEEP = 200;

const OWN_WRITES_WITHIN = 2 * SECOND;
const SECOND_LOOK = 5 * MINUTE;

const WAITS_FOR_CI = /^check-/;

interface Subject {
  repo: RepoRow;
  pulls: PullSummary[];
}

/** By repository id: when its latest sweep began. */
const sweptAt = table<number>("swept-at");

/** By thread key: when a sweep last read the results on its head. */
const resultsReadAt = table<number>("results-read-at");

/** Open pull requests that the store knows nothing about, in the order of their last updates. */
function rebuilds(installationId: number): Table<ThreadRef> {
  return table("rebuilds", installationId);
}

/** Has everything looked at again that changed on GitHub since the last sweep. */
export async function sweep(runtime: Runtime, installationId: number): Promise<RunOutcome> {
  const { store } = runtime;
  const installedAt = await store.get(installations, String(installationId));
  if (installedAt === undefined) return { kind: "done" };
  const subjects: Subject[] = [];
  for (const repo of await reposIn(runtime, installationId)) {
    if (repo.pause) continue;
    const pulls = await store.list(openPulls(repo.id));
    subjects.push({ repo, pulls: pulls.map(({ value }) => value) });
  }
  await sweepChanges(runtime, subjects, { installationId, installedAt });
  await sweepResults(runtime, subjects, installationId);
  const range = { reverse: true, limit: REBUILDS_PER_SWEEP };
  for (const { id, value: ref } of await store.list(rebuilds(installationId), range)) {
    const changes = [remove(rebuilds(installationId), id)];
    await refresh(runtime, ref, { background: true, changes });
  }
  return { kind: "done" };
}

/** A first sweep leaves alone what nobody has touched since before the App was installed. */
async function sweepChanges(
  runtime: Runtime,
  subjects: readonly Subject[],
  { installationId, installedAt }: { installationId: number; installedAt: number },
): Promise<void> {
  const { app, store } = runtime;
  const startedAt = runtime.now();
  const ids = subjects.map(({ repo }) => String(repo.id));
  const earlier = await store.getMany(sweptAt, ids);
  const requests = subjects.map(({ repo, pulls }, index) => ({
    repo,
    since: (earlier[index] ?? repo.firstSeenAt) - MAX_READ_LAG,
    openSince: earlier[index] === undefined ? installedAt : undefined,
    branches: [...new Set(pulls.map(({ base }) => base))],
  }));
  const answers = await readChanges(app.installation(installationId), requests);
  for (const [index, { repo, since }] of requests.entries()) {
    const changes = answers[index];
    if (!changes) continue;
    const known = new Set(subjects[index]?.pulls.map(({ number }) => number));
    for (const { number, at } of changes.threads) {
      const ref = { repoId: repo.id, number };
      if (at >= since) await lookAgain(runtime, ref, at);
      else if (!known.has(number))
        await store.write([
          put(rebuilds(installationId), `${sortable(at)}/${threadKey(ref)}`, ref),
        ]);
    }
    await followTips(runtime, repo, changes);
  }
  await store.write(
    ids.filter((_, index) => answers[index]).map((id) => put(sweptAt, id, startedAt)),
  );
}

/** A change at about the time of a run is nearly always the App's own, so its second look can wait. */
async function lookAgain(runtime: Runtime, ref: ThreadRef, changedAt: number): Promise<void> {
  const readAt = (await runtime.store.get(records, threadKey(ref)))?.readAt ?? 0;
  if (changedAt > readAt + OWN_WRITES_WITHIN) return refresh(runtime, ref, { background: true });
  await runtime
    .queue(THREAD_QUEUE)
    .wake(threadKey(ref), { background: true, delayMs: SECOND_LOOK });
}

async function followTips(runtime: Runtime, repo: RepoRow, changes: Changes): Promise<void> {
  const { store } = runtime;
  const known = await store.getMany(knownTips(repo.id), [...changes.tips.keys()]);
  for (const [index, [branch, tip]] of [...changes.tips].entries()) {
    if (known[index] === undefined) await store.write([put(knownTips(repo.id), branch, tip)]);
    else if (known[index] !== tip)
      await notePush(runtime, repo, { branch, tip, isDefault: branch === changes.defaultBranch });
  }
}

/** A result does not mark its pull request as updated. Those that wait for one take turns. */
async function sweepResults(
  runtime: Runtime,
  subjects: readonly Subject[],
  installationId: number,
): Promise<void> {
  const { app, store } = runtime;
  const startedAt = runtime.now();
  const waiting = subjects.flatMap(({ repo, pulls }) =>
    pulls
      .filter(({ blockers }) => blockers.some(({ kind }) => WAITS_FOR_CI.test(kind)))
      .map(({ number, head }) => ({ repo, sha: head, ref: { repoId: repo.id, number } })),
  );
  const times = await store.getMany(
    resultsReadAt,
    waiting.map(({ ref }) => threadKey(ref)),
  );
  const chosen = waiting
    .map((pull, index) => ({ ...pull, readAt: times[index] ?? 0 }))
    .sort((one, other) => one.readAt - other.readAt)
    .slice(0, COMMITS_PER_SWEEP);
  const latest = await readLatestResults(app.installation(installationId), app.id, chosen);
  for (const [index, { ref, readAt }] of chosen.entries()) {
    const since = readAt || (await store.get(records, threadKey(ref)))?.heads.at(-1)?.learnedAt;
    if ((latest[index] ?? 0) > (since ?? 0) - MAX_READ_LAG && latest[index])
      await refresh(runtime, ref, { background: true });
  }
  await store.write(chosen.map(({ ref }) => put(resultsReadAt, threadKey(ref), startedAt, DAY)));
}
