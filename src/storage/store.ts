declare const rowType: unique symbol;

/** A named set of JSON rows, ordered by the bytes of their ids. */
export type Table<Value> = string & { readonly [rowType]?: Value };

export function table<Value>(...nameParts: (string | number)[]): Table<Value> {
  return nameParts.join(":");
}

export interface Row<Value> {
  id: string;
  value: Value;
}

/** Both bounds are exclusive. `reverse` lists from the highest id down. */
export interface Range {
  above?: string;
  below?: string;
  limit?: number;
  reverse?: boolean;
}

export type Change =
  | { kind: "put"; table: string; id: string; value: unknown; ttlMs?: number }
  | { kind: "remove"; table: string; id: string }
  | { kind: "clear"; table: string }
  | { kind: "require"; table: string; id: string; value: unknown };

export function put<Value>(into: Table<Value>, id: string, value: Value, ttlMs?: number): Change {
  return { kind: "put", table: into, id, value, ttlMs };
}

export function remove(from: Table<unknown>, id: string): Change {
  return { kind: "remove", table: from, id };
}

export function clear(whole: Table<unknown>): Change {
  return { kind: "clear", table: whole };
}

/** Lets a write through only if the row still holds `value`, or is absent for `undefined`. */
export function requireRow<Value>(of: Table<Value>, id: string, value: Value | undefined): Change {
  return { kind: "require", table: of, id, value };
}

export interface DumpedRow extends Row<unknown> {
  table: string;
  expiresAt?: number;
}

/** Durable storage. Every call settles within a deadline, and expired rows are never returned. */
export interface Store {
  get<Value>(from: Table<Value>, id: string): Promise<Value | undefined>;
  getMany<Value>(from: Table<Value>, ids: readonly string[]): Promise<(Value | undefined)[]>;
  list<Value>(from: Table<Value>, range?: Range): Promise<Row<Value>[]>;
  count(of: Table<unknown>): Promise<number>;
  /** Applies all changes in order, or none and returns false if a `requireRow` does not hold. */
  write(changes: readonly Change[]): Promise<boolean>;
  dump(): AsyncIterable<DumpedRow>;
}

/** Replaces a row by a function of itself, again if another writer came between. */
export async function update<Value>(
  store: Store,
  of: Table<Value>,
  id: string,
  next: (current: Value | undefined) => Value,
  ttlMs?: number,
): Promise<Value> {
  for (;;) {
    const current = await store.get(of, id);
    const value = next(structuredClone(current));
    if (await store.write([requireRow(of, id, current), put(of, id, value, ttlMs)])) return value;
  }
}

/** An id that sorts as its number does. */
export function sortable(value: number): string {
  return String(value).padStart(16, "0");
}
