import { checkedFormat } from "../formats.ts";
import type { Schema } from "../model.ts";
import { findMatch } from "../patterns.ts";
import type { CrdRuleId } from "../rules.ts";
import { canonical, same, without } from "../values.ts";
import { compareCelRules } from "./cel-rules.ts";
import { essence, sorted } from "./essence.ts";
import { onlyReordered, type Site } from "./finding.ts";

/** Runs when its keyword differs. Implicit values have been taken out of both sides. */
type Comparer = (site: Site) => void;
type Entry = [keyof Schema, Comparer];

function always(keyword: keyof Schema, rule: CrdRuleId): Entry {
  return [keyword, (site) => site.reportKeyword(rule, keyword)];
}

function toggle(keyword: keyof Schema, on: CrdRuleId, off: CrdRuleId): Entry {
  return [keyword, (site) => site.reportKeyword(site.next[keyword] ? on : off, keyword)];
}

function compareNullable(site: Site): void {
  const on = site.next.default === undefined ? "nullable-added" : "nullable-added-with-default";
  site.reportKeyword(site.next.nullable ? on : "nullable-removed", "nullable", {
    suspects: [null],
  });
}

function compareFormat(site: Site): void {
  const [before, after] = [checkedFormat(site.old), checkedFormat(site.next)];
  if (before === after) return site.reportKeyword("format-inert", "format");
  const tightens = after !== undefined || before === "byte";
  site.reportKeyword(tightens ? "format-changed" : "format-loosened", "format");
}

function compareEnum(site: Site): void {
  const [before, after] = [site.old.enum, site.next.enum];
  const meaning = sorted(after);
  if (!before) return site.reportKeyword("enum-added", "enum", { meaning });
  if (!after) return site.reportKeyword("enum-removed", "enum", { meaning });
  if (onlyReordered(before, after)) return site.reportKeyword("order-changed", "enum");
  const [removed, added] = [sorted(without(before, after)), sorted(without(after, before))];
  if (removed.length > 0) {
    site.report("enum-value-removed", ["enum"], {
      before: removed,
      suspects: removed,
      check: "enum",
    });
  }
  if (added.length > 0) site.report("enum-value-added", ["enum"], { after: added });
}

type Limit = Extract<keyof Schema, `min${string}` | `max${string}`>;

function bound(keyword: Limit, exclusive?: "exclusiveMinimum" | "exclusiveMaximum"): Entry[] {
  const direction = keyword.startsWith("min") ? 1 : -1;
  const strictness = (schema: Schema): number =>
    (schema[keyword] ?? -direction * Infinity) * direction;
  const isOpen = (schema: Schema): boolean => exclusive !== undefined && schema[exclusive] === true;
  const show = (schema: Schema): string | undefined =>
    schema[keyword] === undefined
      ? undefined
      : `${keyword}: ${schema[keyword]}${isOpen(schema) ? ", exclusive" : ""}`;
  const compare: Comparer = (site) => {
    const { old, next } = site;
    const [before, after] = [show(old), show(next)];
    if (before === after) return site.reportKeyword("implicit-value-spelled", exclusive ?? keyword);
    const tighter =
      old[keyword] === next[keyword] ? isOpen(next) : strictness(next) > strictness(old);
    const rule = tighter ? "bound-tightened" : "bound-loosened";
    site.report(rule, [keyword], { before, after, check: keyword });
  };
  return exclusive
    ? [
        [keyword, compare],
        [exclusive, compare],
      ]
    : [[keyword, compare]];
}

function compareMultipleOf(site: Site): void {
  const [before, after] = [site.old.multipleOf, site.next.multipleOf];
  // Rounded, because 0.3 / 0.1 is not quite 3 in binary.
  const divides = before && after && Number.isInteger(Number((before / after).toPrecision(15)));
  const loosens = after === undefined || divides;
  site.reportKeyword(loosens ? "multiple-of-loosened" : "multiple-of-tightened", "multipleOf");
}

function comparePattern(site: Site): void {
  const { pattern: before, minLength = 0, maxLength = Infinity } = site.old;
  const after = site.next.pattern;
  const detail = { before, after, check: "pattern" };
  const report = (rule: CrdRuleId, more = {}): void =>
    site.report(rule, ["pattern"], { ...detail, ...more });
  if (after === undefined) return report("pattern-removed");
  if (before === undefined) return report("pattern-added");
  const lost = findMatch(before, after, 0);
  if (lost === "none") {
    return report(
      findMatch(after, before, 0) === "none" ? "pattern-equivalent" : "pattern-widened",
    );
  }
  const valid = findMatch(before, after, minLength);
  const suspects = typeof valid === "object" ? [valid.text] : [];
  const fits = suspects.some((text) => Array.from(text).length <= maxLength);
  const { enum: values, format, "x-kubernetes-validations": rules } = site.old;
  report("pattern-changed", { proven: fits && !values && !format && !rules, suspects });
}

function compareListMapKeys(site: Site): void {
  const keyword = "x-kubernetes-list-map-keys";
  const [before, after] = [site.old[keyword] ?? [], site.next[keyword] ?? []];
  if (site.old["x-kubernetes-list-type"] !== site.next["x-kubernetes-list-type"]) return;
  const rule = onlyReordered(before, after) ? "order-changed" : "list-map-keys-changed";
  const meaning = [sorted(before), sorted(after)];
  site.reportKeyword(rule, keyword, { meaning, check: "x-kubernetes-list-type" });
}

function compareListType(site: Site): void {
  const meaning = [site.old, site.next].map((schema) => [
    schema["x-kubernetes-list-type"],
    sorted(schema["x-kubernetes-list-map-keys"]),
  ]);
  site.reportKeyword("list-type-changed", "x-kubernetes-list-type", { meaning });
}

function combinator(keyword: "allOf" | "anyOf" | "oneOf" | "not"): Entry {
  const branches = (schema: Schema): string[] =>
    [schema[keyword] ?? []].flat().map((branch) => canonical(essence(branch)));
  const ruleFor = (before: string[], after: string[]): CrdRuleId => {
    if (same(before, after)) return "description-changed";
    if (same(before.toSorted(), after.toSorted())) return "order-changed";
    if (before.length === 0) return "combinator-added";
    if (after.length === 0) return "combinator-loosened";
    const [loses, gains] = [without(before, after).length > 0, without(after, before).length > 0];
    if (keyword === "oneOf" || (loses && gains)) return "combinator-changed";
    if (!loses && !gains) return "order-changed";
    return (keyword === "allOf" ? gains : loses) ? "combinator-added" : "combinator-loosened";
  };
  const compare: Comparer = (site) => {
    const [before, after] = [branches(site.old), branches(site.next)];
    const meaning = [before.toSorted(), after.toSorted()];
    site.reportKeyword(ruleFor(before, after), keyword, { meaning });
  };
  return [keyword, compare];
}

export const KEYWORDS = new Map<keyof Schema, Comparer>([
  // Reached only beside x-kubernetes-int-or-string, since a new type ends the comparison.
  always("type", "type-changed"),
  ["format", compareFormat],
  ["enum", compareEnum],
  ["pattern", comparePattern],
  ["nullable", compareNullable],
  ["multipleOf", compareMultipleOf],
  ...bound("minimum", "exclusiveMinimum"),
  ...bound("maximum", "exclusiveMaximum"),
  ...bound("minLength"),
  ...bound("maxLength"),
  ...bound("minItems"),
  ...bound("maxItems"),
  ...bound("minProperties"),
  ...bound("maxProperties"),
  ...(["allOf", "anyOf", "oneOf", "not"] as const).map(combinator),
  toggle(
    "x-kubernetes-preserve-unknown-fields",
    "preserve-unknown-fields-added",
    "preserve-unknown-fields-removed",
  ),
  always("x-kubernetes-embedded-resource", "embedded-resource-changed"),
  always("x-kubernetes-map-type", "map-type-changed"),
  ["x-kubernetes-list-type", compareListType],
  ["x-kubernetes-list-map-keys", compareListMapKeys],
  ["x-kubernetes-validations", compareCelRules],
]);
