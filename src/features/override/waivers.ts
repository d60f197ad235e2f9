import { z } from "zod";
import type { Stamp } from "../../model/events.ts";
import type { FeatureKey, Parts, PullContext } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { section } from "../../model/settings.ts";
import { sameCheck } from "../checks/results.ts";

export const settings = section({
  users: z
    .array(z.string().transform((login): Login => login.toLowerCase().replace(/^@/, "")))
    .default([])
    .describe("Members and collaborators who may `/override`, besides admins."),
  teams: z
    .array(z.string().regex(/^[\w-]+$/, "expected the team's slug, without the organization"))
    .default([])
    .describe("Teams of this organization whose members may."),
  rootApprovers: z
    .boolean()
    .default(false)
    .describe("Whether the root OWNERS file's approvers may."),
});

export interface Override extends Stamp {
  check: string;
  reason: string;
  sha: string;
  /** As in `Revision`. */
  target: string;
}

/** It holds for one result, so the job's next run shows again. */
interface Skip {
  /** The id of a build, or of another's check. */
  resultId: string;
  by: Login;
  sha: string;
}

export type Overrides = Parts<{
  settings: z.infer<typeof settings>;
  state: { overrides: Override[]; skips: Skip[] };
  /** Those who are about to `/override` and belong to one of the teams. */
  data: Login[];
  report: { overrides: Override[] };
}>;

export const OVERRIDE: FeatureKey<Overrides> = { name: "override" };

export function overridesInForce(context: PullContext): Override[] {
  const { head, revision } = context.thread;
  return (context.of(OVERRIDE)?.state.overrides ?? []).filter(
    ({ sha, target }) => sha === head.sha && target === revision.target,
  );
}

export function overrideOf(context: PullContext, check: string): Override | undefined {
  return overridesInForce(context).find((override) => sameCheck(override.check, check));
}

export function skipOf(context: PullContext, resultId: string | undefined): Skip | undefined {
  return context.of(OVERRIDE)?.state.skips.find((skip) => skip.resultId === resultId);
}
