import { z } from "zod";
import {
  type Blocker,
  type Context,
  DONE,
  type Feature,
  type Parts,
  type Wanted,
} from "../../model/feature.ts";
import { labelName, section } from "../../model/settings.ts";
import { hasLabel, sameLabel, type Thread } from "../../model/thread.ts";
import { code } from "../../text/markdown.ts";
import { compilePattern } from "../../text/regex.ts";
import { matchesWildcard } from "../../text/wildcard.ts";
import { isGrantedLabel } from "../granted-labels.ts";

const pattern = z
  .string()
  .min(1)
  .superRefine((source, context) => {
    const compiled = compilePattern(source);
    if ("problem" in compiled) context.addIssue(`The pattern ${compiled.problem}`);
  });

const need = z.strictObject({
  label: labelName
    .refine((name) => !isGrantedLabel(name), "That label is given only by its command")
    .describe("The label to keep on, such as `needs-kind`. One under `do-not-merge/` blocks."),
  until: pattern.describe("A Go regular expression for the labels that end the need: `^kind/`."),
  issues: z.boolean().default(true).describe("Whether it applies to issues."),
  pulls: z.boolean().default(true).describe("Whether it applies to pull requests."),
  branch: z
    .string()
    .default("*")
    .describe("The base branches that it applies to. `*` stands for any text."),
  comment: z.string().max(5000).default("").describe("Markdown to show while the label is on."),
});

const settings = section({ rules: z.array(need).max(20).default([]) });

type Need = z.infer<typeof need>;
type NeedsLabels = Parts<{ thread: Thread; settings: z.infer<typeof settings> }>;

function applies({ issues, pulls, branch }: Need, thread: Thread): boolean {
  return thread.kind === "issue" ? issues : pulls && matchesWildcard(branch, thread.base.ref);
}

function isMet({ until }: Need, labels: readonly string[]): boolean {
  const compiled = compilePattern(until);
  return "pattern" in compiled && labels.some((label) => compiled.pattern.test(label));
}

function toBlocker({ label, until }: Need): Blocker {
  return {
    kind: "needs-label",
    reason: `It needs a label that matches ${code(until)}.`,
    nextStep: "Add one with its command, such as `/kind bug` for `kind/bug`.",
    label,
  };
}

function rule({ thread, settings: { rules } }: Context<NeedsLabels>): Wanted<NeedsLabels> {
  if (thread.state !== "open" || rules.length === 0) return {};
  const own = rules.map(({ label }) => label);
  const others = thread.labels.filter((name) => !hasLabel({ labels: own }, name));
  const unmet = rules.filter((entry) => applies(entry, thread) && !isMet(entry, others));
  // A rule for another branch still removes its label, as the PR may have come from there.
  const labels = rules
    .filter(({ issues, pulls }) => (thread.kind === "issue" ? issues : pulls))
    .map(({ label: name }) => ({
      name,
      color: "ededed",
      description: "A required label is missing.",
      present: unmet.some(({ label }) => sameLabel(label, name)),
    }));
  const body = unmet.flatMap(({ comment }) => comment.trim() || []).join("\n\n") || undefined;
  if (thread.kind === "issue") return { labels, comments: [{ name: "needs-labels", body }] };
  const blockers = unmet.filter(({ label }) => /^do-not-merge\//i.test(label)).map(toBlocker);
  return { labels, blockers, status: body };
}

export const needsLabels: Feature<NeedsLabels> = {
  name: "needsLabels",
  summary: "Keeps a label such as `needs-kind` on until a matching label is added.",
  runsOn: "issues and pull requests",
  settings,
  commands: [
    {
      names: ["check-required-labels"],
      usage: ["/check-required-labels"],
      description: "Checks the labels again, as every event does.",
      who: "Anyone",
      run: () => DONE,
    },
  ],
  rule,
};
