// A child process: builds an empty database in a scratch folder, then moves it into place whole.
import { closeSync, existsSync, fsyncSync, openSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";

function flush(path: string): void {
  const descriptor = openSync(path, "r");
  fsyncSync(descriptor);
  closeSync(descriptor);
}

const [scratch, target] = process.argv.slice(2) as [string, string];
const postgres = await PGlite.create(scratch);
await postgres.close();

for (const name of readdirSync(scratch, { recursive: true, encoding: "utf8" })) {
  flush(join(scratch, name));
}
flush(scratch);
// The child of a start that was killed may have finished first.
if (!existsSync(target)) renameSync(scratch, target);
flush(dirname(target));
