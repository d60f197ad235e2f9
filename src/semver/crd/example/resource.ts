import {
  type Crd,
  childOf,
  ITEM,
  MAP_VALUE,
  type Schema,
  schemaOf,
  type Version,
  withResourceFields,
} from "../model.ts";
import { isObject, type JsonObject } from "../values.ts";

/** A place in an object. */
export type Path = readonly (string | number)[];

/** The schema of a value that is kept whatever it is. */
export const ANYTHING: Schema = { "x-kubernetes-preserve-unknown-fields": true };

const DNS_NAME = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

/** A version's schema, with what the server demands of every resource written into it. */
export function rootSchema({ spec }: Crd, version: Version): Schema {
  return asResource(
    schemaOf(version),
    { enum: [`${spec.group}/${version.name}`] },
    { enum: [spec.names.kind] },
    ["metadata"],
  );
}

const embedded = new WeakMap<Schema, Schema>();

/** The same for an embedded resource. Any other schema is returned as it is. */
export function effective(schema: Schema): Schema {
  if (!schema["x-kubernetes-embedded-resource"]) return schema;
  const word: Schema = { allOf: [{ pattern: "^[a-zA-Z][a-zA-Z0-9]{0,62}$" }] };
  const result = embedded.get(schema) ?? asResource(schema, word, word, []);
  embedded.set(schema, result);
  return result;
}

function asResource(declared: Schema, apiVersion: Schema, kind: Schema, more: string[]): Schema {
  const schema = withResourceFields(declared);
  const { apiVersion: ownVersion, kind: ownKind, metadata = {} } = schema.properties ?? {};
  const name = childOf(metadata, "name");
  const allOf = [...(name?.allOf ?? []), { pattern: DNS_NAME, maxLength: 253 }];
  return {
    ...schema,
    "x-kubernetes-embedded-resource": false,
    required: [...new Set(["apiVersion", "kind", ...more, ...(schema.required ?? [])])],
    properties: {
      ...schema.properties,
      apiVersion: { allOf: [ownVersion ?? {}], type: "string", ...apiVersion },
      kind: { allOf: [ownKind ?? {}], type: "string", ...kind },
      metadata: { ...metadata, required: ["name"], properties: { name: { ...name, allOf } } },
    },
  };
}

/** The schema of what is under a key or index. Undefined when the server drops it. */
export function schemaUnder(parent: Schema, key: string | number): Schema | undefined {
  const schema = effective(parent);
  const open = schema["x-kubernetes-preserve-unknown-fields"] ? ANYTHING : undefined;
  if (typeof key === "number") return childOf(schema, ITEM) ?? open ?? {};
  const anyValue = schema.additionalProperties === true ? {} : undefined;
  return childOf(schema, key) ?? childOf(schema, MAP_VALUE) ?? open ?? anyValue;
}

/** The search for an example has used up its budget. */
export class OutOfWork extends Error {}

/** Nested defaults and minimum sizes can multiply a small schema into a huge value. */
const MAX_VALUES = 5000;

/** The value as the server validates and stores it: pruned, without stray nulls, and defaulted. */
export function stored(schema: Schema, value: unknown, room = { left: MAX_VALUES }): unknown {
  if (--room.left < 0) throw new OutOfWork();
  if (Array.isArray(value)) {
    return value.map((item) => stored(schemaUnder(schema, 0) ?? {}, item, room));
  }
  if (!isObject(value) || schema === ANYTHING) return value;
  const entries = new Map<string, unknown>();
  for (const [key, item] of Object.entries(value)) {
    const child = schemaUnder(schema, key);
    if (child && (item !== null || child.nullable || child === ANYTHING)) {
      entries.set(key, stored(child, item, room));
    }
  }
  for (const [key, child] of Object.entries(schema.properties ?? {})) {
    if (child.default === undefined || entries.has(key)) continue;
    entries.set(key, stored(child, child.default, room));
  }
  return Object.fromEntries(entries);
}

/** Whether everything in `value` is still there in `kept`. */
export function survives(value: unknown, kept: unknown): boolean {
  if (typeof value !== "object" || value === null) return value === kept;
  if (typeof kept !== "object" || kept === null) return false;
  return Object.entries(value).every(([key, item]) => survives(item, valueAt(kept, [key])));
}

export function valueAt(value: unknown, [key, ...rest]: Path): unknown {
  if (key === undefined) return value;
  const isThere = typeof value === "object" && value !== null && Object.hasOwn(value, key);
  return isThere ? valueAt((value as JsonObject)[key], rest) : undefined;
}

export function withValueAt(parent: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const child = withValueAt(valueAt(parent, [key]), rest, value);
  if (typeof key === "string") return { ...(parent as JsonObject), [key]: child };
  return (Array.isArray(parent) ? parent : []).toSpliced(key, 1, child);
}
