import { stampOf } from "../../model/events.ts";
import type { Context, Feature, Placed, Wanted } from "../../model/feature.ts";
import { sameLabel } from "../../model/thread.ts";
import { APPROVED, isGrantedLabel } from "../granted-labels.ts";
import { type EarlierGrant, settings, TAKEOVER, type Takeover } from "./carried.ts";

/**
 * No label says which head it is for. Tide's status does show that Prow saw this head and left the
 * label on. Only an approval may be older than a known push, as Prow checks it again at each.
 */
function isOnThisHead({ thread }: Context<Takeover>, grant: Omit<EarlierGrant, "sha">): boolean {
  const head = thread.heads.at(-1);
  const isPushedSince = Boolean(head?.before) && (head?.at ?? 0) >= grant.at;
  const isSeenByProw = thread.checks.some(({ id }) => id === "status:tide");
  return isSeenByProw && (!isPushedSince || sameLabel(grant.label, APPROVED.name));
}

function onEvent(context: Context<Takeover>, event: Placed): undefined {
  const { state, thread, isShadow } = context;
  if (event.kind !== "label" || !isGrantedLabel(event.name)) return;
  state.grants = state.grants.filter(({ label }) => !sameLabel(label, event.name));
  if (!event.present || !(event.isHistoric || isShadow)) return;
  const grant = { ...stampOf(event), label: event.name, isHistoric: event.isHistoric };
  state.grants.push({
    ...grant,
    sha: isOnThisHead(context, grant) ? thread.head.sha : event.revision?.sha,
  });
}

/** A grant follows the head only while the earlier bot is in charge. */
function rule(context: Context<Takeover>): Wanted<Takeover> {
  for (const grant of context.isShadow ? context.state.grants : []) {
    if (isOnThisHead(context, grant)) grant.sha = context.thread.head.sha;
  }
  return {};
}

export const takeover: Feature<Takeover> = {
  ...TAKEOVER,
  summary: "Carries over what an [earlier bot](moving.md) granted, for the heads that it is on.",
  runsOn: "pull requests",
  settings,
  initialState: () => ({ grants: [] }),
  onEvent,
  rule,
};
