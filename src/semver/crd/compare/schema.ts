import { childOf, childrenOf, ITEM, MAP_VALUE, type Schema, withResourceFields } from "../model.ts";
import { omit, same } from "../values.ts";
import { DOCUMENTATION, essence, isImplicit } from "./essence.ts";
import { onlyReordered, type Site } from "./finding.ts";
import { KEYWORDS } from "./keywords.ts";

const STRUCTURE = new Set(["properties", "required", "items", "additionalProperties", "default"]);

export function compareSchemas(site: Site, wasRequired = false): void {
  if (reportTypeChange(site)) return;
  compareKeywords(site);
  compareDefault(site, wasRequired);
  const { old, next, steps } = site;
  const embedded = old["x-kubernetes-embedded-resource"] && next["x-kubernetes-embedded-resource"];
  if (old.properties || next.properties || old.required || next.required) {
    if (steps.length === 0 || embedded) compareResource(site);
    else compareProperties(site);
  }
  compareMapValues(site);
  if (old.items && next.items) compareSchemas(site.child(ITEM));
  else if (old.items || next.items) site.reportKeyword("unknown-change", "items");
}

function reportTypeChange(site: Site): boolean {
  const [before, after] = [typeName(site.old), typeName(site.next)];
  if (before === after) return false;
  const rule = [before, after].includes("int-or-string") ? "int-or-string-changed" : "type-changed";
  const meaning = [before, essence(site.next)];
  site.report(rule, ["type"], { before, after, meaning, check: "type" });
  return true;
}

function typeName(schema: Schema): string {
  return schema["x-kubernetes-int-or-string"] ? "int-or-string" : schema.type || "any type";
}

function compareKeywords(site: Site): void {
  const { old, next } = site;
  const differing = (Object.keys({ ...old, ...next }) as (keyof Schema)[]).filter((keyword) =>
    STRUCTURE.has(keyword) ? !old[keyword] !== !next[keyword] : !same(old[keyword], next[keyword]),
  );
  if (differing.length === 0) return;
  const implied = (schema: Schema): string[] => differing.filter((key) => isImplicit(schema, key));
  const explicit = site.map((schema) => omit(schema, implied(schema)));
  const comparers = new Set<(site: Site) => void>();
  for (const keyword of differing) {
    if (isImplicit(old, keyword) && isImplicit(next, keyword)) {
      site.reportKeyword("implicit-value-spelled", keyword);
    } else if (DOCUMENTATION.has(keyword)) {
      site.report("description-changed", [keyword], { before: old[keyword], after: next[keyword] });
    } else if (!STRUCTURE.has(keyword)) {
      const compare = KEYWORDS.get(keyword);
      if (compare) comparers.add(compare);
      else site.reportKeyword("unknown-change", keyword);
    }
  }
  for (const compare of comparers) compare(explicit);
}

function compareDefault(site: Site, wasRequired: boolean): void {
  const [before, after] = [site.old.default, site.next.default];
  if (same(before, after)) return;
  if (after === undefined) site.reportKeyword("default-removed", "default", { check: "required" });
  else if (before !== undefined) site.reportKeyword("default-changed", "default");
  // Every old object sets a required field, so a default changes none of them.
  else if (!wasRequired) site.reportKeyword("default-added", "default");
}

/** The server keeps a resource's own fields undeclared too, so old objects have them already. */
function compareResource(site: Site): void {
  const spelled = site.map(withResourceFields);
  reportDeclared(site, spelled.old);
  if (childOf(site.old, "metadata")) {
    reportDeclared(site.child("metadata"), spelled.child("metadata").old);
  }
  compareProperties(spelled);
}

function reportDeclared(site: Site, implied: Schema): void {
  for (const [step, field] of childrenOf(site.next)) {
    if (childOf(site.old, step) || !childOf(implied, step)) continue;
    site.child(step).report("property-added", [], { after: typeName(field) });
  }
}

function compareProperties(site: Site): void {
  const { old, next } = site;
  const [wasRequired, isRequired] = [new Set(old.required), new Set(next.required)];
  const names = Object.keys({ ...old.properties, ...next.properties });
  for (const name of new Set([...names, ...wasRequired, ...isRequired])) {
    const [before, after] = [childOf(old, name), childOf(next, name)];
    const [was, is] = [wasRequired.has(name), isRequired.has(name)];
    if (was === is && same(before, after)) continue;
    const field = site.child(name);
    if (before && !after) {
      field.report("property-removed", [], { before: typeName(before) });
    } else if (after && !before) {
      reportNewProperty(field, old, is && !was);
    } else {
      compareRequirement(field, was, is);
      compareSchemas(field, was);
    }
  }
  if (onlyReordered(old.required ?? [], next.required ?? [])) {
    site.reportKeyword("order-changed", "required");
  }
}

function reportNewProperty(field: Site, oldParent: Schema, required: boolean): void {
  const { next } = field;
  const detail = { after: typeName(next), meaning: essence(next) };
  if (required && next.default === undefined) {
    return field.report("required-property-added", [], { ...detail, check: "required" });
  }
  if (oldParent["x-kubernetes-preserve-unknown-fields"]) {
    return field.report("property-added-under-preserve", [], { ...detail, check: "type" });
  }
  field.report("property-added", [], detail);
  if (required) field.report("required-with-default", [], { after: "required" });
  else if (next.required?.length) {
    field.report("required-in-new-parent", ["required"], { after: next.required.toSorted() });
  }
}

function compareRequirement(field: Site, was: boolean, is: boolean): void {
  const [hadDefault, hasDefault] = [field.old, field.next].map((s) => s.default !== undefined);
  const [before, after] = [was, is].map((required) => (required ? "required" : "optional"));
  if (was && !hadDefault && hasDefault) {
    const meaning = [field.next.default];
    field.report("required-removed", ["default"], { before, after: "defaulted", meaning });
  } else if (was !== is) {
    const leaves = field.steps[0] === "status" ? "status-required-removed" : "required-removed";
    const rule = hasDefault ? "required-with-default" : is ? "required-added" : leaves;
    field.report(rule, [], { before, after, check: "required" });
  }
}

function compareMapValues(site: Site): void {
  const [before, after] = [site.old.additionalProperties, site.next.additionalProperties];
  if (before === after) return;
  if (typeof before === "object" && typeof after === "object") {
    return compareSchemas(site.child(MAP_VALUE));
  }
  const [old, next] = [before, after].map((values) =>
    typeof values === "object" ? `map of ${typeName(values)}` : values,
  );
  const meaning = [old, typeof after === "object" ? essence(after) : after];
  const detail = { before: old, after: next, meaning };
  const at = ["additionalProperties"];
  if (before && !after) return site.report("additional-properties-removed", at, detail);
  if (before || !after) return site.report("unknown-change", at, detail);
  const wasOpen = site.old["x-kubernetes-preserve-unknown-fields"] && after !== true;
  site.report(
    wasOpen ? "property-added-under-preserve" : "additional-properties-added",
    at,
    detail,
  );
}
