import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { lock } from "proper-lockfile";
import type { Claim } from "./messages.ts";

const UNFINISHED = "unfinished-";

/** A killed owner's lock goes stale in 3 s. A second process waits a little longer than that. */
const LOCK_OPTIONS = {
  stale: 3000,
  update: 1000,
  retries: { retries: 45, factor: 1, minTimeout: 100 },
  // The database thread notices a new owner sooner, by the owner file.
  onCompromised: (): void => {},
};

export interface Folder {
  claim: Claim;
  release: () => Promise<void>;
}

/** Takes sole ownership of the database under `dataDir`, creating it on the first start. */
export async function claimFolder(dataDir: string): Promise<Folder> {
  const folder = resolve(dataDir, "embedded");
  const release = await lockFolder(folder);
  const claim = {
    path: join(folder, "postgres"),
    ownerFile: join(folder, "owner"),
    owner: randomUUID(),
  };
  try {
    await writeFile(claim.ownerFile, claim.owner);
    if (!existsSync(claim.path)) await createDatabase(folder, claim);
  } catch (error) {
    await release();
    throw error;
  }
  return { claim, release };
}

async function lockFolder(folder: string): Promise<() => Promise<void>> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await chmod(folder, 0o700);
    const unlock = await lock(folder, { ...LOCK_OPTIONS, lockfilePath: join(folder, "lock") });
    // Unlocking fails only when the lock is no longer ours, or will go stale by itself.
    return () => unlock().catch(() => {});
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new Error(
      code === "ELOCKED"
        ? `Another Bowsprit process is using ${folder}. Stop it, choose another ` +
            "BOWSPRIT_DATA_DIR, or set REDIS_URL to run several processes."
        : `Cannot keep data in ${folder} (BOWSPRIT_DATA_DIR): ${message}`,
      { cause },
    );
  }
}

/** Builds it aside and moves it into place whole, so that a kill leaves nothing half made. */
async function createDatabase(folder: string, { path, owner }: Claim): Promise<void> {
  const scratch = join(folder, UNFINISHED + owner);
  const script = createRequire(import.meta.url).resolve("#built/storage/embedded/create.js");
  await promisify(execFile)(process.execPath, [script, scratch]);
  for (const name of await readdir(scratch, { recursive: true })) await flush(join(scratch, name));
  await flush(scratch);
  await rename(scratch, path);
  await flush(folder);

  for (const name of await readdir(folder)) {
    if (!name.startsWith(UNFINISHED)) continue;
    await rm(join(folder, name), { recursive: true, force: true, maxRetries: 5 });
  }
}

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
