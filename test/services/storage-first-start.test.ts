import { existsSync, readdirSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { openStorage } from "../../src/storage/index.ts";
import { startStuckProcess, until } from "../storage/helpers.ts";
import { silentLog } from "../support/storage.ts";

test("a kill during the very first start leaves a folder that works", async () => {
  const dataDir = await mkdtemp(join(tmpdir(), "bowsprit-first ü "));
  const folder = join(dataDir, "embedded");
  const unfinished = () => readdirSync(folder).filter((name) => name.startsWith("unfinished"));
  const first = startStuckProcess({ dataDir });
  await until(() => existsSync(folder) && unfinished().length > 0);
  await first.kill();

  const storage = await openStorage({ dataDir, log: silentLog });
  try {
    expect(await storage.ready()).toBe(true);
    expect(unfinished()).toEqual([]);
  } finally {
    await storage.close();
    await rm(dataDir, { recursive: true });
  }
});
