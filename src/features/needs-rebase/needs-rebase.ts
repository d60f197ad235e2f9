import type { Context, Feature, Parts, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Label } from "../../model/writes.ts";

type NeedsRebase = Parts<{ state: { unknown?: { merge: string; since: number } } }>;

const NEEDS_REBASE: Label = {
  name: "needs-rebase",
  color: "e11d21",
  description: "It conflicts with its base branch.",
};

/** No event says when GitHub has worked out mergeability, so it is polled for this long. */
export const MERGEABILITY_WAIT = 2 * MINUTE;

function rule({ thread, state, now }: Context<NeedsRebase>): Wanted<NeedsRebase> {
  const { mergeability, head, base, revision } = thread;
  const isUpToDate = revision.diff.mergeBase === base.tip;
  if (mergeability !== "unknown" || isUpToDate) {
    delete state.unknown;
    return { labels: [{ ...NEEDS_REBASE, present: mergeability === "conflicting" }] };
  }
  const merge = `${base.tip} ${head.sha}`;
  if (state.unknown?.merge !== merge) state.unknown = { merge, since: now };
  const waited = now - state.unknown.since;
  return { wakeAt: waited < MERGEABILITY_WAIT ? now + Math.max(waited, 2 * SECOND) : undefined };
}

export const needsRebase: Feature<NeedsRebase> = {
  name: "needsRebase",
  summary: "Keeps the label `needs-rebase` on pull requests that conflict with their base.",
  runsOn: "open pull requests",
  settings: section({}),
  initialState: () => ({}),
  rule,
};
