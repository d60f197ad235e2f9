import { approveRun } from "../../github/actions.ts";
import { isRefusal } from "../../github/errors.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { code } from "../../text/markdown.ts";
import { type Trust, trust } from "./trust.ts";

export const trustWithIo: FeatureWithIo<Trust> = {
  ...trust,
  async perform({ github, repo, thread, state, isRetry }, { runId, sha }) {
    if (sha !== thread.head.sha || !state.word?.covers) return { kind: "done" };
    try {
      await approveRun(github, repo, runId);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // A run that no longer waits gives a 404.
      if (error.status === 404 || isRetry) return { kind: "done" };
      const signal = `GitHub would not release a workflow run: ${code(error.message)}. Approve it on the Actions tab.`;
      return { kind: "done", signal };
    }
    return { kind: "done" };
  },
};
