/** The parts of apiextensions.k8s.io/v1 that are compared. `read/shape.ts` checks them. */
export interface Crd {
  apiVersion: string;
  metadata: { name: string };
  spec: {
    group: string;
    scope: string;
    names: Names;
    versions: Version[];
    conversion?: { strategy?: string; webhook?: unknown };
    preserveUnknownFields?: boolean;
  };
  status?: unknown;
}

export interface Names {
  kind: string;
  plural: string;
  listKind?: string;
  singular?: string;
  shortNames?: string[];
  categories?: string[];
}

export interface Version {
  name: string;
  served?: boolean;
  storage?: boolean;
  deprecated?: boolean;
  deprecationWarning?: string;
  schema?: { openAPIV3Schema?: Schema };
  subresources?: { status?: object; scale?: Record<string, unknown> };
  selectableFields?: unknown[];
  additionalPrinterColumns?: unknown[];
}

export interface CelRule {
  rule: string;
  optionalOldSelf?: boolean;
}

export interface Schema {
  type?: string;
  format?: string;
  pattern?: string;
  enum?: unknown[];
  default?: unknown;
  nullable?: boolean;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  minProperties?: number;
  maxProperties?: number;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  "x-kubernetes-int-or-string"?: boolean;
  "x-kubernetes-embedded-resource"?: boolean;
  "x-kubernetes-preserve-unknown-fields"?: boolean;
  "x-kubernetes-list-type"?: string;
  "x-kubernetes-list-map-keys"?: string[];
  "x-kubernetes-map-type"?: string;
  "x-kubernetes-validations"?: CelRule[];
}

export const ITEM = Symbol("item");
export const MAP_VALUE = Symbol("map value");
/** One step from a schema to a schema inside it: a property's name, a list's item or a map's value. */
export type Step = string | typeof ITEM | typeof MAP_VALUE;

export function schemaOf(version: Version): Schema {
  return version.schema?.openAPIV3Schema ?? {};
}

const openItems = new WeakMap<Schema, Schema>();

/** A list that keeps unknown fields keeps those of its items. */
function itemsOf(list: Schema): Schema | undefined {
  if (!list.items || !list["x-kubernetes-preserve-unknown-fields"]) return list.items;
  const items = openItems.get(list) ?? {
    ...list.items,
    "x-kubernetes-preserve-unknown-fields": true,
  };
  openItems.set(list, items);
  return items;
}

export function childOf(schema: Schema, step: Step): Schema | undefined {
  if (step === ITEM) return itemsOf(schema);
  if (step === MAP_VALUE) {
    return typeof schema.additionalProperties === "object"
      ? schema.additionalProperties
      : undefined;
  }
  // A property may be called "constructor".
  return schema.properties && Object.hasOwn(schema.properties, step)
    ? schema.properties[step]
    : undefined;
}

export function childrenOf(schema: Schema): [Step, Schema][] {
  const steps: Step[] = [...Object.keys(schema.properties ?? {}), ITEM, MAP_VALUE];
  return steps.flatMap((step): [Step, Schema][] => {
    const child = childOf(schema, step);
    return child ? [[step, child]] : [];
  });
}

export function fieldPath(steps: readonly Step[]): string {
  const parts = steps.map((step) =>
    step === ITEM ? "[]" : step === MAP_VALUE ? ".*" : `.${step}`,
  );
  return parts.join("").replace(/^\./, "") || ".";
}

/** Spells out the fields that the server gives every resource, declared or not. */
export function withResourceFields(schema: Schema): Schema {
  const text: Schema = { type: "string" };
  const declared = childOf(schema, "metadata");
  const metadata: Schema = {
    type: "object",
    ...declared,
    properties: { name: text, generateName: text, ...declared?.properties },
  };
  return {
    ...schema,
    properties: { apiVersion: text, kind: text, ...schema.properties, metadata },
  };
}
