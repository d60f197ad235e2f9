import { z } from "zod";
import { section } from "../../model/settings.ts";

const days = z.union([z.number().int().min(1), z.literal("never")], {
  error: "expected a number of days from 1, or never",
});
/** YAML reads a label or a milestone such as 2027 as a number. */
const names = z.array(z.union([z.string(), z.number().transform(String)])).default([]);
const message = z.string().max(10_000);

const common = {
  daysUntilStale: days.default(90).describe("Days without a person's activity until the warning."),
  daysUntilClose: days.default(30).describe("Days from the warning until it is closed."),
  label: z
    .string()
    .trim()
    .min(1)
    .max(50)
    .default("lifecycle/stale")
    .describe("The label that marks it."),
  staleMessage: message
    .default("")
    .describe("Markdown that opens the warning. A sentence with the true numbers of days follows."),
  closeMessage: message.default("").describe("Markdown that replaces the closing comment."),
  onlyLabels: names.describe("Only those with all of these labels go stale."),
  exemptLabels: names.describe(
    "Labels that exempt it, besides `lifecycle/frozen`. `*` stands for any text.",
  ),
  exemptAssignees: names.describe('Assignees who exempt it. `["*"]` is anyone.'),
  exemptMilestones: names.describe('Milestones that exempt it. `["*"]` is any.'),
};

export const settings = section(
  {
    bots: names.describe("User accounts that are bots, such as `ci-robot`. Apps need no entry."),
    issues: z.strictObject(common).prefault({}),
    pulls: z
      .strictObject({
        ...common,
        exemptDrafts: z.boolean().default(false).describe("Whether drafts are exempt."),
      })
      .prefault({}),
  },
  { enabled: false },
);

export type StaleSettings = z.infer<typeof settings>;
export type Rules = StaleSettings["issues"] & { exemptDrafts?: boolean };

export function rulesFor(given: StaleSettings, kind: "issue" | "pull"): Rules {
  return kind === "issue" ? given.issues : given.pulls;
}
