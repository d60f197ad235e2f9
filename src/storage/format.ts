import { type Change, type DumpedRow, put, requireRow, type Store, table } from "./store.ts";

/**
 * Returns what a row has to become, or nothing if it needs no change. It is given every row, and
 * may be given one again that it has changed, so it must know its own results.
 */
export type Migration = (row: DumpedRow) => Change[];

/** The first leads from format 1 to format 2. Never change or remove one that was released. */
const MIGRATIONS: readonly Migration[] = [];

export const FORMAT = MIGRATIONS.length + 1;

/** The format of a store that a restore has begun to fill. */
export const UNFINISHED = 0;

/** Its one row is `format`. */
export const about = table<number>("storage");

export async function stampIfEmpty(store: Store, format = FORMAT): Promise<void> {
  if ((await store.get(about, "format")) !== undefined) return;
  await store.write([requireRow(about, "format", undefined), put(about, "format", format)]);
}

/** Brings the data up to the newest format. It is safe to kill, and to run in several processes. */
export async function migrate(store: Store, migrations = MIGRATIONS): Promise<void> {
  const newest = migrations.length + 1;
  await stampIfEmpty(store, newest);
  for (;;) {
    const found = (await store.get(about, "format")) ?? newest;
    if (found === newest) return;
    const migration = migrations[found - 1];
    if (!migration) throw new Error(whyUnreadable(found, newest));
    const isUnchanged = requireRow(about, "format", found);
    let isComplete = true;
    for await (const row of store.dump()) {
      const changes = migration(structuredClone(row));
      if (changes.length === 0) continue;
      const asRead = requireRow(table(row.table), row.id, row.value);
      if (!(await store.write([isUnchanged, asRead, ...changes]))) isComplete = false;
    }
    if (isComplete) await store.write([isUnchanged, put(about, "format", found + 1)]);
  }
}

function whyUnreadable(found: number, newest: number): string {
  return found === UNFINISHED
    ? "A restore into this store did not finish. Empty the store, and restore again."
    : `The stored data has format ${found}, written by a newer Bowsprit. This one reads format ` +
        `${newest}: upgrade Bowsprit, or restore a backup made before the upgrade.`;
}
