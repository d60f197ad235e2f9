import { z } from "zod";
import type { Blocker, Feature, Parts } from "../../model/feature.ts";
import { hasLabel, type Pull, sameLabel } from "../../model/thread.ts";
import { code, series } from "../../text/markdown.ts";
import { matchesWildcard } from "../../text/wildcard.ts";

const names = z.array(z.string().min(1));

const branchRule = z.strictObject({
  branches: names.default(["*"]).describe("Where it applies. `*` stands for any text."),
  skipBranches: names.default([]).describe("Where it does not."),
  requiredLabels: z
    .array(z.union([z.string().min(1), names.min(1)]))
    .default([])
    .describe("Each is needed. Of an inner list, any one will do."),
  forbiddenLabels: names.default([]).describe("Each blocks. `*` stands for any text."),
  milestone: z.string().optional().describe("The milestone that a PR must be in."),
  closed: z.boolean().default(false).describe("Nothing merges into these branches."),
});

type BranchRule = z.infer<typeof branchRule>;

function appliesTo({ branches, skipBranches }: BranchRule, branch: string): boolean {
  const matches = (pattern: string): boolean => matchesWildcard(pattern, branch);
  return branches.some(matches) && !skipBranches.some(matches);
}

function unmet(pull: Pull, rule: BranchRule, explained: readonly Blocker[]): Blocker[] {
  const { requiredLabels, forbiddenLabels, milestone, closed } = rule;
  const into = `A PR into ${code(pull.base.ref)}`;
  const missing = requiredLabels
    .map((choice) => [choice].flat())
    .filter((choice) => !choice.some((name) => hasLabel(pull, name)));
  const forbidden = pull.labels
    .filter((name) => !explained.some(({ label }) => label && sameLabel(label, name)))
    .filter((name) =>
      forbiddenLabels.some((one) => matchesWildcard(one.toLowerCase(), name.toLowerCase())),
    );
  const found: Blocker[] = [
    ...missing.map((choice) => ({
      kind: "required-label",
      reason: `${into} needs the label ${series(choice.map(code), "or")}.`,
      nextStep: "Anyone with triage access can add it.",
    })),
    ...forbidden.sort().map((label) => ({
      kind: "label",
      reason: `${into} must not have the label ${code(label)}.`,
      nextStep: "Anyone with triage access can remove it.",
      label,
    })),
  ];
  if (milestone !== undefined && pull.milestone !== milestone) {
    const reason = `${into} must be in the milestone ${code(milestone)}.`;
    found.push({ kind: "milestone", reason, nextStep: "Anyone with triage access can set it." });
  }
  if (closed) {
    const reason = `${code(pull.base.ref)} is closed to merges.`;
    found.push({ kind: "closed-branch", reason, nextStep: "The author can choose another base." });
  }
  return found;
}

export const mergeRules: Feature<Parts<{ settings: BranchRule[] }>> = {
  name: "mergeRules",
  summary: "Adds required and forbidden labels, or a milestone, to the gate of some branches.",
  runsOn: "open pull requests",
  settings: z.array(branchRule),
  rule({ thread, settings, blockers }) {
    const found = settings
      .filter((rule) => appliesTo(rule, thread.base.ref))
      .flatMap((rule) => unmet(thread, rule, blockers));
    return { blockers: [...new Map(found.map((blocker) => [blocker.reason, blocker])).values()] };
  },
};
