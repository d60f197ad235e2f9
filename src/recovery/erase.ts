import { DAY } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { repos } from "../reconcile/tables.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { type Change, type DumpedRow, remove, table } from "../storage/store.ts";

/** Long enough to undo a mistake, or to install the App where a repository was transferred. */
const GRACE = DAY;
const ROWS_PER_WRITE = 500;

/** Ids of installations and of repositories can be equal, and a login can be a number. */
const BY_INSTALLATION = ["membership", "open-reviews", "comment-times", "repos-of", "rebuilds"];
const NOT_BY_REPOSITORY = [
  ...BY_INSTALLATION,
  "installations",
  "missed-deliveries",
  "pulls-by",
  "pulls-waiting-for",
  "repo-ids",
];

interface Doomed {
  repos: Set<number>;
  installations: Set<number>;
  buildsets: Set<string>;
}

/** Deletes all that is stored about repositories which the App has lost for a day. */
export async function erase({ store, log, now }: Runtime): Promise<RunOutcome> {
  const rows = (await store.list(repos)).map(({ value }) => value);
  const gone = rows.filter(({ pause }) => pause?.reason === "gone" && now() - pause.since >= GRACE);
  if (gone.length === 0) return { kind: "done" };
  const doomed: Doomed = {
    repos: new Set(gone.map(({ id }) => id)),
    installations: new Set(gone.map(({ installationId }) => installationId)),
    buildsets: new Set(),
  };
  for (const row of rows) {
    if (!doomed.repos.has(row.id)) doomed.installations.delete(row.installationId);
  }
  for await (const row of store.dump()) {
    if (row.table.startsWith("buildsets-of:") && isDoomed(row, doomed))
      doomed.buildsets.add(row.value as string);
  }

  // What leads to other rows goes last, so that a run which is cut short can be repeated.
  const last: Change[] = [];
  const batch: Change[] = [];
  for await (const row of store.dump()) {
    if (!isDoomed(row, doomed)) continue;
    const leadsOn = row.table === repos || row.table.startsWith("buildsets-of:");
    (leadsOn ? last : batch).push(remove(table(row.table), row.id));
    if (batch.length === ROWS_PER_WRITE) await store.write(batch.splice(0));
  }
  await store.write([...batch, ...last]);
  log.info({ repoIds: [...doomed.repos] }, "Deleted the data of repositories that are gone");
  return { kind: "done" };
}

/** A row's owner starts its table's suffix or else its id, or is named in its value. */
function isDoomed({ table: name, id, value }: DumpedRow, doomed: Doomed): boolean {
  const [family = "", suffix = id] = name.split(":");
  const [first = "", second, third] = suffix.split("/");
  const owner = Number(/^\d+$/.exec(first));
  if (BY_INSTALLATION.includes(family) && doomed.installations.has(owner)) return true;
  if (family === "repo-ids" || family === "repos-of") return doomed.repos.has(value as number);
  if (family === "merge-queues" || family === "merge-enrolled") {
    return second === "shared"
      ? doomed.installations.has(Number(third))
      : doomed.repos.has(Number(second));
  }
  return (
    doomed.repos.has((value as { repoId?: number } | null)?.repoId ?? 0) ||
    doomed.buildsets.has(buildsetIdIn(id)) ||
    (!NOT_BY_REPOSITORY.includes(family) && doomed.repos.has(owner))
  );
}

/** A log is kept under `BUILDSET-JOB/ATTEMPT`. */
function buildsetIdIn(id: string): string {
  return id.replace(/-\d+\/\d+$/, "");
}
