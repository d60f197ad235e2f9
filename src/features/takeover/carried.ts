import { z } from "zod";
import type { Check } from "../../model/checks.ts";
import type { Stamp } from "../../model/events.ts";
import type { FeatureKey, Parts, PullContext } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { section } from "../../model/settings.ts";
import { hasLabel, sameLabel } from "../../model/thread.ts";
import type { Label } from "../../model/writes.ts";
import { predatesBase, sameCheck } from "../checks/results.ts";

export const settings = section({
  from: z
    .array(z.string().transform((name): Login => name.toLowerCase().replace(/^@/, "")))
    .default([])
    .describe("The earlier bots' accounts, such as `k8s-ci-robot` or `openshift-ci[bot]`."),
  results: z
    .array(z.strictObject({ job: z.string(), status: z.string() }))
    .default([])
    .describe(
      "For a declared job, the status that the earlier bot reported it under, if not its name.",
    ),
});

/** The latest time that someone added one of the granted labels, before Bowsprit took over. */
export interface EarlierGrant extends Stamp {
  label: string;
  isHistoric: boolean;
  /** The head that it is known to be on. */
  sha: string | undefined;
}

export type Takeover = Parts<{
  settings: z.infer<typeof settings>;
  state: { grants: EarlierGrant[] };
}>;

export const TAKEOVER: FeatureKey<Takeover> = { name: "takeover" };

/** What a named earlier bot granted for exactly this head, unless one of `cancels` came later. */
export function carriedGrant(
  context: PullContext,
  label: Label,
  cancels: readonly (Stamp | undefined)[],
): EarlierGrant | undefined {
  const { thread, isShadow } = context;
  const { state, settings: own } = context.of(TAKEOVER) ?? {};
  const base = thread.bases.at(-1);
  return state?.grants.find(
    (grant) =>
      sameLabel(grant.label, label.name) &&
      hasLabel(thread, label.name) &&
      own?.from.includes(grant.by) &&
      grant.sha === thread.head.sha &&
      (base?.isOpening || grant.at > (base?.at ?? Infinity)) &&
      // In shadow mode Bowsprit judges new commands by itself, so that a difference shows.
      (grant.isHistoric || !isShadow) &&
      !cancels.some((cancel) => cancel && cancel.at >= grant.at),
  );
}

/** What a named earlier bot reported on this head for a job that Bowsprit now runs. */
export function earlierResult(context: PullContext, job: string): Check | undefined {
  const { from = [], results = [] } = context.of(TAKEOVER)?.settings ?? {};
  const name = results.find((result) => result.job === job)?.status ?? job;
  return context.thread.checks.find(
    (check) => sameCheck(check.name, name) && from.includes(check.by),
  );
}

export function carriedPass(context: PullContext, job: string): Check | undefined {
  const result = earlierResult(context, job);
  return result?.state === "passed" && !predatesBase(context.thread, result) ? result : undefined;
}
