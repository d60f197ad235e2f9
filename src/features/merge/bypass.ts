import type { Blocker, Context, Wanted } from "../../model/feature.ts";
import { code } from "../../text/markdown.ts";
import { bullets } from "../wording.ts";
import type { Bypass, Merge } from "./types.ts";

const UNDECIDED: Blocker = {
  kind: "undecided",
  reason: "The gate had not yet looked at this commit on this branch.",
  nextStep: "",
};

const UNQUEUED: Blocker = {
  kind: "queue",
  reason: "It had not been through the merge queue.",
  nextStep: "",
};

function findBypass({
  thread,
  state,
  data,
  self,
  settings,
  now,
}: Context<Merge>): Bypass | undefined {
  const { lastOpen } = data;
  const by = thread.merged?.by;
  if (!lastOpen || !by || by === self || state.attempt?.isLanded) return undefined;
  const blockers = [
    ...(lastOpen.head === thread.head.sha && lastOpen.base === thread.base.ref ? [] : [UNDECIDED]),
    ...lastOpen.blockers.filter(({ kind }) => kind !== "lag"),
    ...(settings.mode === "gate" ? [UNQUEUED] : []),
  ];
  if (blockers.length === 0) return undefined;
  const detail = `Merged by ${code(by)}, bypassing the gate. These blockers were open:\n\n${bullets(blockers.map(({ reason }) => reason))}`;
  const stamp = { id: "merge", by, at: Math.min(thread.updatedAt, now), url: thread.url };
  return {
    blockers,
    audit: { ...stamp, command: "merge (bypass)", outcome: "done", detail, sha: thread.head.sha },
  };
}

/** Where people do the merging, only the audit trail gets it. A comment each time would nag. */
export function recordBypass(context: Context<Merge>): Wanted<Merge> {
  const { state, data } = context;
  state.bypass ??= findBypass(context);
  const { bypass } = state;
  const isAnnounced = bypass && data.isMerging;
  return {
    comments: isAnnounced ? [{ name: "bypass", body: bypass.audit.detail }] : [],
    report: { bypass },
  };
}
