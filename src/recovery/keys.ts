import { BUILDSET_QUEUE, EXECUTOR_CALLS, requests } from "../jobs/tables.ts";
import { enrolled, MERGE_QUEUE } from "../merge/tables.ts";
import type { ThreadRef } from "../model/thread.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { parseThreadKey, type RepoRow, repos } from "../reconcile/tables.ts";
import { reposIn } from "./pauses.ts";
import { INSTALLATION_QUEUE } from "./tables.ts";

const BY_BUILDSET = [BUILDSET_QUEUE, EXECUTOR_CALLS];
const SHARED_MERGE_QUEUE = /^\w+\/shared\/(\d+)\//;

/** Most keys name their repository, as `ID`, `ID/...` or `WORD/ID/...`. */
export async function repoNamedBy({ store }: Runtime, key: string): Promise<RepoRow | undefined> {
  const id = /^\d+$/.test(key) ? key : /^(?:[a-z-]+\/)?(\d+)\//.exec(key)?.[1];
  return id === undefined ? undefined : store.get(repos, id);
}

/**
 * For the other keys: a buildset's repository, or one that stands for a shared merge queue. They
 * are set aside only once they fail, as a job outside GitHub can go on during a pause.
 */
export async function repoBehind(
  runtime: Runtime,
  queue: string,
  key: string,
): Promise<RepoRow | undefined> {
  const { store } = runtime;
  if (BY_BUILDSET.includes(queue)) {
    const request = await store.get(requests, key);
    return request && store.get(repos, String(request.subject.repoId));
  }
  const installationId = SHARED_MERGE_QUEUE.exec(key)?.[1];
  const sharing = installationId ? await reposIn(runtime, Number(installationId)) : [];
  return (
    sharing.find(({ pause }) => !pause) ??
    sharing.find(({ pause }) => pause?.reason !== "gone") ??
    sharing[0]
  );
}

/** The queues, besides those of jobs and merges, whose keys start with a thread's. */
const TASKS = new Map([
  ["backports", "backporting this PR"],
  ["jira", "checking this PR's tickets"],
]);

/** The pull requests that wait for a key, and what to call its work there. */
export async function waitingFor(
  { store }: Runtime,
  queue: string,
  key: string,
): Promise<{ task: string; pulls: ThreadRef[] } | undefined> {
  if (BY_BUILDSET.includes(queue)) {
    const subject = (await store.get(requests, key))?.subject;
    const pulls = subject ? [{ repoId: subject.repoId, number: subject.number }] : [];
    return { task: "running this PR's jobs", pulls };
  }
  if (queue === MERGE_QUEUE) {
    const pulls = (await store.list(enrolled(key))).map(({ id }) => parseThreadKey(id));
    return { task: "this PR's merge queue", pulls };
  }
  const task = TASKS.get(queue);
  return task ? { task, pulls: [parseThreadKey(key)] } : undefined;
}

/** Whose work a key is. Undefined for the App's own, such as looking for failed deliveries. */
export async function installationBehind(
  runtime: Runtime,
  queue: string,
  key: string,
): Promise<number | undefined> {
  if (BY_BUILDSET.includes(queue)) return (await repoBehind(runtime, queue, key))?.installationId;
  const id = key.split("/").find((part) => /^\d+$/.test(part));
  if (id === undefined) return undefined;
  const isInstallation =
    queue === INSTALLATION_QUEUE || key.startsWith("installation/") || SHARED_MERGE_QUEUE.test(key);
  return isInstallation ? Number(id) : (await runtime.store.get(repos, id))?.installationId;
}
