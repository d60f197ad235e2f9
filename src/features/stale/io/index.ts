import { listInstalledRepos } from "../../../github/activity.ts";
import { readManyConfigFiles } from "../../../github/config-files.ts";
import { isRefusal, RateLimited } from "../../../github/errors.ts";
import { hasLabel } from "../../../model/thread.ts";
import { HOUR, MAX_READ_LAG } from "../../../model/time.ts";
import { takeCommentTurn, takeTurn } from "../../../reconcile/apply/pacing.ts";
import type { FeatureWithIo } from "../../../reconcile/feature-io.ts";
import { registerRepo } from "../../../reconcile/inbox.ts";
import type { Runtime } from "../../../reconcile/runtime.ts";
import { type RepoRow, repos } from "../../../reconcile/tables.ts";
import { workQueue } from "../../../reconcile/workers.ts";
import { reposIn } from "../../../recovery/pauses.ts";
import type { RunOutcome } from "../../../storage/queue.ts";
import { clear, put, remove, sortable, type Table, table } from "../../../storage/store.ts";
import { rulesFor } from "../settings.ts";
import { type Chore, type Stale, stale } from "../stale.ts";
import { doChore } from "./chores.ts";
import {
  candidates,
  examine,
  isShadowed,
  presentConfig,
  type Scope,
  staleSettings,
} from "./survey.ts";

/** Its keys are `all`, `installation/ID`, `sweep/REPO`, `backlog/REPO` and `unmark/REPO/NUMBER`. */
export const STALE_QUEUE = "stale";
const SWEEP_EVERY = 6 * HOUR;
const CONCURRENCY = 4;
/** For each installation. It leaves most of GitHub's 500 an hour to answering people. */
const COMMENTS_PER_MINUTE = 2;

const DONE: RunOutcome = { kind: "done" };

/** By `sortable(number)`: what a sweep found, to be worked off one by one. */
function backlog(repoId: number): Table<{ number: number; chore: Chore | undefined }> {
  return table("stale-backlog", repoId);
}

/** By `sortable(number)`. Until a read is sure to show that write, it could lead to a second comment. */
function lastWrites(repoId: number): Table<number> {
  return table("stale-writes", repoId);
}

export const staleWithIo: FeatureWithIo<Stale> = {
  ...stale,
  /** Takes the label off as soon as someone acts. A sweep does it for lost webhooks. */
  save({ repo, thread, settings, isShadow }) {
    const isMarked =
      thread.state === "open" && hasLabel(thread, rulesFor(settings, thread.kind).label);
    const key = `unmark/${repo.id}/${thread.number}`;
    return isMarked && !isShadow ? { wakes: [{ queue: STALE_QUEUE, key, afterWrites: true }] } : {};
  },
  async start(runtime) {
    workQueue(runtime, STALE_QUEUE, CONCURRENCY, run);
    // If the store is away now, the queue sets the schedule once it is back.
    await runtime
      .queue(STALE_QUEUE)
      .every("all", SWEEP_EVERY)
      .catch((error: unknown) =>
        runtime.log.warn({ err: error }, "Could not schedule stale sweeps yet"),
      );
  },
};

async function run(runtime: Runtime, key: string): Promise<RunOutcome> {
  const [task, id = "", number] = key.split("/");
  if (task === "all") return sweepAll(runtime);
  if (task === "installation") return sweepWhereOn(runtime, Number(id));
  const repo = await runtime.store.get(repos, id);
  if (!repo || repo.pause) return DONE;
  try {
    if (task === "sweep") return await sweep(runtime, repo);
    if (task === "backlog") return await workOffOne(runtime, repo);
    return await unmark(runtime, repo, Number(number));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    runtime.log.info({ err: error }, "Skipped a repository that the App cannot read any more");
    return DONE;
  }
}

function wakeLater(runtime: Runtime, key: string): Promise<void> {
  return runtime.queue(STALE_QUEUE).wake(key, { background: true });
}

async function sweepAll(runtime: Runtime): Promise<RunOutcome> {
  const rows = await runtime.store.list(repos);
  for (const id of new Set(rows.map(({ value }) => value.installationId)))
    await wakeLater(runtime, `installation/${id}`);
  return DONE;
}

/** Most repositories have it off, which one request shows for fifty of them. */
async function sweepWhereOn(runtime: Runtime, installationId: number): Promise<RunOutcome> {
  const { app, configReader } = runtime;
  const served = (await reposIn(runtime, installationId)).filter(({ pause }) => !pause);
  const configs = await readManyConfigFiles(app.installation(installationId), served).catch(
    (error: unknown) => (isRefusal(error) ? [] : Promise.reject(error)),
  );
  for (const [index, { id }] of served.entries()) {
    const files = configs[index];
    if (files && staleSettings(configReader.effective(files)).enabled)
      await wakeLater(runtime, `sweep/${id}`);
  }
  return DONE;
}

/** Undefined where nothing is to be done. A broken config counts as off: it may have meant that. */
async function scopeOf(runtime: Runtime, repo: RepoRow): Promise<Scope | undefined> {
  const config = await presentConfig(runtime, repo);
  const settings = staleSettings(config);
  if (!settings.enabled || (await isShadowed(runtime, repo, config))) return undefined;
  return { runtime, repo, settings };
}

async function sweep(runtime: Runtime, repo: RepoRow): Promise<RunOutcome> {
  const scope = await scopeOf(runtime, repo);
  if (!scope) return DONE;
  if (repo.name === ".github") await registerQuietRepos(runtime, repo.installationId);
  for await (const findings of candidates(scope)) {
    if (findings.length === 0) continue;
    await runtime.store.write(
      findings.map(({ thread: { number }, chore }) =>
        put(backlog(repo.id), sortable(number), { number, chore }),
      ),
    );
    await wakeLater(runtime, `backlog/${repo.id}`);
  }
  return DONE;
}

/** An organization's config also covers repositories that have never sent a webhook. */
async function registerQuietRepos(runtime: Runtime, installationId: number): Promise<void> {
  for (const repo of await listInstalledRepos(runtime.app.installation(installationId))) {
    if (await runtime.store.get(repos, String(repo.id))) continue;
    await registerRepo(runtime, { ...repo, installationId });
    await wakeLater(runtime, `sweep/${repo.id}`);
  }
}

async function workOffOne(runtime: Runtime, repo: RepoRow): Promise<RunOutcome> {
  const { store } = runtime;
  const [first] = await store.list(backlog(repo.id), { limit: 1 });
  if (!first) return DONE;
  const { id, value: expected } = first;
  const unseenFor =
    ((await store.get(lastWrites(repo.id), id)) ?? 0) + MAX_READ_LAG - runtime.now();
  // The turn comes before the read, so that waiting costs no request.
  const wait = unseenFor > 0 ? unseenFor : await waitForTurn(runtime, repo, expected.chore);
  if (wait > 0) return { kind: "again", afterMs: wait };

  const scope = await scopeOf(runtime, repo);
  if (!scope) {
    await store.write([clear(backlog(repo.id))]);
    return DONE;
  }
  try {
    const finding = await examine(scope, expected.number);
    if (finding?.chore) {
      await store.write([put(lastWrites(repo.id), id, runtime.now(), HOUR)]);
      await doChore(scope, finding);
    }
  } catch (error) {
    if (error instanceof RateLimited) throw error;
    runtime.log.warn(
      { err: error, number: expected.number },
      "Left a stale chore to the next sweep",
    );
  }
  await store.write([remove(backlog(repo.id), id)]);
  await wakeLater(runtime, `backlog/${repo.id}`);
  return DONE;
}

async function waitForTurn(
  runtime: Runtime,
  { installationId }: RepoRow,
  chore?: Chore,
): Promise<number> {
  const isPaced = runtime.settings.commentsPerMinute !== undefined;
  if (!isPaced || (chore !== "warn" && chore !== "close")) return 0;
  const wait = await takeTurn(runtime, `stale/${installationId}`, COMMENTS_PER_MINUTE);
  return wait || takeCommentTurn(runtime, installationId);
}

async function unmark(runtime: Runtime, repo: RepoRow, number: number): Promise<RunOutcome> {
  const scope = await scopeOf(runtime, repo);
  const finding = scope && (await examine(scope, number));
  if (scope && finding?.chore === "unmark") await doChore(scope, finding);
  return DONE;
}
