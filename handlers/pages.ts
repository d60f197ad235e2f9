import type { Probot } from "probot";
import { CONFIG_PATH } from "../src/config/files.ts";
import { noteConfigPush, noteOpening } from "../src/features/pages/io/reread.ts";
import { registerRepo } from "../src/reconcile/inbox.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { type RepoRow, repos } from "../src/reconcile/tables.ts";
import { update } from "../src/storage/store.ts";
import { repoOf } from "./delivery.ts";

async function hide({ store, now }: Runtime, known: RepoRow | undefined): Promise<void> {
  if (!known) return;
  await update(store, repos, String(known.id), (row = known) => ({
    ...row,
    hiddenAt: now(),
    details: row.details && { ...row.details, isPrivate: true },
  }));
}

/** Webhooks come in any order, so one can take a repository off the public pages but not put it back. */
function handleHiding(probot: Probot, runtime: Runtime): void {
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

export function handlePages(probot: Probot, runtime: Runtime): void {
  handleHiding(probot, runtime);

  probot.on(
    ["repository.publicized", "repository.renamed", "repository.transferred"],
    async (context) => {
      const repo = repoOf(context);
      await registerRepo(runtime, repo);
      await noteOpening(runtime, repo.id);
    },
  );
  probot.on("push", async (context) => {
    const { ref, forced, commits, repository } = context.payload;
    if (ref !== `refs/heads/${repository.default_branch}`) return;
    const mayTouchConfig = commits.some(({ added, modified, removed }) =>
      [added, modified, removed].some((paths) => paths?.includes(CONFIG_PATH) ?? true),
    );
    if (forced || mayTouchConfig) await noteConfigPush(runtime, repoOf(context));
  });
}
