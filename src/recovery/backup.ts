import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { THREAD_QUEUE } from "../reconcile/inbox.ts";
import { about, FORMAT, migrate, UNFINISHED } from "../storage/format.ts";
import type { Storage } from "../storage/index.ts";
import type { QueuedKey } from "../storage/queue.ts";
import { type Change, type DumpedRow, put, type Store, table } from "../storage/store.ts";
import { milestones } from "./tables.ts";

/** A backup is gzipped JSON lines: a header, then rows, then queued keys. */
const header = z.object({ bowspritBackup: z.int().min(1) });

const BYTES_PER_WRITE = 500_000;

export interface Counts {
  rows: number;
  keys: number;
}

/** The file appears only once it is whole and on disk. */
export async function backUp(
  storage: Pick<Storage, "store" | "queued">,
  path: string,
): Promise<Counts> {
  const counts = { rows: 0, keys: 0 };
  async function* entries(): AsyncIterable<object> {
    // A store that was emptied under the running App has no format row until the next start.
    yield { bowspritBackup: (await storage.store.get(about, "format")) ?? FORMAT };
    // Work that ends during the dump, or begins during it, may be left half done in the rows.
    const queued = await storage.queued();
    for await (const row of storage.store.dump()) {
      if (row.table === about) continue;
      const [family, key = ""] = row.table.split(":");
      if (family === "inbox") queued.push({ queue: THREAD_QUEUE, key });
      counts.rows++;
      yield row;
    }
    queued.push(...(await storage.queued()));
    const distinct = new Map(queued.map((work) => [`${work.queue}/${work.key}`, work]));
    counts.keys = distinct.size;
    yield* distinct.values();
  }
  async function* lines(): AsyncIterable<string> {
    for await (const entry of entries()) yield `${JSON.stringify(entry)}\n`;
  }
  const partial = `${path}.${process.pid}.partial`;
  try {
    const file = createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true });
    await pipeline(lines, createGzip(), file);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
  return counts;
}

async function* entriesOf(path: string): AsyncIterable<unknown> {
  const input = new PassThrough();
  // A failure reaches the lines through `input`.
  pipeline(createReadStream(path), createGunzip(), input).catch(() => {});
  for await (const line of createInterface({ input })) yield JSON.parse(line);
}

/** Reads the whole file, whose checksum shows a cut or any other damage. Returns its format. */
export async function checkBackup(path: string): Promise<number> {
  let format: number | undefined;
  try {
    for await (const entry of entriesOf(path)) format ??= header.parse(entry).bowspritBackup;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) throw error;
    format = undefined;
  }
  if (!format) throw new Error(`${path} is cut off, is damaged, or is not a Bowsprit backup.`);
  if (format > FORMAT)
    throw new Error(`${path} has format ${format}, from a newer Bowsprit. Upgrade this one first.`);
  return format;
}

async function refuseIfInUse(store: Store): Promise<void> {
  for await (const row of store.dump()) {
    if (row.table !== about)
      throw new Error("The store is not empty. Restore into a new data folder or an empty Redis.");
  }
}

export async function restore(
  storage: Pick<Storage, "store" | "queue">,
  path: string,
  format: number,
): Promise<Counts> {
  const { store } = storage;
  await refuseIfInUse(store);
  await store.write([put(about, "format", UNFINISHED)]);
  const counts = { rows: 0, keys: 0 };
  const batch: Change[] = [];
  let size = 0;
  for await (const entry of entriesOf(path) as AsyncIterable<DumpedRow | QueuedKey>) {
    if ("queue" in entry) {
      // A run that comes early asks again for the time that it needs.
      await storage.queue(entry.queue).wake(entry.key, { background: true });
      counts.keys++;
    } else if ("table" in entry) {
      const { id, value, expiresAt } = entry;
      batch.push(put(table(entry.table), id, value, expiresAt && expiresAt - Date.now()));
      counts.rows++;
      size += JSON.stringify(entry).length;
      if (size < BYTES_PER_WRITE) continue;
      await store.write(batch.splice(0));
      size = 0;
    }
  }
  await store.write([
    ...batch,
    put(milestones, "restored", Date.now()),
    put(about, "format", format),
  ]);
  await migrate(store);
  return counts;
}
