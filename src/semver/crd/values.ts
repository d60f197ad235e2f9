export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys, so that equal values have equal text. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? "";
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const entries = keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${entries.join(",")}}`;
}

/** Deep equality of JSON values, whatever the order of their keys. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, i) => same(item, b[i]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  for (const key in a) if (!Object.hasOwn(b, key) || !same(a[key], b[key])) return false;
  for (const key in b) if (!Object.hasOwn(a, key)) return false;
  return true;
}

/** The items of `from` that `others` lacks. */
export function without<T>(
  from: readonly T[],
  others: readonly T[],
  identify: (item: T) => string = canonical,
): T[] {
  const known = new Set(others.map((item) => identify(item)));
  return from.filter((item) => !known.has(identify(item)));
}

export function distinct<T>(items: Iterable<T>, identify: (item: T) => string = canonical): T[] {
  const firsts = new Map<string, T>();
  for (const item of items) firsts.getOrInsert(identify(item), item);
  return [...firsts.values()];
}

/** `Map.groupBy`, with a type that knows that no group is empty. */
export function groupBy<T>(
  items: Iterable<T>,
  identify: (item: T) => string,
): Map<string, [T, ...T[]]> {
  return Map.groupBy(items, (item) => identify(item)) as Map<string, [T, ...T[]]>;
}

export function omit(object: object, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

const MAX_REMEMBERED = 1000;

/** Generated CRDs repeat the same patterns and rules hundreds of times. */
export function remembered<Args extends unknown[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const results = new Map<string, Result>();
  return (...args) => {
    if (results.size > MAX_REMEMBERED) results.clear();
    return results.getOrInsertComputed(JSON.stringify(args), () => compute(...args));
  };
}
