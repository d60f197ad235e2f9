import type { Probot } from "probot";
import { registerRepo } from "../src/reconcile/inbox.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { recheck } from "../src/recovery/pauses.ts";
import { repoOf } from "./delivery.ts";

/** These webhooks come in any order, so each only says which installation to ask GitHub about. */
export function handleInstallation(probot: Probot, runtime: Runtime): void {
  probot.on(["installation", "installation_repositories"], ({ payload }) =>
    recheck(runtime, payload.installation.id),
  );

  probot.on(["repository.renamed", "repository.transferred"], (context) =>
    registerRepo(runtime, repoOf(context)),
  );

  probot.on(["repository.deleted", "repository.unarchived"], (context) =>
    recheck(runtime, repoOf(context).installationId),
  );
}
