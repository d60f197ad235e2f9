import type { Rows, TextChange } from "./adapter.ts";
import { withDeadline } from "./deadline.ts";
import type { Change, DumpedRow, Range, Row, Store, Table } from "./store.ts";

/** PostgreSQL cannot index much more. Redis gets the same limit, so that data can move. */
const MAX_KEY_BYTES = 2500;
const DUMP_PAGE_ROWS = 500;

export class JsonStore implements Store {
  readonly #rows: Rows;

  constructor(rows: Rows) {
    this.#rows = rows;
  }

  async get<Value>(from: Table<Value>, id: string): Promise<Value | undefined> {
    const [value] = await this.getMany(from, [id]);
    return value;
  }

  async getMany<Value>(from: Table<Value>, ids: readonly string[]): Promise<(Value | undefined)[]> {
    if (ids.length === 0) return [];
    const found = await withDeadline(this.#rows.get(from, ids, Date.now()));
    return Array.from(found, (json) => (json === null ? undefined : (JSON.parse(json) as Value)));
  }

  async list<Value>(from: Table<Value>, range: Range = {}): Promise<Row<Value>[]> {
    const found = await withDeadline(this.#rows.list(from, range, Date.now()));
    return Array.from(found, ([id, json]) => ({ id, value: JSON.parse(json) as Value }));
  }

  count(of: Table<unknown>): Promise<number> {
    return withDeadline(this.#rows.count(of, Date.now()));
  }

  async write(changes: readonly Change[]): Promise<boolean> {
    if (changes.length === 0) return true;
    const now = Date.now();
    const encoded = changes.map((change) => encode(change, now));
    return withDeadline(this.#rows.write(encoded, now));
  }

  async *dump(): AsyncIterable<DumpedRow> {
    for (const table of await withDeadline(this.#rows.tables())) {
      let above: string | undefined;
      do {
        const range = { above, limit: DUMP_PAGE_ROWS };
        const page = await withDeadline(this.#rows.list(table, range, Date.now()));
        for (const [id, json, expiresAt] of page) {
          yield { table, id, value: JSON.parse(json), ...(expiresAt > 0 && { expiresAt }) };
        }
        above = page[DUMP_PAGE_ROWS - 1]?.[0];
      } while (above !== undefined);
    }
  }
}

function encode(change: Change, now: number): TextChange {
  const { kind, table } = change;
  const id = "id" in change ? change.id : "";
  const json = ("value" in change && JSON.stringify(change.value)) || "";
  if (kind !== "put") return { kind, table, id, json, expiresAt: 0 };

  if (json === "") throw new TypeError(`The value for ${id} in ${table} is not JSON.`);
  if (Buffer.byteLength(table + id) > MAX_KEY_BYTES) {
    throw new RangeError(`A table's name and a row's id may have ${MAX_KEY_BYTES} bytes together.`);
  }
  if (change.ttlMs === undefined) return { kind, table, id, json, expiresAt: 0 };
  const expiresAt = Math.max(1, Math.ceil(now + change.ttlMs));
  if (!Number.isSafeInteger(expiresAt)) throw new RangeError(`${change.ttlMs} is not a lifetime.`);
  return { kind, table, id, json, expiresAt };
}
