import { type Command, DONE, refuse } from "../../model/feature.ts";
import { jobStatuses } from "../jobs/status.ts";
import { whyNotTester } from "../test-commands/choice.ts";
import { workflowResults } from "../test-report/rows.ts";
import { TRUSTED } from "../wording.ts";
import type { Overrides } from "./waivers.ts";

export const skipCommand: Command<Overrides> = {
  names: ["skip"],
  usage: ["/skip"],
  description:
    "Takes optional jobs that have not passed out of the failure report, and turns a declared one's check grey.",
  who: `${TRUSTED}, and the author`,
  run(context, { by }) {
    const jobs = jobStatuses(context);
    const ids = [
      ...jobs.filter((job) => !job.isRequired && job.state !== "passed").map((job) => job.buildId),
      ...workflowResults(context)
        .filter((row) => !row.isRequired && row.state === "failed")
        .map((row) => row.id),
    ].filter((id) => id !== undefined);
    if (ids.length === 0 && jobs.some(({ isExternal }) => isExternal)) return { kind: "ignored" };
    const refusal = whyNotTester(context, by);
    if (refusal) return refuse(refusal);
    if (ids.length === 0) {
      return refuse("No optional job is failing or running. A required one takes `/override`.");
    }
    const { state, thread } = context;
    state.skips = [
      ...state.skips.filter(({ resultId }) => !ids.includes(resultId)),
      ...ids.map((resultId) => ({ resultId, by, sha: thread.head.sha })),
    ];
    return DONE;
  },
};
