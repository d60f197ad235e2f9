import { isLooser } from "../cel/implication.ts";
import { holdingWithoutNewFields } from "../cel/new-fields.ts";
import { normalizeCel, readsOldSelf } from "../cel/tokens.ts";
import type { CelRule } from "../model.ts";
import type { CrdRuleId } from "../rules.ts";
import { groupBy, omit, same, without } from "../values.ts";
import { ruleIdentity } from "./essence.ts";
import { onlyReordered, type Site } from "./finding.ts";

const KEYWORD = "x-kubernetes-validations";
const REPORTING = ["message", "messageExpression", "reason", "fieldPath"];
/** Which old rule is shown beside a new one is a nicety, not worth comparing thousands for. */
const MAX_CANDIDATES = 20;

export function compareCelRules(site: Site): void {
  const [old, next] = [site.old[KEYWORD] ?? [], site.next[KEYWORD] ?? []];
  const inOrder = (rules: CelRule[]): CelRule[] =>
    rules.toSorted((a, b) => (ruleIdentity(a) < ruleIdentity(b) ? -1 : 1));
  const lost = inOrder(without(old, next, ruleIdentity));
  const gained = inOrder(without(next, old, ruleIdentity));
  const report = (rule: CrdRuleId, before?: CelRule, after?: CelRule): void =>
    site.report(rule, after ? [KEYWORD, next.indexOf(after)] : [KEYWORD], {
      before: before && show(before),
      after: after && show(after),
      meaning: [before && ruleIdentity(before), after && ruleIdentity(after)],
      check: after?.rule,
    });

  const harmless = holdingWithoutNewFields(gained, site);
  for (const rule of harmless) report("cel-rule-on-new-fields", undefined, rule);
  const rewritten = lost.length > 0;
  for (const rule of without(gained, harmless, ruleIdentity)) {
    const earlier = takeClosest(lost, rule);
    if (earlier && isLooser(earlier, rule)) report("cel-rule-loosened", earlier, rule);
    else if (rewritten) report("cel-rule-changed", earlier, rule);
    else if (readsOldSelf(rule.rule)) report("cel-transition-rule-added", undefined, rule);
    else report("cel-rule-added", undefined, rule);
  }
  for (const rule of lost) report("cel-rule-removed", rule);
  compareKeptRules(site, old, next);
  if (onlyReordered(old, next, ruleIdentity)) site.report("order-changed", [KEYWORD], {});
}

function show({ rule, optionalOldSelf }: CelRule): string {
  return optionalOldSelf ? `${rule} (optionalOldSelf)` : rule;
}

/** Removes and returns the rule that shares the most words with `rule`. */
function takeClosest(rules: CelRule[], rule: CelRule): CelRule | undefined {
  const words = ({ rule }: CelRule): string[] => normalizeCel(rule).split(" ");
  const distances = rules
    .slice(0, MAX_CANDIDATES)
    .map(
      (other) =>
        without(words(other), words(rule)).length + without(words(rule), words(other)).length,
    );
  return rules.splice(distances.indexOf(Math.min(...distances)), 1)[0];
}

function compareKeptRules(site: Site, old: CelRule[], next: CelRule[]): void {
  const earlier = groupBy(old, ruleIdentity);
  for (const [index, rule] of next.entries()) {
    const twins = earlier.get(ruleIdentity(rule));
    if (!twins || twins.some((twin) => same(twin, rule))) continue;
    const [before, after] = [twins[0], rule].map((each) => omit(each, ["rule", "optionalOldSelf"]));
    const at = [KEYWORD, index];
    if (!same(omit(before ?? {}, REPORTING), omit(after ?? {}, REPORTING))) {
      site.report("unknown-change", at, { before, after });
    } else if (!same(before, after)) {
      site.report("cel-message-changed", at, { before, after });
    } else {
      const spelled = twins[0].rule === rule.rule;
      const detail = { before: twins[0].rule, after: rule.rule };
      site.report(spelled ? "implicit-value-spelled" : "formatting-changed", at, detail);
    }
  }
}
