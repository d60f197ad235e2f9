import type { Context, Shape } from "../../model/feature.ts";
import { hasLabel } from "../../model/thread.ts";
import { matchesWildcard } from "../../text/wildcard.ts";
import { DEFAULT_BLOCKER_LABEL, freeze } from "../freeze/freeze.ts";
import { isGrantedLabel } from "../granted-labels.ts";
import { methodLabel } from "../merge/candidate.ts";
import { METHODS } from "../merge/settings.ts";
import { MERGE } from "../merge/types.ts";
import { mergeRules } from "../merge-rules/merge-rules.ts";
import { needsLabels } from "../needs-labels/needs-labels.ts";
import { RELEASE_NOTE_LABELS, releaseNotes } from "../release-notes/release-notes.ts";
import { semver } from "../semver/semver.ts";
import { size } from "../size/size.ts";
import { WAIVERS } from "../waivers/types.ts";

type Settings = Pick<Context<Shape>, "settingsOf">;

const ALWAYS_MANAGED =
  /^(do-not-merge(\/|$)|needs-ok-to-test$|needs-rebase$|jira\/valid-reference$|dco-signoff:)/i;

/** Judged by the config alone, or a label could be slipped onto a PR while it is closed. */
export function isManagedLabel(context: Settings, name: string): boolean {
  const labels = [
    ...Object.values(context.settingsOf(semver)?.labels ?? {}),
    ...(context.settingsOf(needsLabels)?.rules ?? []).map(({ label }) => label),
    ...(context.settingsOf(releaseNotes) ? RELEASE_NOTE_LABELS.map((label) => label.name) : []),
  ];
  const isSize = Boolean(context.settingsOf(size)) && /^size\//i.test(name);
  return isGrantedLabel(name) || ALWAYS_MANAGED.test(name) || isSize || hasLabel({ labels }, name);
}

function freezeLabel(context: Settings): string {
  return context.settingsOf(freeze)?.label ?? DEFAULT_BLOCKER_LABEL;
}

/** Its state and its title say which branches are frozen. */
export function isBlockerIssue(context: Context<Shape>): boolean {
  return context.thread.kind === "issue" && hasLabel(context.thread, freezeLabel(context));
}

/** Required or forbidden on any branch, as a PR can change its base, or a waiver's or a freeze's. */
export function isMergeLabel(context: Settings, name: string): boolean {
  const rules = context.settingsOf(mergeRules) ?? [];
  const labels = [
    ...rules.flatMap(({ requiredLabels }) => requiredLabels.flat()),
    ...(context.settingsOf(WAIVERS) ?? []).flatMap(({ label }) => label ?? []),
    freezeLabel(context),
  ];
  const forbidden = rules.flatMap(({ forbiddenLabels }) => forbiddenLabels);
  return (
    hasLabel({ labels }, name) ||
    forbidden.some((pattern) => matchesWildcard(pattern.toLowerCase(), name.toLowerCase()))
  );
}

export const METHOD_LABELS = METHODS.map(methodLabel);

/** It opens no gate, but says how a PR is merged or lets it overtake others. */
export function steersMerging(context: Settings, name: string): boolean {
  const urgent = context.settingsOf(MERGE)?.priority.flat() ?? [];
  return hasLabel({ labels: [...METHOD_LABELS, ...urgent] }, name);
}
