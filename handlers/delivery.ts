import type { Fact } from "../src/model/inbox.ts";
import type { RepoRef } from "../src/model/thread.ts";
import { type PostOptions, post, registerRepo } from "../src/reconcile/inbox.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";

/** The part of Probot's context that every repository event has. */
export interface Webhook {
  id: string;
  payload: {
    repository: {
      id: number;
      name: string;
      owner: { login?: string; name?: string | null } | null;
    };
    installation?: { id: number };
    sender?: { login: string } | null;
  };
}

export function repoOf({ payload: { repository, installation } }: Webhook): RepoRef {
  if (!installation) throw new Error("The webhook is not from an installation of this App");
  const owner = repository.owner?.login ?? repository.owner?.name ?? "";
  return { id: repository.id, installationId: installation.id, owner, name: repository.name };
}

/** Stores the facts and queues the thread. If it cannot, it throws, and GitHub gets a 5xx. */
export async function deliver(
  runtime: Runtime,
  webhook: Webhook,
  number: number,
  facts: Fact[],
  options?: PostOptions,
): Promise<void> {
  const repo = repoOf(webhook);
  const first = runtime.burst.noteWebhook(repo.installationId);
  await registerRepo(runtime, repo);
  await post(runtime, { repoId: repo.id, number }, facts, { id: webhook.id, first, ...options });
}
