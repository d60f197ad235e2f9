import type { Probot } from "probot";
import { registerRepo } from "../src/reconcile/inbox.ts";
import { repoLabels } from "../src/reconcile/read/answer.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { notePush } from "../src/recovery/pushes.ts";
import { remove } from "../src/storage/store.ts";
import { repoOf } from "./delivery.ts";

export function handleRepository(probot: Probot, runtime: Runtime): void {
  probot.on("push", async (context) => {
    const { ref, after, deleted, repository } = context.payload;
    const branch = /^refs\/heads\/(.+)/.exec(ref)?.[1];
    if (!branch || deleted) return;
    const repo = repoOf(context);
    await registerRepo(runtime, repo);
    await notePush(runtime, repo, {
      branch,
      tip: after,
      isDefault: branch === repository.default_branch,
    });
  });

  probot.on("label", async ({ payload }) => {
    if (runtime.app.isSelf(payload.sender)) return;
    await runtime.store.write([remove(repoLabels, String(payload.repository.id))]);
  });
}
