import { afterAll, describe } from "@jest/globals";
import { openMemoryStorage } from "../support/memory-storage.ts";
import { silentLog } from "../support/storage.ts";
import { queueContract } from "./queue-contract.ts";
import { storeContract } from "./store-contract.ts";

const storage = openMemoryStorage(silentLog);
afterAll(() => storage.close());

describe("store", () => {
  storeContract(() => storage);
});
describe("queue", () => {
  queueContract(() => storage);
});
