import { evaluateRule } from "../cel/evaluate.ts";
import { Optional, seconds, Undecided } from "../cel/functions.ts";
import { readsOldSelf } from "../cel/tokens.ts";
import { checkedFormat, hasFormat } from "../formats.ts";
import type { CelRule, Schema } from "../model.ts";
import { matches } from "../patterns.ts";
import { canonical, distinct, isObject, same } from "../values.ts";
import {
  ANYTHING,
  effective,
  OutOfWork,
  type Path,
  schemaUnder,
  stored,
  valueAt,
} from "./resource.ts";

export interface Failure {
  at: Path;
  /** The keyword, or the CEL rule. */
  check: string;
  /** False when the server might accept the value after all. */
  certain: boolean;
  /** The schema that the value fails, for clues to what would pass. */
  schema: Schema;
}

/** True, false, or undefined when in doubt. */
type Verdict = boolean | undefined;

/** Judges values as the API server does, within a budget of work. */
export class Validator {
  /** Counted in steps and not in time, so that the same input always gives the same examples. */
  workLeft = 0;

  readonly spend = (): void => {
    if (--this.workLeft < 0) throw new OutOfWork();
  };

  /** `previous` is the stored value, when this is an update. */
  failures(schema: Schema, value: unknown, previous?: unknown): Failure[] {
    return this.#visit(schema, stored(schema, value), stored(schema, previous), []);
  }

  #visit(declared: Schema, value: unknown, previous: unknown, at: Path): Failure[] {
    this.spend();
    const schema = effective(declared);
    if (schema === ANYTHING) return [];
    const verdicts: [string, Verdict][] =
      value === null
        ? [["type", (schema.nullable && !schema.enum && !hasCombinator(schema)) || undefined]]
        : [
            ...ownChecks(schema, value),
            ...this.#combinators(schema, value),
            ...this.#rules(schema, value, previous),
          ];
    if (schema !== declared) {
      const isResource = ["apiVersion", "kind"].every((key) => valueAt(value, [key]) !== undefined);
      verdicts.push(["x-kubernetes-embedded-resource", isResource]);
    }
    const own = verdicts
      .filter(([, verdict]) => verdict !== true)
      .map(([check, verdict]) => ({ at, check, certain: verdict === false, schema }));
    const missing = (isObject(value) ? (schema.required ?? []) : [])
      .filter((name) => valueAt(value, [name]) === undefined)
      .map((name) => ({ at: [...at, name], check: "required", certain: true, schema }));
    const inside = entriesOf(value).flatMap(([key, item]) => {
      const child = schemaUnder(schema, key);
      return child
        ? this.#visit(child, item, counterpart(schema, previous, key, item), [...at, key])
        : [];
    });
    const failures = [...own, ...missing, ...inside];
    // The server accepted the CRD, so it has found the formats in its defaults valid.
    const isDefault =
      failures.length > 0 &&
      schema.default !== undefined &&
      same(value, stored(schema, schema.default));
    return isDefault ? failures.filter(({ check }) => check !== "format") : failures;
  }

  #combinators(schema: Schema, value: unknown): [string, Verdict][] {
    if (!hasCombinator(schema)) return [];
    const passes = (branch: Schema): Verdict => {
      const failures = this.#visit(branch, value, undefined, []);
      return failures.length === 0 || (failures.some(({ certain }) => certain) ? false : undefined);
    };
    const passing = (branches: Schema[] | undefined, least: number, most = Infinity): Verdict => {
      if (!branches?.length) return true;
      const verdicts = branches.map(passes);
      const surely = verdicts.filter((verdict) => verdict === true).length;
      const possibly = verdicts.filter((verdict) => verdict !== false).length;
      if (surely > most || possibly < least) return false;
      return (surely >= least && possibly <= most) || undefined;
    };
    return [
      ["allOf", passing(schema.allOf, schema.allOf?.length ?? 0)],
      ["anyOf", passing(schema.anyOf, 1)],
      ["oneOf", passing(schema.oneOf, 1, 1)],
      ["not", passing(schema.not && [schema.not], 0, 0)],
    ];
  }

  #rules(schema: Schema, value: unknown, previous: unknown): [string, Verdict][] {
    const rules = schema["x-kubernetes-validations"] ?? [];
    if (rules.length === 0) return [];
    const self = asCel(schema, value);
    const old = previous === undefined || previous === null ? undefined : asCel(schema, previous);
    const passes = ({ rule, optionalOldSelf }: CelRule): Verdict => {
      if (old === undefined && !optionalOldSelf && readsOldSelf(rule)) return true;
      // To CEL a whole value in a `number` field is a double, which the evaluator cannot tell.
      if (/\btype\s*\(/.test(rule) && JSON.stringify(schema).includes('"number"')) return undefined;
      const optional = old === undefined ? Optional.NONE : new Optional(old);
      const variables = new Map([
        ["self", self],
        ["oldSelf", optionalOldSelf ? optional : old],
      ]);
      return evaluateRule(rule, variables, this.spend);
    };
    return rules.map((rule) => [rule.rule, passes(rule)]);
  }
}

function hasCombinator({ allOf, anyOf, oneOf, not }: Schema): boolean {
  return Boolean(allOf ?? anyOf ?? oneOf ?? not);
}

function entriesOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}

/** What an item or field was before an update. Only a map list's items can be traced. */
function counterpart(
  schema: Schema,
  previous: unknown,
  key: string | number,
  item: unknown,
): unknown {
  if (typeof key === "string") return valueAt(previous, [key]);
  if (schema["x-kubernetes-list-type"] !== "map" || !Array.isArray(previous)) return undefined;
  return previous.find((other) => identityIn(schema, other) === identityIn(schema, item));
}

function identityIn(list: Schema, item: unknown): string {
  const keys = list["x-kubernetes-list-map-keys"];
  return canonical(keys ? keys.map((key) => valueAt(item, [key])) : item);
}

function ownChecks(schema: Schema, value: unknown): [string, Verdict][] {
  const isListed = !schema.enum?.length || schema.enum.some((allowed) => same(allowed, value));
  return [["type", hasType(schema, value)], ["enum", isListed], ...checksByType(schema, value)];
}

function hasType(schema: Schema, value: unknown): boolean {
  const actual = Array.isArray(value)
    ? "array"
    : Number.isInteger(value)
      ? "integer"
      : typeof value;
  if (schema["x-kubernetes-int-or-string"]) return actual === "integer" || actual === "string";
  return (
    !schema.type || schema.type === actual || (schema.type === "number" && actual === "integer")
  );
}

function checksByType(schema: Schema, value: unknown): [string, Verdict][] {
  const sized = (what: "Length" | "Items" | "Properties", size: number): [string, Verdict][] => [
    [`min${what}`, size >= (schema[`min${what}`] ?? 0)],
    [`max${what}`, size <= (schema[`max${what}`] ?? Infinity)],
  ];
  if (typeof value === "number") return numberChecks(schema, value);
  if (typeof value === "string") {
    return [
      ...sized("Length", Array.from(value).length),
      ["pattern", !schema.pattern || matches(schema.pattern, value)],
      ["format", hasFormat(schema, value)],
    ];
  }
  if (Array.isArray(value)) {
    const mayRepeat = (schema["x-kubernetes-list-type"] ?? "atomic") === "atomic";
    const isUnique = distinct(value, (item) => identityIn(schema, item)).length === value.length;
    return [...sized("Items", value.length), ["x-kubernetes-list-type", mayRepeat || isUnique]];
  }
  if (!isObject(value)) return [];
  const isClosed = schema.additionalProperties === false;
  return [
    ...sized("Properties", Object.keys(value).length),
    ["additionalProperties", !isClosed || undefined],
  ];
}

function numberChecks(schema: Schema, value: number): [string, Verdict][] {
  const { minimum = -Infinity, maximum = Infinity, multipleOf } = schema;
  // The server rounds a fractional limit on an integer, and tolerates small remainders.
  const exactly = (limit: number, holds: boolean): Verdict =>
    Number.isInteger(value) && !Number.isInteger(limit) && Math.abs(value - limit) < 1
      ? undefined
      : holds;
  const isWhole = Number.isInteger(value) && Number.isInteger(multipleOf);
  return [
    ["minimum", exactly(minimum, schema.exclusiveMinimum ? value > minimum : value >= minimum)],
    ["maximum", exactly(maximum, schema.exclusiveMaximum ? value < maximum : value <= maximum)],
    ["multipleOf", !multipleOf || (isWhole ? value % multipleOf === 0 : undefined)],
    ["format", hasFormat(schema, value)],
  ];
}

const NOT_STRINGS_IN_CEL = new Set(["byte", "date", "datetime", "duration"]);

function asCel(schema: Schema, value: unknown): unknown {
  if (value === null) return new Undecided();
  if (typeof value === "string" && NOT_STRINGS_IN_CEL.has(checkedFormat(schema) ?? "")) {
    return (schema.format === "duration" ? seconds(value) : undefined) ?? new Undecided();
  }
  if (typeof value !== "object") return value;
  const entries = entriesOf(value).map(([key, item]): [unknown, unknown] => [
    key,
    asCel(schemaUnder(schema, key) ?? {}, item),
  ]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : new Map(entries);
}
