import { z } from "zod";
import type { Check } from "../../model/checks.ts";
import type { FeatureKey, Parts } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import type { Pull } from "../../model/thread.ts";
import { matchesWildcard } from "../../text/wildcard.ts";

export const settings = section({
  required: z.array(z.string()).default([]).describe("Checks that block while they are missing."),
  optional: z
    .array(z.string())
    .default([])
    .describe("Checks and workflows that never block. `*` stands for any text."),
});

export type CheckSettings = z.infer<typeof settings>;

export type Checks = Parts<{
  settings: CheckSettings;
  /** The names of the checks on this head and, until GitHub has had time to repeat them, the last. */
  state: { sha: string; names: string[]; expected: string[] };
  /** Every check that counts and has passed. */
  report: { passed: Check[] };
}>;

export const CHECKS: FeatureKey<Checks> = { name: "checks" };

/** Nothing that the branch's rules or the config require is optional. */
export function isOptional(
  { thread }: { thread: Pull },
  { required, optional }: CheckSettings,
  name: string,
): boolean {
  const isRequired =
    required.includes(name) || thread.requiredChecks.some((check) => check.name === name);
  return !isRequired && optional.some((pattern) => matchesWildcard(pattern, name));
}
