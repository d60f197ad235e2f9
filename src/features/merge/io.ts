import { runMergeQueue } from "../../merge/queue.ts";
import { candidates, enrolled, MERGE_QUEUE, withdrawal } from "../../merge/tables.ts";
import { AUDIT_RETENTION } from "../../reconcile/apply/indexes.ts";
import type { FeatureWithIo, SaveContext, Saved } from "../../reconcile/feature-io.ts";
import { auditTrail, openPulls, threadKey } from "../../reconcile/tables.ts";
import { workQueue } from "../../reconcile/workers.ts";
import { put, sortable } from "../../storage/store.ts";
import { JOBS } from "../jobs/types.ts";
import { merge } from "./merge.ts";
import { activeMerging } from "./settings.ts";
import type { Merge } from "./types.ts";

function save({ repo, thread, data, report }: SaveContext<Merge>): Saved {
  const ref = { repoId: repo.id, number: thread.number };
  const id = threadKey(ref);
  const { candidate, rerun, bypass } = report;
  const queues = new Set([data.enrolledIn ?? [], candidate?.queue ?? []].flat());
  return {
    changes: [
      ...(data.enrolledIn ? withdrawal(data.enrolledIn, ref) : []),
      ...(candidate
        ? [put(candidates, id, candidate), put(enrolled(candidate.queue), id, id)]
        : []),
      ...(bypass ? [put(auditTrail(ref), bypass.audit.id, bypass.audit, AUDIT_RETENTION)] : []),
    ],
    notify: rerun && [
      { ref, fact: { kind: "signal", feature: JOBS.name, signal: rerun } },
      { ref, fact: { kind: "refresh" } },
    ],
    wakes: [...queues].map((key) => ({ queue: MERGE_QUEUE, key, afterWrites: true })),
  };
}

export const mergeWithIo: FeatureWithIo<Merge> = {
  ...merge,
  load: async ({ runtime, repo, thread, state, config }) => ({
    enrolledIn: state.enrolment?.queue,
    lastOpen:
      thread.merged && (await runtime.store.get(openPulls(repo.id), sortable(thread.number))),
    isMerging: activeMerging(config) !== undefined,
  }),
  save,
  start: async (runtime) => workQueue(runtime, MERGE_QUEUE, 50, runMergeQueue),
};
