import { BUILDSET_QUEUE, requests } from "../jobs/tables.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { type RepoRow, repos } from "../reconcile/tables.ts";
import { reposIn } from "./pauses.ts";

/** Most keys name their repository, as `ID/...` or `WORD/ID/...`. */
export async function repoNamedBy({ store }: Runtime, key: string): Promise<RepoRow | undefined> {
  const id = /^(?:[a-z-]+\/)?(\d+)\//.exec(key)?.[1];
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
  if (queue === BUILDSET_QUEUE) {
    const request = await store.get(requests, key);
    return request && store.get(repos, String(request.subject.repoId));
  }
  const installationId = /^\w+\/shared\/(\d+)\//.exec(key)?.[1];
  const sharing = installationId ? await reposIn(runtime, Number(installationId)) : [];
  return (
    sharing.find(({ pause }) => !pause) ??
    sharing.find(({ pause }) => pause?.reason !== "gone") ??
    sharing[0]
  );
}
