import type { RepoRef } from "../model/thread.ts";
import { DAY } from "../model/time.ts";
import { noteBasePush } from "../reconcile/base-push.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { put } from "../storage/store.ts";
import { reposIn } from "./pauses.ts";
import { knownTips } from "./tables.ts";

/** Follows up a push, and keeps its tip, so that a sweep can tell which pushes were missed. */
export async function notePush(
  runtime: Runtime,
  repo: RepoRef,
  { branch, tip, isDefault }: { branch: string; tip: string; isDefault: boolean },
): Promise<void> {
  if (isDefault) {
    const isShared = repo.name === ".github";
    const configured = isShared ? await reposIn(runtime, repo.installationId) : [repo];
    await Promise.all(configured.map(({ id }) => noteBasePush(runtime, id)));
  } else await noteBasePush(runtime, repo.id, branch);
  // Most branches are never a base, and a sweep notes the tip of one that is.
  await runtime.store.write([put(knownTips(repo.id), branch, tip, 7 * DAY)]);
}
