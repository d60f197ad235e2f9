import {
  type Crd,
  childOf,
  childrenOf,
  fieldPath,
  type Schema,
  type Step,
  schemaOf,
} from "../model.ts";
import { omit, same } from "../values.ts";
import { type Finding, finding, onlyReordered } from "./finding.ts";
import { compareSets, compareSetting, unknownChanges } from "./settings.ts";
import { compareVersion } from "./version.ts";

const KNOWN_NAMES = ["kind", "listKind", "singular", "shortNames", "categories"];
const KNOWN_SPEC = ["scope", "names", "versions", "conversion", "preserveUnknownFields"];

export function compareCrd(old: Crd, next: Crd): Finding[] {
  if (old === next) return [];
  const [before, after] = [old.spec, next.spec];
  const keepsUnknown = after.preserveUnknownFields
    ? "preserve-unknown-fields-added"
    : "preserve-unknown-fields-removed";
  return [
    ...compareSetting("scope-changed", ["spec", "scope"], before.scope, after.scope),
    ...compareNames(old, next),
    ...compareConversion(old, next),
    ...compareSetting(
      keepsUnknown,
      ["spec", "preserveUnknownFields"],
      before.preserveUnknownFields,
      after.preserveUnknownFields,
      false,
    ),
    ...compareStorage(old, next),
    ...compareVersions(old, next),
    ...compareMetadata(old, next),
    ...unknownChanges(["spec"], before, after, KNOWN_SPEC),
    ...unknownChanges([], old, next, ["metadata", "spec", "status"]),
  ];
}

function compareMetadata(old: Crd, next: Crd): Finding[] {
  const differing = (before: object, after: object): string[] =>
    Object.keys({ ...before, ...after }).filter(
      (key) => !same(Reflect.get(before, key), Reflect.get(after, key)),
    );
  const inMetadata = differing(old.metadata, next.metadata).map((key) => {
    const [before, after] = [old, next].map(({ metadata }): unknown => Reflect.get(metadata, key));
    return finding("metadata-changed", ["metadata", key], { before, after });
  });
  return [
    ...inMetadata,
    ...compareSetting("metadata-changed", ["status"], old.status, next.status),
  ];
}

function compareNames({ spec: { names: old } }: Crd, { spec: { names: next } }: Crd): Finding[] {
  const at = (key: string): string[] => ["spec", "names", key];
  const derived = (key: "listKind" | "singular", derive: (kind: string) => string): Finding[] => {
    const [before, after] = [old[key] || derive(old.kind), next[key] || derive(next.kind)];
    if (before !== after) return [finding("kind-changed", at(key), { before, after })];
    return compareSetting("kind-changed", at(key), old[key], next[key], after);
  };
  return [
    ...compareSetting("kind-changed", at("kind"), old.kind, next.kind),
    ...derived("listKind", (kind) => `${kind}List`),
    ...derived("singular", (kind) => kind.toLowerCase()),
    ...compareSets("short-name", at("shortNames"), old.shortNames, next.shortNames),
    ...compareSets("category", at("categories"), old.categories, next.categories),
    ...unknownChanges(["spec", "names"], old, next, KNOWN_NAMES),
  ];
}

function hasWebhook({ spec }: Crd): boolean {
  return spec.conversion?.strategy === "Webhook";
}

function compareConversion(old: Crd, next: Crd): Finding[] {
  const keys = ["spec", "conversion"];
  const [before = {}, after = {}] = [old.spec.conversion, next.spec.conversion];
  if (hasWebhook(old) !== hasWebhook(next)) {
    const rule = hasWebhook(next) ? "conversion-webhook-added" : "conversion-webhook-removed";
    const strategies = { before: before.strategy ?? "None", after: after.strategy ?? "None" };
    return [finding(rule, keys, strategies)];
  }
  const [oldWiring, newWiring] = [omit(before, ["strategy"]), omit(after, ["strategy"])];
  return [
    ...compareSetting("unknown-change", keys, before.strategy, after.strategy, "None"),
    ...compareSetting("conversion-config-changed", keys, oldWiring, newWiring),
  ];
}

function compareStorage(old: Crd, next: Crd): Finding[] {
  const [from, to] = [old, next].map(({ spec }) => spec.versions.find(({ storage }) => storage));
  if (from?.name === to?.name) return [];
  const keys = ["spec", "versions", to ? next.spec.versions.indexOf(to) : 0, "storage"];
  const detail = { before: from?.name, after: to?.name };
  if (!from || !to) return [finding("unknown-change", keys, detail)];
  const lost = hasWebhook(next) ? undefined : firstMissingField(schemaOf(from), schemaOf(to));
  if (!lost) return [finding("storage-version-changed", keys, detail)];
  const after = `${to.name}, which lacks ${fieldPath(lost)}`;
  return [finding("storage-version-lossy", keys, { ...detail, after, meaning: detail })];
}

function firstMissingField(old: Schema, next: Schema): Step[] | undefined {
  for (const [step, child] of childrenOf(old)) {
    const counterpart = childOf(next, step);
    const rest = counterpart ? firstMissingField(child, counterpart) : [];
    if (rest) return [step, ...rest];
  }
  return undefined;
}

function compareVersions({ spec: { versions: old } }: Crd, { spec: { versions } }: Crd): Finding[] {
  const [before, after] = [old.map(({ name }) => name), versions.map(({ name }) => name)];
  const findings = [...new Set([...after, ...before])].flatMap((name) => {
    const index = after.indexOf(name);
    const keys = index < 0 ? ["spec", "versions"] : ["spec", "versions", index];
    const found = compareVersion(old[before.indexOf(name)], versions[index], keys);
    return found.map((each) => ({ ...each, version: name }));
  });
  if (!onlyReordered(before, after)) return findings;
  return [...findings, finding("order-changed", ["spec", "versions"], { before, after })];
}
