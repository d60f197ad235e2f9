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
import { whyNotLabel } from "./guard.ts";
import { type Labels, type LabelsSettings, labelsKey, settings } from "./settings.ts";

const MAX_NAMES = 20;

function listed({
  additional,
  restricted,
  membersOnly,
  openMergeLabels,
}: LabelsSettings): string[] {
  return [
    ...additional,
    ...restricted.map(({ label }) => label),
    ...membersOnly,
    ...openMergeLabels,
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

/** Labels with a prefix must exist, so that a slip creates none. Those in the config are created. */
function available({ settings: config, repoLabels }: Context<Labels>): string[] {
  const hasPrefix = (name: string): boolean =>
    config.prefixes.some((prefix) => name.toLowerCase().startsWith(`${prefix}/`));
  const labels = listed(config);
  const existing = repoLabels.filter((name) => hasPrefix(name) || hasLabel({ labels }, name));
  return [
    ...existing,
    ...labels.filter((name) => !hasPrefix(name) && !hasLabel({ labels: existing }, name)),
  ];
}

function choices(context: Context<Labels>, command: CommandLine): string {
  const prefix = prefixOf(command);
  const names = prefix
    ? available(context).filter((name) => name.toLowerCase().startsWith(prefix))
    : available(context).filter((name) => hasLabel({ labels: listed(context.settings) }, name));
  if (names.length > 0)
    return `Choose from ${series([...new Set(names)].sort().map(code), "or", 30)}.`;
  return prefix
    ? `This repository has no ${code(`${prefix}*`)} labels.`
    : "`labels.additional` in the config lists none.";
}

function run(context: Context<Labels>, command: Invocation): Outcome<Labels> {
  const present = !command.name.startsWith("remove-");
  const known = available(context);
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
    else if (spelled(name)) labels.push(wish);
    else unknown.push(code(name));
  }
  if (unknown.length > 0)
    problems.push(
      `I cannot ${present ? "add" : "remove"} ${series(unknown, "or")}. ${choices(context, command)}`,
    );
  const reply = [...new Set(problems)].join(" ");
  return labels.length > 0 ? { kind: "done", labels, reply: reply || undefined } : refuse(reply);
}

export function labelCommands({ prefixes }: LabelsSettings): Command<Labels>[] {
  const who = "Anyone, except for the labels in `labels.membersOnly` and `labels.restricted`";
  return [
    {
      names: prefixes.flatMap((prefix) => [prefix, `remove-${prefix}`]),
      usage: [...prefixes.map((prefix) => `/${prefix} NAME ...`), "/remove-PREFIX NAME ..."],
      description:
        "Adds or removes labels such as `kind/NAME` that the repository has. `labels.prefixes` sets these commands.",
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
