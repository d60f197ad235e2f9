import type { PullDifferences } from "../../features/takeover/differences.ts";
import { shadowDifferences } from "../../features/takeover/io.ts";
import type { Viewer } from "../viewer.ts";
import { type RepoSummary, summarize } from "./repos.ts";
import { newestFirst, type Paged, type Parameters, repoOf } from "./shared.ts";

export interface ShadowComparison {
  repo: RepoSummary;
  disagreements: number;
  pulls: Paged<PullDifferences>;
}

export async function loadShadow(
  viewer: Viewer,
  parameters: Parameters,
): Promise<ShadowComparison> {
  const { store } = viewer.runtime;
  const row = await repoOf(viewer, parameters);
  const [repo, disagreements, pulls] = await Promise.all([
    summarize(viewer, row),
    store.count(shadowDifferences(row.id)),
    newestFirst(store, shadowDifferences(row.id), parameters.before),
  ]);
  return { repo, disagreements, pulls };
}
