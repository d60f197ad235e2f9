import { z } from "zod";
import type { Stamp } from "../../model/events.ts";
import type { Parts } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { BUMPS, type Bump, RULE_IDS } from "../../semver/policy.ts";
import type { Report } from "../../semver/report.ts";

const bump = z.enum(BUMPS);
const labelName = (name: string): z.ZodDefault<z.ZodString> =>
  z.string().min(1).max(50).default(`semver:${name}`).describe(`The label for a ${name} change.`);

export const settings = section({
  label: z
    .enum(["touched", "always"])
    .default("touched")
    .describe("Label the PRs that touch an API, or every PR."),
  labels: z
    .strictObject({
      major: labelName("major"),
      minor: labelName("minor"),
      patch: labelName("patch"),
    })
    .prefault({}),
  paths: z
    .array(z.string().max(1000))
    .max(100)
    .default([])
    .describe("Globs or folders that hold the API. Empty means everywhere."),
  go: z.boolean().default(false).describe("Compare the exported Go API as well as CRDs."),
  ignoreGenerated: z.boolean().default(false).describe("Leave out findings in generated Go files."),
  rules: z
    .partialRecord(z.enum(RULE_IDS), bump)
    .default({})
    .describe("Another bump for a rule, by its id."),
  alpha: bump
    .default("major")
    .describe("The highest bump that a change to an alpha version earns."),
  maxBump: z
    .record(z.string(), bump)
    .default({})
    .describe("The highest bump that may merge, by base branch. `*` stands for any text."),
});

export type SemverSettings = z.infer<typeof settings>;

/** A report, cut to what can be shown. */
export interface Assessment extends Omit<Report, "wantsContext"> {
  changeCount: number;
  markdown: string;
  /** Changes exactly when the API diff does. */
  digest: string;
}

export type Override = Stamp & { bump: Bump; reason: string; digest: string };

export type Semver = Parts<{
  settings: SemverSettings;
  state: { override?: Override; lastWord?: Stamp; label?: string };
  data: Assessment;
  /** Undefined for a pull request that touches no API. */
  report: { bump: Bump | null; override: Override | undefined; markdown: string } | undefined;
}>;
