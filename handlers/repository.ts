import type { Probot } from "probot";
import { noteBasePush } from "../src/reconcile/base-push.ts";
import { registerRepo } from "../src/reconcile/inbox.ts";
import { repoLabels } from "../src/reconcile/read/answer.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { repos } from "../src/reconcile/tables.ts";
import { remove } from "../src/storage/store.ts";
import { repoOf } from "./delivery.ts";

export function handleRepository(probot: Probot, runtime: Runtime): void {
  probot.on("push", async (context) => {
    const { ref, deleted, repository } = context.payload;
    const branch = /^refs\/heads\/(.+)/.exec(ref)?.[1];
    if (!branch || deleted) return;
    const repo = repoOf(context);
    await registerRepo(runtime, repo);
    if (branch !== repository.default_branch) return noteBasePush(runtime, repo.id, branch);
    const configured =
      repo.name === ".github"
        ? (await runtime.store.list(repos))
            .map(({ value }) => value)
            .filter(({ installationId }) => installationId === repo.installationId)
        : [repo];
    await Promise.all(configured.map(({ id }) => noteBasePush(runtime, id)));
  });

  probot.on("label", async ({ payload }) => {
    if (runtime.app.isSelf(payload.sender)) return;
    await runtime.store.write([remove(repoLabels, String(payload.repository.id))]);
  });
}
