import {
  cancelBuildset,
  mountJobs,
  readBuildsets,
  startBuildset,
  startJobs,
} from "../../jobs/index.ts";
import { DAY } from "../../model/time.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { put, type Table, table } from "../../storage/store.ts";
import { jobs } from "./jobs.ts";
import { pathsOf, planJobs } from "./select.ts";
import type { Jobs, JobsState } from "./types.ts";

const FLAKE_RETENTION = 90 * DAY;

/** By the id of the build that passed. Its `count` is how often the job was flaky lately. */
export function flakes(
  repoId: number,
  job: string,
): Table<{ number: number; sha: string; at?: number }> {
  return table("flakes", repoId, job);
}

function liveBuildsets({ runs }: JobsState): string[] {
  return [...new Set(runs.filter(({ outcome }) => !outcome).map(({ buildsetId }) => buildsetId))];
}

export const jobsWithIo: FeatureWithIo<Jobs> = {
  ...jobs,
  async load({ runtime, thread, settings, state }) {
    const plan = planJobs(settings, {
      branch: thread.base.ref,
      paths: pathsOf(thread.revision.diff),
    });
    const live = liveBuildsets(state);
    const buildsets = live.length > 0 ? await readBuildsets(runtime.store, live) : [];
    return {
      plan,
      buildsets: buildsets.filter((buildset) => buildset !== undefined),
      appId: runtime.app.id,
    };
  },
  save({ repo, thread, report }) {
    const changes = report.jobs.flatMap(({ name, isFlaky, buildId, finishedAt: at }) => {
      const flake = { number: thread.number, sha: thread.head.sha, at };
      return isFlaky && buildId
        ? [put(flakes(repo.id, name), buildId, flake, FLAKE_RETENTION)]
        : [];
    });
    return { changes };
  },
  async perform({ runtime, state }, effect) {
    if (effect.kind === "cancel") {
      await cancelBuildset(runtime, effect.buildsetId, effect.reason, effect.jobs);
    } else if (liveBuildsets(state).includes(effect.request.id)) {
      await startBuildset(runtime, effect.request);
    }
    return { kind: "done" };
  },
  start: startJobs,
  mount: mountJobs,
};
