import { fsyncSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { PGlite, parse, protocol } from "@electric-sql/pglite";

const { serialize } = protocol;

const SETTINGS = {
  search_path: "bullmq",
  shared_buffers: "16MB",
  min_wal_size: "32MB",
  // Filling a new log file with zeros takes 16 MB of buffers, which the allocator then keeps.
  wal_init_zero: "off",
  // The default, fdatasync, does nothing in PGlite.
  wal_sync_method: "fsync",
  // Commits reach the disk in groups, by `flush`.
  synchronous_commit: "off",
  // Each statement is planned once, perhaps while its table is empty, and must suit a full one.
  plan_cache_mode: "force_generic_plan",
  enable_seqscan: "off",
  enable_bitmapscan: "off",
};

/** Writing a log message with `flush` set takes every earlier commit to disk with it. */
const FLUSH = `
SELECT pg_logical_emit_message(false, '', '', flush => true)
WHERE pg_current_wal_insert_lsn() > pg_current_wal_flush_lsn()`;

export interface Postgres {
  query(text: string, params?: readonly unknown[]): Promise<unknown[]>;
  flush(): Promise<unknown>;
  close(): Promise<void>;
}

export async function startPostgres(
  dataDir: string,
  notify: (channel: string, payload: string) => void,
): Promise<Postgres> {
  // V8's optimising compiler would cost 50 MB for a tenth more throughput. This is process-wide.
  setFlagsFromString("--no-wasm-dynamic-tiering");
  setFlagsFromString("--no-wasm-tier-up");
  const pglite = await PGlite.create({
    dataDir,
    startParams: [
      ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
      ...Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
    ],
    extensions: {
      fsync: {
        name: "fsync",
        setup: async (_pglite, options) => ({
          emscriptenOpts: { ...options, preRun: [...options.preRun, addFsync] },
        }),
      },
    },
  });
  pglite.onNotification(notify);
  const query = preparedQueries(pglite);
  return { query, flush: () => query(FLUSH, []), close: () => pglite.close() };
}

interface FileSystems {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd: number }) => number } };
}

/** Emscripten's file system leaves fsync out. */
function addFsync({ NODEFS }: FileSystems): void {
  NODEFS.stream_ops.fsync = ({ nfd }) => {
    fsyncSync(nfd);
    return 0;
  };
}

/** PGlite's own `query` parses and plans each time, which costs more than running does. */
function preparedQueries(pglite: PGlite): Postgres["query"] {
  const names = new Map<string, string>();
  const exchange = async (...parts: Uint8Array[]): Promise<unknown[]> => {
    const replies = await pglite.execProtocolStream(Buffer.concat(parts), { syncToFs: false });
    return parse.parseResults(replies, pglite.parsers).at(-1)?.rows ?? [];
  };
  return async (text, params) => {
    if (!params) return exchange(serialize.query(text));
    const name = names.get(text) ?? `statement${names.size}`;
    if (!names.has(text)) {
      await exchange(serialize.parse({ name, text }), serialize.sync());
      names.set(text, name);
    }
    return exchange(
      serialize.bind({ statement: name, values: params.map(toText) }),
      serialize.describe({ type: "P" }),
      serialize.execute({}),
      serialize.sync(),
    );
  };
}

function toText(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  if (typeof value === "string") return value;
  if (!Array.isArray(value)) return JSON.stringify(value);
  return `{${value.map((item) => `"${String(item).replace(/["\\]/g, "\\$&")}"`).join(",")}}`;
}
