import { z } from "zod";
import type { FeatureKey, Parts } from "../../model/feature.ts";
import type { TeamMembership } from "../../model/people.ts";
import { labelName, section, teamSlug, userLogin } from "../../model/settings.ts";
import type { Thread } from "../../model/thread.ts";

const prefix = z
  .string()
  .toLowerCase()
  .regex(/^(?!remove-|label$)[a-z][\w-]*$/, "A prefix is one word with no slash, such as kind");

const restriction = z.strictObject({
  label: labelName.describe("The label's full name."),
  users: z.array(userLogin).default([]).describe("People who may add and remove it."),
  teams: z.array(teamSlug).default([]).describe("Teams whose members may add and remove it."),
});

export const settings = section({
  prefixes: z
    .array(prefix)
    .default(["area", "committee", "kind", "language", "priority", "sig", "triage", "wg"])
    .describe("Each is a command: `/kind bug` adds the label `kind/bug`."),
  additional: z
    .array(labelName)
    .default([])
    .describe("Other labels that anyone may set with `/label`."),
  membersOnly: z
    .array(labelName)
    .default(["triage/accepted"])
    .describe("Labels that only organization members and collaborators may set."),
  restricted: z
    .array(restriction)
    .default([])
    .describe("Labels that only some people may set, even ones that merging requires or forbids."),
  openMergeLabels: z
    .array(labelName)
    .default([])
    .describe("Labels that anyone may set although they decide whether, when or how a PR merges."),
});

export type LabelsSettings = z.infer<typeof settings>;

/** What every feature with label commands loads: the teams that matter to those about to run. */
export type Labelling = Parts<{ thread: Thread; data: TeamMembership[] }>;

export type AnyLabelling = Omit<Labelling, "state"> & { state: unknown };

export type Labels = Omit<Labelling, "settings"> & { settings: LabelsSettings };

export const labelsKey: FeatureKey<Labels> = { name: "labels" };
