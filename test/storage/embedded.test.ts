import { chmod, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { openStorage, type Storage } from "../../src/storage/index.ts";
import { put } from "../../src/storage/store.ts";
import { createTestDataDir, openTestStorage, silentLog } from "../support/storage.ts";
import { queueContract } from "./queue-contract.ts";
import { restartContract } from "./restart-contract.ts";
import { storeContract } from "./store-contract.ts";

let storage: Storage;
const folders: string[] = [];

async function emptyPlace() {
  const dataDir = await createTestDataDir();
  folders.push(dataDir);
  return { dataDir };
}

beforeAll(async () => {
  storage = await openTestStorage();
});
afterAll(async () => {
  await storage.close();
  for (const folder of folders) await rm(folder, { recursive: true });
});

describe("store", () => {
  storeContract(() => storage);
});
describe("queue", () => {
  queueContract(() => storage);
});
describe("restart", () => {
  restartContract(emptyPlace);
});

test("the folder is private and has one owner at a time", async () => {
  const options = { ...(await emptyPlace()), log: silentLog };
  const folder = join(options.dataDir, "embedded");
  await chmod(folder, 0o755);
  const first = await openStorage(options);
  try {
    expect((await stat(folder)).mode & 0o777).toBe(0o700);
    await expect(openStorage(options)).rejects.toThrow(/Another Bowsprit process is using/);
    expect(await first.ready()).toBe(true);

    await writeFile(join(folder, "owner"), "a process that found the lock stale");
    await expect(first.store.write([put("t", "a", 1)])).rejects.toThrow(/has taken over/);
    expect(await first.ready()).toBe(false);
  } finally {
    await first.close();
  }
});

test("a data folder that cannot be made is named", async () => {
  const dataDir = join((await emptyPlace()).dataDir, "file");
  await writeFile(dataDir, "");
  await expect(openStorage({ dataDir, log: silentLog })).rejects.toThrow(/BOWSPRIT_DATA_DIR/);
});
