import type { Probot } from "probot";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { handleBuilds } from "./builds.ts";
import { handleCi } from "./ci.ts";
import { handleComments } from "./comments.ts";
import { handleInstallation } from "./installation.ts";
import { handleMembership } from "./membership.ts";
import { handleMergeGroups, handleMerging } from "./merging.ts";
import { handlePages } from "./pages.ts";
import { handleRepository } from "./repository.ts";
import { handleThreads } from "./threads.ts";

const handlers = [
  handleThreads,
  handleComments,
  handleCi,
  handleBuilds,
  handleRepository,
  handleInstallation,
  handleMembership,
  handleMerging,
  handlePages,
  handleMergeGroups,
];

/** Handlers only store what a webhook says and queue a key. None of them calls GitHub. */
export function registerHandlers(probot: Probot, runtime: Runtime): void {
  for (const register of handlers) register(probot, runtime);
}
