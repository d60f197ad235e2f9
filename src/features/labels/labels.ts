import type { CommandLine } from "../../commands/parse.ts";
import {
  type Command,
  type Context,
  type Feature,
  type Invocation,
  type LabelWish,
  type Outcome,
  refuse,
} from "../../model/feature.ts";
import { hasLabel, sameLabel } from "../../model/thread.ts";
import { code, series } from "../../text/markdown.ts";
import { MERGE } from "../merge/types.ts";
import { TRUSTED } from "../wording.ts";
import { METHOD_LABELS } from "./gate-labels.ts";
import { whyNotLabel } from "./guard.ts";
import { type Labels, type LabelsSettings, labelsKey, settings } from "./settings.ts";
import { USUAL_LABELS } from "./usual.ts";

const MAX_NAMES = 20;

/** What `/label` takes. */
function listed(context: Context<Labels>): string[] {
  const { additional, restricted, membersOnly, openMergeLabels } = context.settings;
  const isMerging = (context.settingsOf(MERGE)?.mode ?? "off") !== "off";
  return [
    ...additional,
    ...restricted.map(({ label }) => label),
    ...membersOnly,
    ...openMergeLabels,
    ...(isMerging && context.thread.kind === "pull" ? METHOD_LABELS : []),
  ];
}

function prefixOf({ name }: CommandLine): string {
  const base = name.replace(/^remove-/, "");
  return base === "label" ? "" : `${base}/`;
}

/** The two readings of a command: one label with spaces in its name, or one label for each word. */
export function readings(command: CommandLine): { whole: string; each: string[] } {
  const prefix = prefixOf(command);
  const full = (word: string): string =>
    word.toLowerCase().startsWith(prefix) ? word : prefix + word;
  return {
    whole: full(command.rest.replace(/\.$/, "")),
    each: [...new Set(command.words.map(full))],
  };
}

function hasPrefix({ prefixes }: LabelsSettings, name: string): boolean {
  return prefixes.some((prefix) => name.toLowerCase().startsWith(`${prefix}/`));
}

/** What a command may name, in the repository's spelling first. The rest is created when used. */
function available(context: Context<Labels>): string[] {
  const labels = listed(context);
  // An earlier command of this run may have added one that is still to be created.
  const existing = [...context.repoLabels, ...context.thread.labels].filter(
    (name) => hasPrefix(context.settings, name) || hasLabel({ labels }, name),
  );
  return [...existing, ...labels.filter((name) => !hasLabel({ labels: existing }, name))];
}

function usual({ settings: config }: Context<Labels>): string[] {
  return USUAL_LABELS.filter((name) => hasPrefix(config, name));
}

function choices(context: Context<Labels>, command: Invocation): string {
  const prefix = prefixOf(command);
  const fits = (name: string): boolean =>
    prefix ? name.toLowerCase().startsWith(prefix) : hasLabel({ labels: listed(context) }, name);
  const own = available(context).filter(fits);
  const isOffered = own.length === 0 && context.people.isTrusted(command.by);
  const names = isOffered ? usual(context).filter(fits) : own;
  if (names.length > 0)
    return `Choose from ${series([...new Set(names)].sort().map(code), "or", 30)}.`;
  return prefix
    ? `This repository has no ${code(`${prefix}*`)} labels. Someone with write access can create them.`
    : "`labels.additional` in the config lists none.";
}

function run(context: Context<Labels>, command: Invocation): Outcome<Labels> {
  const present = !command.name.startsWith("remove-");
  const ready = available(context);
  const known = [...ready, ...usual(context)];
  const spelled = (name: string): string | undefined =>
    known.find((label) => sameLabel(label, name));
  const { whole, each } = readings(command);
  const names = spelled(whole) ? [whole] : each;
  if (names.length === 0) return refuse(`Name a label. ${choices(context, command)}`);
  if (names.length > MAX_NAMES) return refuse(`It takes ${MAX_NAMES} labels at most.`);
  const labels: LabelWish[] = [];
  const problems: string[] = [];
  const unknown: string[] = [];
  for (const name of names) {
    const wish = { name: spelled(name) ?? name, color: "ededed", description: "", present };
    const reason = whyNotLabel(context, command.by, wish);
    if (reason) problems.push(reason);
    else if (!spelled(name)) unknown.push(code(name));
    else if (!present || ready.includes(wish.name) || context.people.isTrusted(command.by))
      labels.push(wish);
    else
      problems.push(
        `This repository has no ${code(wish.name)} yet. ${TRUSTED} can create it with this command.`,
      );
  }
  if (unknown.length > 0)
    problems.push(
      `I cannot ${present ? "add" : "remove"} ${series(unknown, "or")}. ${choices(context, command)}`,
    );
  const reply = [...new Set(problems)].join(" ");
  return labels.length > 0 ? { kind: "done", labels, reply: reply || undefined } : refuse(reply);
}

export function labelCommands({ prefixes }: LabelsSettings): Command<Labels>[] {
  const who =
    "Anyone, except for labels that steer merging, or are in `labels.membersOnly` or `labels.restricted`";
  return [
    {
      names: prefixes.flatMap((prefix) => [prefix, `remove-${prefix}`]),
      usage: [...prefixes.map((prefix) => `/${prefix} NAME ...`), "/remove-PREFIX NAME ..."],
      description:
        "Adds or removes labels such as `kind/NAME` that the repository has. A member also gets Prow's usual ones, which are created. `labels.prefixes` sets these commands.",
      who,
      run,
    },
    {
      names: ["label", "remove-label"],
      usage: ["/label NAME ...", "/remove-label NAME ..."],
      description:
        "Adds or removes labels that the config lists. No label command changes one that the gate relies on.",
      who,
      run,
    },
  ];
}

export const labels: Feature<Labels> = {
  ...labelsKey,
  summary: "Lets people without access to the repository set its labels.",
  runsOn: "issues and pull requests",
  settings,
  commands: labelCommands,
};
