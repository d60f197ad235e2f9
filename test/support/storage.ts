import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { lock } from "proper-lockfile";
import { openStorage, type Storage } from "../../src/storage/index.ts";

export const silentLog = pino({ level: "silent" });

/** A fresh embedded storage. Closing it deletes it. */
export async function openTestStorage(log = silentLog): Promise<Storage> {
  const dataDir = await createTestDataDir();
  const storage = await openStorage({ dataDir, log });
  return {
    ...storage,
    async close() {
      await storage.close();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}

/** A data folder with an empty database. Copying one is far quicker than creating one. */
export async function createTestDataDir(): Promise<string> {
  const dataDir = await mkdtemp(join(tmpdir(), "bowsprit-test-"));
  await cp(await template(), dataDir, { recursive: true });
  return dataDir;
}

/** Made once for each set of dependencies and schema, by whichever jest worker comes first. */
async function template() {
  const hash = createHash("sha256").update(String(userInfo().uid));
  for (const input of ["package-lock.json", "src/storage/embedded/rows.ts"]) {
    hash.update(await readFile(new URL(`../../${input}`, import.meta.url)));
  }
  const path = join(tmpdir(), `bowsprit-template-${hash.digest("hex").slice(0, 16)}`);
  if (existsSync(path)) return path;

  const retries = { retries: 600, factor: 1, minTimeout: 100 };
  const unlock = await lock(path, { realpath: false, retries });
  try {
    if (!existsSync(path)) {
      const dataDir = await mkdtemp(`${path}-`);
      await (await openStorage({ dataDir, log: silentLog })).close();
      await rename(dataDir, path);
    }
  } finally {
    await unlock();
  }
  return path;
}
