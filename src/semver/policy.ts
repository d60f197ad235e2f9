import { CRD_RULES, type CrdRuleId } from "./crd/rules.ts";
import { GO_RULES, type GoRuleId } from "./go/rules.ts";

/** From the least to the most. */
export const BUMPS = ["patch", "minor", "major"] as const;
export type Bump = (typeof BUMPS)[number];

export type RuleId = CrdRuleId | GoRuleId;
export const RULE_IDS = Object.keys({ ...CRD_RULES, ...GO_RULES }) as RuleId[];

export interface Policy {
  /** Replaces a rule's own bump. */
  rules?: Partial<Record<RuleId, Bump>>;
  /** The highest bump that a change to an alpha version earns. The default is `major`. */
  alpha?: Bump;
}

/** Positive when `a` is the higher bump. */
export function compareBumps(a: Bump, b: Bump): number {
  return BUMPS.indexOf(a) - BUMPS.indexOf(b);
}
