import type { Crd } from "../model.ts";
import { isObject, type JsonObject } from "../values.ts";
import type { Keys } from "./lines.ts";

export interface Flaw {
  keys: Keys;
  expected: string;
}

/** zod would do, but loading it takes longer than a whole comparison. */
type Check = (value: unknown) => Flaw | undefined;

function is(expected: string, test: (value: unknown) => boolean): Check {
  return (value) => (test(value) ? undefined : { keys: [], expected });
}

const text = is("a string", (value) => typeof value === "string");
const flag = is("true or false", (value) => typeof value === "boolean");
const number = is("a number", (value) => typeof value === "number");
const anything: Check = () => undefined;

function under(key: string | number, flaw: Flaw): Flaw {
  return { ...flaw, keys: [key, ...flaw.keys] };
}

function listOf(item: Check): Check {
  return (value) => {
    if (!Array.isArray(value)) return { keys: [], expected: "a list" };
    for (let index = 0; index < value.length; index++) {
      const flaw = item(value[index]);
      if (flaw) return under(index, flaw);
    }
    return undefined;
  };
}

/** Also drops the fields that are null, as the server does when it decodes a CRD. */
function fields(checks: Record<string, Check>, required: string[] = []): Check {
  const byKey = new Map(Object.entries(checks));
  return (value) => {
    if (!isObject(value)) return { keys: [], expected: "a mapping" };
    for (const key in value) {
      if (value[key] === null) delete value[key];
      else {
        const flaw = byKey.get(key)?.(value[key]);
        if (flaw) return under(key, flaw);
      }
    }
    const missing = required.find((key) => value[key] === undefined);
    return missing === undefined ? undefined : { keys: [missing], expected: "set" };
  };
}

/** Two revisions of a document share most of their nodes. */
const checkedProperties = new WeakSet<JsonObject>();

const properties: Check = (value) => {
  if (!isObject(value)) return { keys: [], expected: "a mapping" };
  if (checkedProperties.has(value)) return undefined;
  for (const key in value) {
    const flaw = schema((value[key] ??= {}));
    if (flaw) return under(key, flaw);
  }
  checkedProperties.add(value);
  return undefined;
};

const nested: Check = (value) => schema(value);

const schema: Check = fields({
  type: text,
  format: text,
  pattern: text,
  enum: listOf(anything),
  nullable: flag,
  minimum: number,
  maximum: number,
  exclusiveMinimum: flag,
  exclusiveMaximum: flag,
  multipleOf: number,
  minLength: number,
  maxLength: number,
  minItems: number,
  maxItems: number,
  uniqueItems: flag,
  minProperties: number,
  maxProperties: number,
  required: listOf(text),
  properties,
  additionalProperties: (value) => (typeof value === "boolean" ? undefined : schema(value)),
  items: nested,
  allOf: listOf(nested),
  anyOf: listOf(nested),
  oneOf: listOf(nested),
  not: nested,
  "x-kubernetes-int-or-string": flag,
  "x-kubernetes-embedded-resource": flag,
  "x-kubernetes-preserve-unknown-fields": flag,
  "x-kubernetes-list-type": text,
  "x-kubernetes-list-map-keys": listOf(text),
  "x-kubernetes-map-type": text,
  "x-kubernetes-validations": listOf(fields({ rule: text, optionalOldSelf: flag }, ["rule"])),
});

const version = fields(
  {
    name: text,
    served: flag,
    storage: flag,
    deprecated: flag,
    schema: fields({ openAPIV3Schema: schema }),
    subresources: fields({ status: fields({}), scale: fields({}) }),
    selectableFields: listOf(fields({})),
    additionalPrinterColumns: listOf(fields({})),
  },
  ["name"],
);

const names = fields(
  {
    kind: text,
    plural: text,
    listKind: text,
    singular: text,
    shortNames: listOf(text),
    categories: listOf(text),
  },
  ["kind", "plural"],
);

const spec = fields(
  {
    group: text,
    scope: is("Namespaced or Cluster", (value) => value === "Namespaced" || value === "Cluster"),
    names,
    versions: listOf(version),
    conversion: fields({ strategy: text }),
    preserveUnknownFields: flag,
  },
  ["group", "names", "scope", "versions"],
);

const metadata = is(
  "a mapping with a name",
  (value) => isObject(value) && typeof value.name === "string",
);

const crd = fields({ apiVersion: text, metadata, spec }, ["apiVersion", "metadata", "spec"]);

/** The first thing that keeps a document from being a `Crd`. */
export function findFlaw(document: unknown): Flaw | undefined {
  const flaw = crd(document);
  if (flaw) return flaw;
  const { versions } = (document as Crd).spec;
  const unique = new Set(versions.map(({ name }) => name)).size;
  if (unique > 0 && unique === versions.length) return undefined;
  return { keys: ["spec", "versions"], expected: "one or more versions with different names" };
}
