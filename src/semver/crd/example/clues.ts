import { type Expression, parseCel } from "../cel/parse.ts";
import { formatSample } from "../formats.ts";
import type { Schema } from "../model.ts";
import { findMatch } from "../patterns.ts";
import { distinct, remembered } from "../values.ts";

/** Field names and values that a check mentions. They steer the search for a value. */
export type Clues = readonly unknown[];

const MAX_STRING_LENGTH = 1100;
/** Values that rules commonly ask for, and some that they commonly refuse. */
const COMMON_STRINGS = [
  "a",
  "1",
  "Example",
  "192.0.2.1",
  "192.0.2.0/24",
  "https://example.com/",
  "1h",
  "",
  "!",
];

/** What to try in order to pass or fail one check of a schema. */
export function cluesFor(schema: Schema, check: string): Clues {
  switch (check) {
    case "allOf":
    case "anyOf":
    case "oneOf":
    case "not":
      return [schema[check] ?? []].flat().flatMap(cluesInBranch);
    case "required":
      return schema.required ?? [];
    case "minProperties":
    case "maxProperties":
      return [...Object.keys(schema.properties ?? {}), ...around(schema[check])];
    case "x-kubernetes-list-type":
      return Object.keys(schema.items?.properties ?? {});
    default: {
      const isRule = schema["x-kubernetes-validations"]?.some(({ rule }) => rule === check);
      return isRule ? cluesInRule(check) : Object.hasOwn(schema, check) ? limitsOf(schema) : [];
    }
  }
}

function cluesInBranch(branch: Schema): unknown[] {
  const { properties = {}, required = [], allOf = [], anyOf = [], oneOf = [], not, items } = branch;
  const inside = [
    ...Object.values(properties),
    ...allOf,
    ...anyOf,
    ...oneOf,
    not ?? [],
    items ?? [],
  ];
  const own = [...Object.keys(properties), ...required, ...limitsOf(branch)];
  return [...own, ...inside.flat().flatMap(cluesInBranch)];
}

const cluesInRule = remembered((rule: string): Clues => {
  const expression = parseCel(rule);
  return expression ? cluesInExpression(expression) : [];
});

function cluesInExpression(node: Expression): unknown[] {
  if (node.kind === "variable") return [];
  if (node.kind === "select") return [...cluesInExpression(node.from), new Name(node.field)];
  if (node.kind === "literal") {
    if (typeof node.value === "number") return around(node.value);
    return typeof node.value === "string" ? [node.value] : [];
  }
  return node.args.flatMap((argument) =>
    node.name === "matches" && argument.kind === "literal"
      ? matching(String(argument.value), 1)
      : cluesInExpression(argument),
  );
}

/** An identifier, which may name a field but is no value to try. */
class Name {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export function mentions(clues: Clues, name: string): boolean {
  return clues.some((clue) => (clue instanceof Name ? clue.text : clue) === name);
}

function around(limit: number | undefined): number[] {
  return limit === undefined ? [] : [limit, limit + 1, limit - 1];
}

function matching(pattern: string | undefined, minLength: number): string[] {
  const match = pattern && minLength < MAX_STRING_LENGTH && findMatch(pattern, null, minLength);
  return typeof match === "object" ? [match.text] : [];
}

/** Values at the edges of what a schema allows. A number may also stand for a length. */
function limitsOf(schema: Schema): unknown[] {
  const { minimum, maximum, multipleOf, minLength, maxLength, minItems, maxItems } = schema;
  return [
    ...(schema.enum ?? []),
    ...[formatSample(schema) ?? []].flat(),
    ...matching(schema.pattern, Math.max(minLength ?? 0, 1)),
    ...[minimum, maximum, multipleOf, minLength, maxLength, minItems, maxItems].flatMap(around),
  ];
}

/** Scalars to try for a schema, the most natural first. Not all of them are valid. */
export function* scalars(schema: Schema, clues: Clues): Generator {
  if (schema.enum?.length) return yield* schema.enum;
  if (schema.type === "boolean") return yield* [true, false];
  const isText = schema.type !== "integer" && schema.type !== "number";
  yield isText ? "example" : 1;
  const branches = (["allOf", "anyOf", "oneOf"] as const).flatMap((key) => cluesFor(schema, key));
  const hints = [schema.default, ...clues, ...limitsOf(schema), ...branches];
  const numbers = distinct([...hints.filter((hint) => typeof hint === "number"), 2, 0, -1, 0.5]);
  if (isText) {
    const texts = distinct([
      ...hints.filter((hint) => typeof hint === "string"),
      ...COMMON_STRINGS,
    ]);
    yield* texts;
    for (const length of numbers) {
      if (Number.isInteger(length) && length > 0 && length < MAX_STRING_LENGTH) {
        yield "a".repeat(length);
        yield* matching(schema.pattern, length);
      }
    }
    yield* texts.flatMap((text) => [`${text}a`, `a${text}`, `${text.slice(0, -1)}1`]);
  }
  if (schema.type !== "string") yield* numbers.filter((number) => Math.abs(number) < 2 ** 53);
}
