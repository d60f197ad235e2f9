import { pullLines } from "../../features/pages/io/tables.ts";
import type { PullDifferences } from "../../features/takeover/differences.ts";
import { shadowDifferences } from "../../features/takeover/io.ts";
import { type RepoRow, threadKey } from "../../reconcile/tables.ts";
import type { Viewer } from "../viewer.ts";
import { type RepoSummary, summarize } from "./repos.ts";
import { newestFirst, type Paged, type Parameters, repoOf } from "./shared.ts";

export interface ShadowComparison {
  repo: RepoSummary;
  disagreements: number;
  pulls: Paged<PullDifferences>;
}

/** The reasons are the pull request's blockers, which can name another repository. */
async function veiled(
  viewer: Viewer,
  repo: RepoRow,
  pulls: readonly PullDifferences[],
): Promise<PullDifferences[]> {
  const keys = pulls.map(({ number }) => threadKey({ repoId: repo.id, number }));
  const lines = await viewer.runtime.store.getMany(pullLines, keys);
  const veil = await viewer.veil(
    repo,
    lines.flatMap((line) => line?.mentions ?? []),
  );
  return pulls.map((pull, index) => ({
    ...pull,
    differences: pull.differences.map((difference) => ({
      ...difference,
      why: lines[index] ? veil.markdown(difference.why) : "",
    })),
  }));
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
  return {
    repo,
    disagreements,
    pulls: { ...pulls, items: await veiled(viewer, row, pulls.items) },
  };
}
