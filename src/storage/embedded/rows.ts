import type { Rows } from "../adapter.ts";
import type { Pool } from "./database.ts";

/** Names and ids are bytea, which sorts by bytes and may hold NUL. Values are JSON as written. */
export const ROWS_SCHEMA = `
CREATE SCHEMA IF NOT EXISTS bowsprit;

CREATE TABLE IF NOT EXISTS bowsprit.rows (
  name bytea, id bytea, json text NOT NULL, expires_at bigint, PRIMARY KEY (name, id)
);

CREATE INDEX IF NOT EXISTS rows_expiry ON bowsprit.rows (expires_at) WHERE expires_at IS NOT NULL;

CREATE OR REPLACE FUNCTION bowsprit.write(
  now bigint, kinds text[], names bytea[], ids bytea[], jsons text[], expiries bigint[]
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE change record;
BEGIN
  IF 'require' = ANY (kinds) THEN
    IF EXISTS (
      SELECT FROM unnest(kinds, names, ids, jsons) AS wanted (kind, name, id, json)
      WHERE kind = 'require' AND wanted.json <> coalesce((
        SELECT json FROM bowsprit.rows
        WHERE name = wanted.name AND id = wanted.id AND (expires_at <= now) IS NOT TRUE
      ), '')
    ) THEN RETURN false; END IF;
  END IF;
  FOR change IN
    SELECT * FROM unnest(kinds, names, ids, jsons, expiries) AS t (kind, name, id, json, expiry)
  LOOP
    IF change.kind = 'put' THEN
      INSERT INTO bowsprit.rows VALUES (change.name, change.id, change.json, nullif(change.expiry, 0))
      ON CONFLICT (name, id) DO UPDATE SET json = excluded.json, expires_at = excluded.expires_at;
    ELSIF change.kind = 'remove' THEN
      DELETE FROM bowsprit.rows WHERE name = change.name AND id = change.id;
    ELSIF change.kind = 'clear' THEN
      DELETE FROM bowsprit.rows WHERE name = change.name;
    END IF;
  END LOOP;
  RETURN true;
END $$`;

const LIVE_ROWS = "bowsprit.rows WHERE name = $1 AND (expires_at <= $2) IS NOT TRUE";
const GET = `
SELECT (SELECT json FROM ${LIVE_ROWS} AND id = wanted) AS json FROM unnest($3::bytea[]) AS wanted`;
const LIST = `
SELECT encode(id, 'hex') AS hex, json, expires_at FROM ${LIVE_ROWS} AND id >= $3 AND id < $4`;
const LIST_UP = `${LIST} ORDER BY id LIMIT $5`;
const LIST_DOWN = `${LIST} ORDER BY id DESC LIMIT $5`;
const COUNT = `SELECT count(*) FROM ${LIVE_ROWS}`;
const WRITE = "SELECT bowsprit.write($1, $2, $3, $4, $5, $6) AS written";
const TABLES = "SELECT encode(name, 'hex') AS hex FROM bowsprit.rows GROUP BY name";
const REMOVE_EXPIRED = "DELETE FROM bowsprit.rows WHERE expires_at <= $1";

/** UTF-8 never holds this byte. */
const ABOVE_ALL = "\\xff";

const toBytea = (text: string): string => `\\x${Buffer.from(text).toString("hex")}`;
const fromHex = (hex: string): string => Buffer.from(hex, "hex").toString();

export function embeddedRows(quick: Pool, durable: Pool): Rows {
  return {
    async get(table, ids, now) {
      const params = [toBytea(table), now, ids.map(toBytea)];
      const { rows } = await quick.query<{ json: string | null }>(GET, params);
      return rows.map((row) => row.json);
    },
    async list(table, { above, below, limit, reverse }, now) {
      const lowest = toBytea(above === undefined ? "" : `${above}\0`);
      const end = below === undefined ? ABOVE_ALL : toBytea(below);
      const { rows } = await quick.query<{ hex: string; json: string; expires_at: number | null }>(
        reverse ? LIST_DOWN : LIST_UP,
        [toBytea(table), now, lowest, end, limit],
      );
      return rows.map((row) => [fromHex(row.hex), row.json, row.expires_at ?? 0]);
    },
    async count(table, now) {
      const { rows } = await quick.query<{ count: number }>(COUNT, [toBytea(table), now]);
      return rows[0]?.count ?? 0;
    },
    async write(changes, now) {
      const { rows } = await durable.query<{ written: boolean }>(WRITE, [
        now,
        changes.map((change) => change.kind),
        changes.map((change) => toBytea(change.table)),
        changes.map((change) => toBytea(change.id)),
        changes.map((change) => change.json),
        changes.map((change) => change.expiresAt),
      ]);
      return rows[0]?.written === true;
    },
    async tables() {
      const { rows } = await quick.query<{ hex: string }>(TABLES, []);
      return rows.map((row) => fromHex(row.hex));
    },
    async removeExpired(now) {
      await quick.query(REMOVE_EXPIRED, [now]);
    },
  };
}
