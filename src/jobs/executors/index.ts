import type { ExecutorSpec } from "../../model/builds.ts";
import type { Repo } from "../../model/thread.ts";
import type { Runtime } from "../../reconcile/runtime.ts";
import { matchesWildcard } from "../../text/wildcard.ts";
import { jobSettings } from "../settings.ts";
import { actionsExecutor } from "./actions.ts";
import { type Ended, type Executor, ended } from "./executor.ts";
import { httpExecutor } from "./http.ts";
import { kubernetesExecutor } from "./kubernetes.ts";

export function executorFor(runtime: Runtime, spec: ExecutorSpec, repo: Repo): Executor {
  if (spec.kind === "actions") return actionsExecutor(runtime, spec.workflow);
  const { clusters, endpoints } = jobSettings(runtime);
  if (spec.kind === "http") {
    const endpoint = offeredTo(repo, endpoints, spec.endpoint);
    return endpoint ? httpExecutor(runtime, endpoint) : refusing("endpoint", spec.endpoint);
  }
  const cluster = offeredTo(repo, clusters, spec.cluster);
  return cluster
    ? kubernetesExecutor(runtime, cluster, spec.pod)
    : refusing("cluster", spec.cluster);
}

function offeredTo<Place extends { name: string; repos: string[] }>(
  repo: Repo,
  places: Place[],
  name: string,
): Place | undefined {
  const fullName = `${repo.owner}/${repo.name}`.toLowerCase();
  const isForRepo = (pattern: string): boolean => matchesWildcard(pattern.toLowerCase(), fullName);
  return places.find((place) => place.name === name && place.repos.some(isForRepo));
}

/** Does not say whether the name exists for other repositories. */
function refusing(kind: string, name: string): Executor {
  const refuse = async (): Promise<Ended> =>
    ended(
      "ERROR",
      `This repository has no ${kind} named ${name}. Correct the name, or ask Bowsprit's operator to offer it in the BOWSPRIT_EXECUTORS file.`,
    );
  return { lagMs: 0, pollMs: 0, start: refuse, look: refuse, stop: refuse };
}
