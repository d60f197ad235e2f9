import { createPostgresBackend, runMigrations } from "bullmq";
import type { Logger } from "pino";
import type { Adapter, BullConnections } from "../adapter.ts";
import { Database } from "./database.ts";
import { claimFolder } from "./folder.ts";
import { embeddedRows, ROWS_SCHEMA } from "./rows.ts";

const UPKEEP_INTERVAL_MS = 60_000;

/** Nothing reads BullMQ's event log, which would be most of the rows written. */
const DROP_EVENTS = `
CREATE OR REPLACE FUNCTION bullmq.publish_event(p_queue text, p_event text, p_data jsonb)
RETURNS bigint LANGUAGE sql IMMUTABLE AS 'SELECT 0::bigint'`;

/** The folder has one owner, so whatever was running has died. */
const RELEASE_JOBS = `
UPDATE bullmq.job SET state = 'waiting', lock_token = NULL, locked_until_ms = NULL
WHERE state = 'active'`;

const QUEUE_NAMES = "SELECT DISTINCT queue FROM bullmq.job";

export async function openEmbedded(dataDir: string, log: Logger): Promise<Adapter> {
  const folder = await claimFolder(dataDir);
  const database = new Database(folder.claim, log);
  // If the record of starting or ending a job is lost, the job only runs again: no need to wait.
  const worker = database.pool({ durable: false });
  const producer = database.pool({ durable: true });
  const close = (): Promise<void> => database.close().finally(folder.release);
  try {
    await runMigrations(worker);
    await producer.query([ROWS_SCHEMA, DROP_EVENTS, RELEASE_JOBS].join(";"));
  } catch (cause) {
    await close();
    const reason = (cause as Error).message;
    throw new Error(`Cannot open the database in ${folder.claim.path}: ${reason}`, { cause });
  }

  // PGlite has no background processes to do this.
  const upkeep = setInterval(() => {
    Promise.all([worker.query("VACUUM (TRUNCATE false)"), worker.query("CHECKPOINT")]).catch(
      (err: unknown) => log.warn({ err }, "Could not tidy the embedded database"),
    );
  }, UPKEEP_INTERVAL_MS).unref();

  return {
    rows: embeddedRows(worker, producer),
    bull: {
      backend: createPostgresBackend as BullConnections["backend"],
      producer,
      worker,
      async queueNames() {
        const { rows } = await worker.query<{ queue: string }>(QUEUE_NAMES, []);
        return rows.map(({ queue }) => queue);
      },
    },
    lost: database.lost,
    close() {
      clearInterval(upkeep);
      return close();
    },
  };
}
