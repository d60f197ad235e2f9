import { jobSettings } from "../../../jobs/settings.ts";
import type { ThreadRef } from "../../../model/thread.ts";
import type { FeatureWithIo } from "../../../reconcile/feature-io.ts";
import { threadKey } from "../../../reconcile/tables.ts";
import { workQueue } from "../../../reconcile/workers.ts";
import type { Store } from "../../../storage/store.ts";
import { pages } from "../pages.ts";
import type { Pages, PullPage } from "../types.ts";
import { REREAD_QUEUE, rereadRepo } from "./reread.ts";
import { pageChanges } from "./save.ts";
import { pullDetails, pullLines } from "./tables.ts";

export async function readPage(store: Store, ref: ThreadRef): Promise<PullPage | undefined> {
  const [line, details] = await Promise.all([
    store.get(pullLines, threadKey(ref)),
    store.get(pullDetails, threadKey(ref)),
  ]);
  return line && details && { line, details };
}

export const pagesWithIo: FeatureWithIo<Pages> = {
  ...pages,
  load: ({ runtime, repo, thread }) =>
    readPage(runtime.store, { repoId: repo.id, number: thread.number }),
  save: ({ runtime, repo, data, report }) => ({
    changes: pageChanges({
      repoId: repo.id,
      before: data,
      page: report,
      now: runtime.now(),
      retentionMs: jobSettings(runtime).retentionMs,
    }),
  }),
  start: async (runtime) => workQueue(runtime, REREAD_QUEUE, 2, rereadRepo),
};
