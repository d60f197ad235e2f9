import type { Feature } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { code } from "../../text/markdown.ts";
import { advance } from "./queue.ts";
import type { Reruns } from "./types.ts";

export const reruns: Feature<Reruns> = {
  name: "reruns",
  summary: "Lets the test commands run the repository's GitHub Actions workflows and jobs again.",
  runsOn: "open pull requests",
  settings: section({}),
  initialState: () => ({ waiting: [], sent: [] }),
  onSignal({ state }, { runId, refusal }) {
    state.sent = state.sent.filter((rerun) => rerun.runId !== runId);
    return {
      reply: `GitHub would not run a workflow again: ${code(refusal)}. A push starts a new run.`,
    };
  },
  rule: advance,
};
