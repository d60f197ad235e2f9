import type { Context, LabelWish } from "../../model/feature.ts";
import { isInAnyTeam, type Login } from "../../model/people.ts";
import { hasLabel, sameLabel } from "../../model/thread.ts";
import { code, series } from "../../text/markdown.ts";
import { TRUSTED } from "../wording.ts";
import { isManagedLabel, isMergeLabel, steersMerging } from "./gate-labels.ts";
import { type AnyLabelling, labelsKey } from "./settings.ts";

/** GitHub allows 100, and the gate's own must still fit. */
const MAX_LABELS = 80;

/** Why this person's command may not make this change. Every label command asks here. */
export function whyNotLabel(
  context: Context<AnyLabelling>,
  by: Login,
  { name, present }: LabelWish,
): string | undefined {
  const label = code(name);
  if (isManagedLabel(context, name))
    return `No label command can change ${label}, as Bowsprit sets it or the gate relies on it.`;
  if (present && context.thread.labels.length >= MAX_LABELS)
    return `Commands stop adding labels at ${MAX_LABELS}.`;
  const {
    restricted = [],
    membersOnly = [],
    openMergeLabels = [],
  } = context.settingsOf(labelsKey) ?? {};
  const restrictions = restricted.filter((entry) => sameLabel(entry.label, name));
  if (restrictions.length > 0) {
    const users = restrictions.flatMap((entry) => entry.users);
    const teams = restrictions.flatMap((entry) => entry.teams);
    if (users.includes(by) || isInAnyTeam(context.data, by, teams)) return undefined;
    const allowed = [...users.map(code), ...teams.map((team) => `the team ${code(team)}`)];
    return allowed.length > 0
      ? `Only ${series(allowed)} can change ${label}.`
      : `The config lets nobody change ${label}.`;
  }
  const isOpen = hasLabel({ labels: openMergeLabels }, name);
  if (isMergeLabel(context, name) && !isOpen) {
    return `Merging depends on ${label}, so it takes a change by hand, or an entry in \`labels.restricted\`.`;
  }
  const needsTrust =
    hasLabel({ labels: membersOnly }, name) || (steersMerging(context, name) && !isOpen);
  if (needsTrust && !context.people.isTrusted(by))
    return `Only ${TRUSTED.toLowerCase()} can change ${label}.`;
  return undefined;
}
