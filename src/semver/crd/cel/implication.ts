import type { CelRule } from "../model.ts";
import { canonical } from "../values.ts";
import { type Expression, nodesIn, parseCel } from "./parse.ts";
import { readsOldSelf } from "./tokens.ts";

/**
 * Whether `next` only gains `||` alternatives or loses `&&` conditions. In CEL a true alternative
 * wins even if another raises an error, so what the new ones say does not matter.
 */
export function isLooser(old: CelRule, next: CelRule): boolean {
  if (Boolean(old.optionalOldSelf) !== Boolean(next.optionalOldSelf)) return false;
  // A rule that stops reading oldSelf starts to apply to new objects.
  if (readsOldSelf(old.rule) && !readsOldSelf(next.rule)) return false;
  const [given, wanted] = [old, next].map(conditionsOf);
  if (!given || !wanted) return false;
  return wanted.every((wide) => given.some((narrow) => narrow.every((one) => wide.includes(one))));
}

/** Each of the conditions that must all hold, as its alternatives. */
function conditionsOf({ rule }: CelRule): string[][] | undefined {
  const expression = parseCel(rule);
  if (!expression || nodesIn(expression).some(isInexact)) return undefined;
  return operands("&&", expression).map((condition) => operands("||", condition).map(canonical));
}

/** Two such literals may differ and still be spelled alike by `canonical`. */
function isInexact(node: Expression): boolean {
  if (node.kind !== "literal") return false;
  const { value } = node;
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null;
}

function operands(operator: string, node: Expression): Expression[] {
  const isJoin = node.kind === "call" && node.name === operator;
  return isJoin ? node.args.flatMap((each) => operands(operator, each)) : [node];
}
