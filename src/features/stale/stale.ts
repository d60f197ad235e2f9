import type { OpenThread } from "../../model/activity.ts";
import type { Feature, Parts } from "../../model/feature.ts";
import { hasLabel, type Thread } from "../../model/thread.ts";
import { DAY, HOUR } from "../../model/time.ts";
import { code, plural } from "../../text/markdown.ts";
import { matchesWildcard } from "../../text/wildcard.ts";
import type { Clock } from "./clock.ts";
import { type Rules, type StaleSettings, settings } from "./settings.ts";

export type Stale = Parts<{ thread: Thread; settings: StaleSettings }>;

/** `label` finishes a warning whose comment was posted and whose label was not added. */
export type Chore = "warn" | "label" | "unmark" | "close";

const FROZEN = "lifecycle/frozen";
/** Someone who acted just before a warning did so after the read that it was decided on. */
const RACE = HOUR;

function isExempt(thread: OpenThread, rules: Rules): boolean {
  const matches = (patterns: readonly string[], values: readonly string[]): boolean =>
    patterns.some((pattern) =>
      values.some((value) => matchesWildcard(pattern.toLowerCase(), value.toLowerCase())),
    );
  const assignees = rules.exemptAssignees.map((name) => name.replace(/^@/, ""));
  return (
    thread.isLocked ||
    (thread.isDraft && rules.exemptDrafts === true) ||
    !rules.onlyLabels.every((label) => hasLabel(thread, label)) ||
    matches([FROZEN, ...rules.exemptLabels], thread.labels) ||
    matches(assignees, thread.assignees) ||
    matches(rules.exemptMilestones, thread.milestone === undefined ? [] : [thread.milestone])
  );
}

/** The label decides nothing: only a warning comment that stood for its full period closes a thread. */
export function dueChore(
  thread: OpenThread,
  clock: Clock,
  rules: Rules,
  now: number,
): Chore | undefined {
  const { daysUntilStale, daysUntilClose } = rules;
  const { activeAt, warning } = clock;
  if (daysUntilStale === "never") return undefined;
  const isMarked = hasLabel(thread, rules.label);
  if (isExempt(thread, rules)) return isMarked ? "unmark" : undefined;
  if (warning && activeAt < warning.at - RACE) {
    if (!isMarked) return "label";
    if (daysUntilClose === "never") return undefined;
    if (warning.days === undefined) return "warn";
    return now >= warning.at + Math.max(warning.days, daysUntilClose) * DAY ? "close" : undefined;
  }
  if (now >= activeAt + daysUntilStale * DAY) return "warn";
  return isMarked && (warning || activeAt > clock.labeledAt) ? "unmark" : undefined;
}

export function idleDays({ activeAt }: Clock, now: number): number {
  return Math.max(Math.floor((now - activeAt) / DAY), 0);
}

function nounFor({ kind }: OpenThread): string {
  return kind === "issue" ? "issue" : "pull request";
}

export function warningText(thread: OpenThread, rules: Rules, days: number): string {
  const { daysUntilClose, label, staleMessage } = rules;
  const way = `a comment, or removing the label ${code(label)},`;
  const outlook =
    daysUntilClose === "never"
      ? `Any activity, such as ${way} makes it active again.`
      : `It will be closed in ${plural(daysUntilClose, "day")}. Any activity, such as ${way} keeps it open.`;
  const facts = `Nobody has been active on this ${nounFor(thread)} for ${plural(days, "day")}. ${outlook}`;
  return `${staleMessage.trim()}\n\n${facts}`.trim();
}

export function closingText(thread: OpenThread, { closeMessage }: Rules): string {
  return (
    closeMessage.trim() ||
    `Closing this ${nounFor(thread)}, as nobody has been active on it since the warning. It can be reopened.`
  );
}

export const stale: Feature<Stale> = {
  name: "stale",
  summary: "Warns about idle issues and pull requests, and later closes them.",
  runsOn: "issues and pull requests",
  settings,
};
