import type { Keys } from "../read/lines.ts";
import type { CrdRuleId } from "../rules.ts";
import { omit, same, without } from "../values.ts";
import { type Finding, finding, onlyReordered } from "./finding.ts";

/** Compares one value outside the schemas. `implicit` is what leaving it out means. */
export function compareSetting(
  rule: CrdRuleId,
  keys: Keys,
  before: unknown,
  after: unknown,
  implicit?: unknown,
): Finding[] {
  if (same(before, after)) return [];
  const meaning = [before ?? implicit, after ?? implicit];
  const spelled = same(meaning[0], meaning[1]);
  return [finding(spelled ? "implicit-value-spelled" : rule, keys, { before, after, meaning })];
}

export function compareSets(
  what: "short-name" | "category" | "selectable-field",
  keys: Keys,
  old: readonly unknown[] = [],
  next: readonly unknown[] = [],
): Finding[] {
  if (onlyReordered(old, next))
    return [finding("order-changed", keys, { before: old, after: next })];
  return [
    ...without(old, next).map((before) => finding(`${what}-removed`, keys, { before })),
    ...without(next, old).map((after) => finding(`${what}-added`, keys, { after })),
  ];
}

export function unknownChanges(keys: Keys, old: object, next: object, known: string[]): Finding[] {
  const [before, after] = [omit(old, known), omit(next, known)];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    compareSetting("unknown-change", [...keys, key], before[key], after[key]),
  );
}
