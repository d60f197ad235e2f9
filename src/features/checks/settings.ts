import { z } from "zod";
import type { Check } from "../../model/checks.ts";
import type { FeatureKey, Parts } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import type { Pull } from "../../model/thread.ts";
import { matchesWildcard } from "../../text/wildcard.ts";
import { sameCheck } from "./results.ts";

export const settings = section({
  required: z.array(z.string()).default([]).describe("Checks that block while they are missing."),
  optional: z
    .array(z.string())
    .default([])
    .describe(
      "Checks and workflows that never block. `*` stands for any text. A running workflow that is not listed still blocks, as more of its jobs may follow.",
    ),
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

export function isRequired(
  { thread }: { thread: Pull },
  { required }: CheckSettings,
  name: string,
): boolean {
  return [...required, ...thread.requiredChecks.map((check) => check.name)].some((other) =>
    sameCheck(other, name),
  );
}

/** Nothing that the branch's rules or the config require is optional. */
export function isOptional(context: { thread: Pull }, own: CheckSettings, name: string): boolean {
  return (
    !isRequired(context, own, name) &&
    own.optional.some((pattern) => matchesWildcard(pattern, name))
  );
}
