import { normalizeCel } from "../cel/tokens.ts";
import { type CelRule, type Crd, type Schema, schemaOf, type Version } from "../model.ts";
import { canonical, isObject, type JsonObject, same } from "../values.ts";

export const DOCUMENTATION = new Set(["description", "title", "example", "externalDocs"]);

/** What a keyword means when it is left out. */
const IMPLICIT = new Map<string, unknown>([
  ["x-kubernetes-list-type", "atomic"],
  ["x-kubernetes-map-type", "granular"],
  ...each(0, "minLength", "minItems", "minProperties"),
  ...each("", "type", "format", "pattern"),
  ...each({}, "properties"),
  ...each([], "required", "enum", "allOf", "anyOf", "oneOf"),
  ...each([], "x-kubernetes-validations", "x-kubernetes-list-map-keys"),
  ...each(false, "nullable", "exclusiveMinimum", "exclusiveMaximum", "uniqueItems"),
  ...each(false, "x-kubernetes-int-or-string", "x-kubernetes-embedded-resource"),
  ...each(false, "x-kubernetes-preserve-unknown-fields"),
]);

function each(value: unknown, ...keywords: string[]): [string, unknown][] {
  return keywords.map((keyword) => [keyword, value]);
}

const INT_OR_STRING = [{ type: "integer" }, { type: "string" }];

export function isImplicit(schema: Schema, keyword: string): boolean {
  const value = schema[keyword as keyof Schema];
  if (value === undefined) return true;
  if (keyword === "properties") return Object.keys(value ?? {}).length === 0;
  if (keyword === "anyOf" && schema["x-kubernetes-int-or-string"] && same(value, INT_OR_STRING)) {
    return true;
  }
  return IMPLICIT.has(keyword) && same(value, IMPLICIT.get(keyword));
}

export function ruleIdentity({ rule, optionalOldSelf }: CelRule): string {
  return `${optionalOldSelf ? "optional" : "plain"} ${normalizeCel(rule)}`;
}

/** A schema without its documentation, its order and what goes without saying. */
export function essence(schema: Schema): JsonObject {
  const kept = Object.entries(schema).filter(
    ([keyword]) => !DOCUMENTATION.has(keyword) && !isImplicit(schema, keyword),
  );
  return Object.fromEntries(kept.map(([keyword, value]) => [keyword, essenceOf(keyword, value)]));
}

function essenceOf(keyword: string, value: unknown): unknown {
  switch (keyword) {
    case "properties":
      return Object.fromEntries(
        Object.entries(value as Record<string, Schema>).map(([key, child]) => [
          key,
          essence(child),
        ]),
      );
    case "items":
    case "additionalProperties":
    case "not":
      return isObject(value) ? essence(value) : value;
    case "allOf":
    case "anyOf":
    case "oneOf":
      return sorted((value as Schema[]).map(essence));
    case "x-kubernetes-validations":
      return sorted((value as CelRule[]).map(ruleIdentity));
    case "required":
    case "enum":
    case "x-kubernetes-list-map-keys":
      return sorted(value as unknown[]);
    default:
      return value;
  }
}

export function sorted(items: readonly unknown[] = []): unknown[] {
  return items
    .map((item): [string, unknown] => [canonical(item), item])
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, item]) => item);
}

export function versionEssence(version: Version): unknown {
  const { name, served, storage, deprecated, subresources = {}, selectableFields } = version;
  const flags = [served, storage, deprecated].map(Boolean);
  return [name, flags, subresources, sorted(selectableFields), essence(schemaOf(version))];
}

export function crdEssence({ spec: { scope, names, versions, conversion } }: Crd): unknown {
  const aliases = [sorted(names.shortNames), sorted(names.categories)];
  const inOrder = versions.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return [scope, names.kind, aliases, conversion?.strategy ?? "None", inOrder.map(versionEssence)];
}
