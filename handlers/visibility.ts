import type { Probot } from "probot";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { type RepoRow, repos } from "../src/reconcile/tables.ts";
import { update } from "../src/storage/store.ts";

async function hide({ store, now }: Runtime, known: RepoRow | undefined): Promise<void> {
  if (!known) return;
  await update(store, repos, String(known.id), (row = known) => ({
    ...row,
    hiddenAt: now(),
    details: row.details && { ...row.details, isPrivate: true },
  }));
}

/** Takes a repository off the public pages. Webhooks come in any order, so none puts it back. */
export function handleVisibility(probot: Probot, runtime: Runtime): void {
  const { store } = runtime;
  const rowOf = (id: number | undefined): Promise<RepoRow | undefined> =>
    store.get(repos, String(id));

  probot.onAny(async ({ payload }) => {
    const repository = "repository" in payload ? payload.repository : undefined;
    if (!repository?.private) return;
    const row = await rowOf(repository.id);
    if (!row?.details?.isPrivate) await hide(runtime, row);
  });

  // After all but the first of these, no webhook would say that it has turned private.
  probot.on(
    ["repository.privatized", "repository.deleted", "repository.transferred"],
    async ({ payload }) => hide(runtime, await rowOf(payload.repository.id)),
  );
  probot.on("installation_repositories.removed", async ({ payload }) => {
    for (const { id } of payload.repositories_removed) await hide(runtime, await rowOf(id));
  });
  probot.on(["installation.deleted", "installation.suspend"], async ({ payload }) => {
    for (const { value: row } of await store.list(repos)) {
      if (row.installationId === payload.installation.id) await hide(runtime, row);
    }
  });
}
