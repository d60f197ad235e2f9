import { hasFormat } from "../formats.ts";
import { matches } from "../patterns.ts";

/** An error that CEL itself raises, such as reading a missing field. It fails the rule. */
export class CelError {}

/** Our evaluator cannot be sure what the API server would do. */
export class Undecided {}

export class Optional {
  static readonly NONE = new Optional(undefined);
  readonly value: unknown;

  constructor(value: unknown) {
    this.value = value;
  }
}

type Overload = (args: unknown[]) => unknown;

const MAX_VALUE_LENGTH = 10_000;

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return "list";
  if (value instanceof Map) return "map";
  return value instanceof Optional ? "optional" : typeof value;
}

/** Overloads by their argument types. Any other use of the function is undecided. */
function overloads(table: Record<string, (...args: never[]) => unknown>): Overload {
  return (args) => {
    const result = table[args.map(typeOf).join(" ")]?.(...(args as never[]));
    const isHuge =
      typeof result === "number"
        ? !(Math.abs(result) <= Number.MAX_SAFE_INTEGER)
        : (typeof result === "string" || Array.isArray(result)) && result.length > MAX_VALUE_LENGTH;
    if (result === undefined || isHuge) throw new Undecided();
    return result;
  };
}

function equal(a: unknown, b: unknown): boolean {
  if (a instanceof Optional && b instanceof Optional) {
    return a === Optional.NONE || b === Optional.NONE ? a === b : equal(a.value, b.value);
  }
  if (a instanceof Map && b instanceof Map) {
    return (
      a.size === b.size && [...a].every(([key, value]) => b.has(key) && equal(value, b.get(key)))
    );
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return false;
    if (a.every((item, index) => equal(item, b[index]))) return true;
    // Order counts in some list types only.
    if (a.every((item) => b.some((other) => equal(item, other)))) throw new Undecided();
    return false;
  }
  if (typeof a !== typeof b || typeof a === "object") throw new Undecided();
  return a === b;
}

function ordering(holds: (a: number, b: number) => boolean): Overload {
  return overloads({ "number number": holds });
}

function onStrings(apply: (text: string, argument: string) => unknown): Overload {
  return overloads({ "string string": apply });
}

function anyFormat(...formats: string[]): Overload {
  return overloads({
    string: (text: string) => {
      const results = formats.map((format) => hasFormat({ format }, text));
      return results.includes(true) || (results.includes(undefined) ? undefined : false);
    },
  });
}

export function seconds(duration: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+)([smh])$/.exec(duration) ?? [];
  return amount === undefined ? undefined : Number(amount) * 60 ** "smh".indexOf(unit);
}

function required({ value }: Optional): unknown {
  if (value === undefined) throw new CelError();
  return value;
}

export const FUNCTIONS = new Map<string, Overload>(
  Object.entries({
    "[list]": (items) => items,
    "==": ([a, b]) => equal(a, b),
    "!=": ([a, b]) => !equal(a, b),
    "<": ordering((a, b) => a < b),
    "<=": ordering((a, b) => a <= b),
    ">": ordering((a, b) => a > b),
    ">=": ordering((a, b) => a >= b),
    "-_": overloads({ number: (value: number) => -value }),
    "!_": overloads({ boolean: (value: boolean) => !value }),
    "+": overloads({
      "number number": (a: number, b: number) => a + b,
      "string string": (a: string, b: string) => a + b,
    }),
    "-": overloads({ "number number": (a: number, b: number) => a - b }),
    "*": overloads({ "number number": (a: number, b: number) => a * b }),
    "%": overloads({ "number number": (a: number, b: number) => a % b }),
    in: ([item, collection]) => {
      if (collection instanceof Map) return collection.has(item);
      if (!Array.isArray(collection)) throw new Undecided();
      return collection.some((other) => equal(item, other));
    },
    size: overloads({
      string: (text: string) => Array.from(text).length,
      list: (list: unknown[]) => list.length,
      map: (map: Map<string, unknown>) => map.size,
    }),
    startsWith: onStrings((text, prefix) => text.startsWith(prefix)),
    endsWith: onStrings((text, suffix) => text.endsWith(suffix)),
    contains: onStrings((text, part) => text.includes(part)),
    split: onStrings((text, separator) => (separator ? text.split(separator) : undefined)),
    matches: onStrings((text, pattern) => matches(pattern, text)),
    lowerAscii: overloads({
      string: (text: string) => text.replace(/[A-Z]/g, (c) => c.toLowerCase()),
    }),
    type: overloads({
      string: () => "type string",
      number: (value: number) => (Number.isInteger(value) ? "type int" : undefined),
    }),
    duration: overloads({ string: seconds }),
    isIP: anyFormat("ipv4", "ipv6"),
    isCIDR: anyFormat("cidr"),
    isURL: anyFormat("uri"),
    hasValue: overloads({ optional: (optional: Optional) => optional !== Optional.NONE }),
    value: overloads({ optional: required }),
    orValue: ([optional, fallback]) => {
      if (!(optional instanceof Optional)) throw new Undecided();
      return optional.value ?? fallback;
    },
  } satisfies Record<string, Overload>),
);
