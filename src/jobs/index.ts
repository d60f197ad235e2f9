import { type BuildsetRequest, buildId } from "../model/builds.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { workQueue } from "../reconcile/workers.ts";
import { put, requireRow, update } from "../storage/store.ts";
import { connect } from "./executors/cluster.ts";
import { requestRows } from "./ledger.ts";
import { runBuildset } from "./run.ts";
import { jobSettings } from "./settings.ts";
import { BUILDSET_QUEUE, cancellations, progresses, type Step } from "./tables.ts";

export {
  listBuildsets,
  readBuild,
  readBuildsets,
  readJobStatistics,
  readLogTail,
} from "./history.ts";
export { mountJobs } from "./routes.ts";

const CONCURRENT_BUILDSETS = 50;

/** Resolves once the buildset can be read and is certain to run. A known id changes nothing. */
export async function startBuildset(runtime: Runtime, request: BuildsetRequest): Promise<void> {
  const { id, jobs } = request;
  const steps = jobs.map(
    ({ name }, index): Step => ({
      build: { id: buildId(id, index), job: name, state: "waiting", attempt: 1 },
    }),
  );
  await runtime.store.write([
    requireRow(progresses, id, undefined),
    put(progresses, id, { steps }),
    ...requestRows({ ...request, createdAt: runtime.now() }),
  ]);
  await runtime.queue(BUILDSET_QUEUE).wake(id);
}

/** Cancels the unfinished builds, or the named ones, even if the buildset is only requested later. */
export async function cancelBuildset(
  runtime: Runtime,
  id: string,
  reason: string,
  jobs?: string[],
): Promise<void> {
  const { retentionMs } = jobSettings(runtime);
  await update(
    runtime.store,
    cancellations,
    id,
    (all = []) => [...all, { reason, jobs }],
    retentionMs,
  );
  await runtime.queue(BUILDSET_QUEUE).wake(id);
}

/** Throws if the operator's settings for jobs are wrong. */
export async function startJobs(runtime: Runtime): Promise<void> {
  await Promise.all(jobSettings(runtime).clusters.map((cluster) => connect(runtime, cluster)));
  workQueue(runtime, BUILDSET_QUEUE, CONCURRENT_BUILDSETS, runBuildset);
}
