import { readRunProgress, rerun } from "../../github/actions.ts";
import { isRefusal, undefinedIfMissing } from "../../github/errors.ts";
import { SECOND } from "../../model/time.ts";
import type { EffectResult, FeatureWithIo } from "../../reconcile/feature-io.ts";
import { reruns } from "./reruns.ts";
import type { Reruns } from "./types.ts";

export const rerunsWithIo: FeatureWithIo<Reruns> = {
  ...reruns,
  async perform({ github, repo, thread, isRetry }, { target, attempt, sha }) {
    if (sha !== thread.head.sha || thread.state !== "open") return { kind: "done" };
    const settledByRun = async (): Promise<EffectResult<Reruns> | undefined> => {
      const run = await readRunProgress(github, repo, target.runId).catch(undefinedIfMissing);
      if (run && run.attempt > attempt) return { kind: "done" };
      return run && !run.isFinished ? { kind: "later", afterMs: 5 * SECOND } : undefined;
    };
    const earlier = isRetry && (await settledByRun());
    if (earlier) return earlier;
    try {
      await rerun(github, repo, target);
      return { kind: "done" };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const signal = { runId: target.runId, refusal: error.message };
      return (await settledByRun()) ?? { kind: "done", signal };
    }
  },
};
