import { childOf, schemaOf, type Version } from "../model.ts";
import type { Keys } from "../read/lines.ts";
import { omit, same, without } from "../values.ts";
import { sorted, versionEssence } from "./essence.ts";
import { type Finding, finding, onlyReordered, Site } from "./finding.ts";
import { compareSchemas } from "./schema.ts";
import { compareSets, compareSetting, unknownChanges } from "./settings.ts";

const KNOWN = [
  "served",
  "storage",
  "deprecated",
  "deprecationWarning",
  "schema",
  "subresources",
  "selectableFields",
  "additionalPrinterColumns",
];

export function compareVersion(
  old: Version | undefined,
  next: Version | undefined,
  keys: Keys,
): Finding[] {
  if (!next) {
    const rule = old?.served ? "version-removed" : "unserved-version-removed";
    return [finding(rule, keys, { before: old?.name })];
  }
  if (![old, next].some((version) => version?.served || version?.storage)) {
    if (same(old, next)) return [];
    const meaning = [old && versionEssence(old), versionEssence(next)];
    return [finding("unserved-version-changed", keys, { meaning })];
  }
  if (!old) {
    // An unserved storage version is judged by the storage rules.
    if (!next.served) return [];
    return [finding("version-added", keys, { after: next.name, meaning: versionEssence(next) })];
  }
  const served = [...keys, "served"];
  if (old.served && !next.served) {
    return [finding("version-unserved", served, { before: true, after: false })];
  }
  if (!old.served && next.served) {
    const detail = { before: false, after: true, meaning: versionEssence(next) };
    return [finding("version-served", served, detail), ...compareDeprecation(old, next, keys)];
  }
  return compareContents(old, next, keys);
}

function compareContents(old: Version, next: Version, keys: Keys): Finding[] {
  const inSchema: Finding[] = [];
  const schemaKeys = [...keys, "schema", "openAPIV3Schema"];
  compareSchemas(new Site(schemaOf(old), schemaOf(next), [], schemaKeys, inSchema));
  const selectable = [...keys, "selectableFields"];
  return [
    ...compareDeprecation(old, next, keys),
    ...compareSubresources(old, next, [...keys, "subresources"]),
    ...compareSets("selectable-field", selectable, old.selectableFields, next.selectableFields),
    ...compareColumns(old, next, [...keys, "additionalPrinterColumns"]),
    ...inSchema,
    ...unknownChanges([...keys, "schema"], old.schema ?? {}, next.schema ?? {}, [
      "openAPIV3Schema",
    ]),
    ...unknownChanges(keys, old, next, KNOWN),
  ];
}

function compareDeprecation(old: Version, next: Version, keys: Keys): Finding[] {
  const rule = next.deprecated ? "version-deprecated" : "deprecation-notice-changed";
  const flag = compareSetting(
    rule,
    [...keys, "deprecated"],
    old.deprecated,
    next.deprecated,
    false,
  );
  if (!old.deprecated !== !next.deprecated) return flag;
  const [before, after] = [old.deprecationWarning, next.deprecationWarning];
  const at = [...keys, "deprecationWarning"];
  return [...flag, ...compareSetting("deprecation-notice-changed", at, before, after)];
}

function compareSubresources(old: Version, next: Version, keys: Keys): Finding[] {
  const [before = {}, after = {}] = [old.subresources, next.subresources];
  if (same(before, after)) {
    return compareSetting("unknown-change", keys, old.subresources, next.subresources, {});
  }
  const added = childOf(schemaOf(old), "status") ? "status-subresource-added" : "status-introduced";
  const statusRule = !after.status
    ? "status-subresource-removed"
    : before.status
      ? "unknown-change"
      : added;
  const gainsScale =
    !before.scale ||
    (after.scale !== undefined && same(before.scale, omit(after.scale, ["labelSelectorPath"])));
  const scaleRule = gainsScale ? "scale-subresource-added" : "scale-subresource-changed";
  return [
    ...compareSetting(statusRule, [...keys, "status"], before.status, after.status),
    ...compareSetting(scaleRule, [...keys, "scale"], before.scale, after.scale),
    ...unknownChanges(keys, before, after, ["status", "scale"]),
  ];
}

function compareColumns(old: Version, next: Version, keys: Keys): Finding[] {
  const [before = [], after = []] = [old.additionalPrinterColumns, next.additionalPrinterColumns];
  if (same(before, after)) return [];
  if (onlyReordered(before, after)) return [finding("order-changed", keys)];
  const only = (columns: unknown[], others: unknown[]): unknown => {
    const own = without(columns, others);
    return own.length > 0 ? sorted(own) : undefined;
  };
  const detail = { before: only(before, after), after: only(after, before) };
  return [finding("printer-column-changed", keys, detail)];
}
