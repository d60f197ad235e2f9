import yaml from "js-yaml";
import { compareCrds } from "../../src/semver/index.ts";

export const text = { type: "string" };
export const integer = { type: "integer" };
export const object = (properties = {}, more = {}) => ({ type: "object", properties, ...more });
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const cel = (...rules) => ({ "x-kubernetes-validations": rules.map((rule) => ({ rule })) });

export function version(more = {}, root = object({ spec: object({ size: integer }) })) {
  return { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: root }, ...more };
}

export function crd(spec = {}, names = {}) {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${names.plural ?? "widgets"}.example.com` },
    spec: {
      group: "example.com",
      names: { kind: "Widget", plural: "widgets", ...names },
      scope: "Namespaced",
      versions: [version()],
      ...spec,
    },
  };
}

export const withRoot = (root, more = {}) => crd({ versions: [version(more, root)] });
export const withSpec = (spec) => withRoot(object({ spec }));
export const withField = (field) => withSpec(object({ field }));

export const dump = (value) => yaml.dump(value, { noRefs: true });

/** Files by path. A value that is not text is written as YAML. */
export function files(contents) {
  return Object.entries(contents).map(([path, value]) => ({
    path,
    text: typeof value === "string" ? value : dump(value),
  }));
}

export function compare(old, next, policy?) {
  const side = (value) => files(value ? { "crd.yaml": value } : {});
  return compareCrds(side(old), side(next), policy);
}

export const rulesOf = (report) => report.changes.map(({ rule }) => rule);
