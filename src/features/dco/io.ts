import { readCommitMessages } from "../../github/commit-messages.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { upcoming } from "../upcoming.ts";
import { type Dco, dco, faultOf } from "./dco.ts";

export const dcoWithIo: FeatureWithIo<Dco> = {
  ...dco,
  async load({ github, repo, thread, state: { known }, events }) {
    const of = `${thread.revision.diff.mergeBase}..${thread.head.sha}`;
    if (known?.of === of && upcoming(events, ["check-dco"]).length === 0) return known;
    const commits = await readCommitMessages(github, repo, thread);
    return { of, faults: commits?.flatMap((commit) => faultOf(commit) ?? []) ?? null };
  },
};
