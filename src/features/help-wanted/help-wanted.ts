import { z } from "zod";
import {
  type Context,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  refuse,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { hasLabel } from "../../model/thread.ts";
import type { Label } from "../../model/writes.ts";
import { whyNotLabel } from "../labels/guard.ts";
import type { Labelling } from "../labels/settings.ts";

const settings = section({
  guidelines: z
    .string()
    .max(10_000)
    .default("")
    .describe("Markdown to reply with when an issue gets one of the labels by command."),
});

export type HelpWanted = Omit<Labelling, "settings"> & { settings: z.infer<typeof settings> };

const HELP: Label = {
  name: "help wanted",
  color: "006b75",
  description: "Anyone is welcome to take this on.",
};
const FIRST_ISSUE: Label = {
  name: "good first issue",
  color: "7057ff",
  description: "Suits a new contributor.",
};

export const HELP_LABELS = [HELP, FIRST_ISSUE];
export const HELP_COMMANDS = ["help", "remove-help", "good-first-issue", "remove-good-first-issue"];

function run(context: Context<HelpWanted>, command: Invocation): Outcome<HelpWanted> {
  const { thread } = context;
  // On a pull request, `/help` asks some bot for its manual.
  if (thread.kind !== "issue")
    return command.name === "help" ? { kind: "ignored" } : refuse("It works only on issues.");
  const present = !isCancel(command);
  const own = command.name.endsWith("help") ? HELP : FIRST_ISSUE;
  // A good first issue always wants help.
  const affected = present === (own === FIRST_ISSUE) ? HELP_LABELS : [own];
  const labels = affected
    .filter(({ name }) => hasLabel(thread, name) !== present)
    .map((label) => ({ ...label, present }));
  const reason = labels.map((wish) => whyNotLabel(context, command.by, wish)).find(Boolean);
  if (reason) return refuse(reason);
  const reply = present && labels.length > 0 ? context.settings.guidelines : "";
  return { kind: "done", labels, reply: reply || undefined };
}

export const helpWanted: Feature<HelpWanted> = {
  name: "helpWanted",
  summary: "Marks issues for contributors to pick up.",
  runsOn: "issues and pull requests",
  settings,
  commands: [
    {
      names: HELP_COMMANDS,
      usage: HELP_COMMANDS.map((name) => `/${name}`),
      description:
        "On an issue, sets `help wanted` or `good first issue`. The second brings the first, and goes with it.",
      who: "Anyone, unless the config restricts these labels",
      run,
    },
  ],
};
