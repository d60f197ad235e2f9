import { inspect } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { Redis } from "ioredis";
import { pino } from "pino";
import { type RedisServer, startRedis } from "../../bench/support/redis.ts";
import { openStorage, type Storage } from "../../src/storage/index.ts";
import { redisRows } from "../../src/storage/redis/rows.ts";
import { put } from "../../src/storage/store.ts";
import { done, gate, until } from "../storage/helpers.ts";
import { queueContract } from "../storage/queue-contract.ts";
import { restartContract } from "../storage/restart-contract.ts";
import { storeContract } from "../storage/store-contract.ts";

const NOT_CONNECTED = /isn't writeable|max retries/;

const cleanups: (() => unknown)[] = [];
const logged: string[] = [];
const log = pino({}, { write: (line) => void logged.push(line) });

async function newServer(settings?: Record<string, string>) {
  const server = await startRedis(settings);
  cleanups.unshift(() => server.stop());
  return server;
}

async function open(redisUrl: string) {
  const storage = await openStorage({ redisUrl, dataDir: "unused", log });
  cleanups.unshift(() => storage.close());
  return storage;
}

function clientOf(server: RedisServer) {
  const client = new Redis(server.url);
  cleanups.unshift(() => client.disconnect());
  return client;
}

function record(storage: Storage) {
  const queue = storage.queue("outage");
  const runs: string[] = [];
  queue.work(async (key) => (runs.push(key), done), 2);
  return { queue, runs };
}

afterAll(async () => {
  for (const cleanup of cleanups) await cleanup();
});

describe("contract", () => {
  let server: RedisServer;
  let storage: Storage;
  beforeAll(async () => {
    server = await newServer();
    storage = await open(server.url);
  });

  describe("store", () => {
    storeContract(() => storage);
  });
  describe("queue", () => {
    queueContract(() => storage);
  });
  describe("restart", () => {
    restartContract(async () => ({ redisUrl: (await newServer()).url, dataDir: "unused" }));
  });

  test("every key has the prefix", async () => {
    const keys = await clientOf(server).keys("*");
    expect(new Set(keys.map((key) => key.split(":")[0]))).toEqual(new Set(["bowsprit"]));
  });
});

test("expired rows that nobody reads leave no key behind", async () => {
  const client = clientOf(await newServer());
  const rows = redisRows(client);
  const change = { kind: "put" as const, table: "t", json: "1" };
  const early = Array.from({ length: 2500 }, (_, id) => ({
    ...change,
    id: `${id}`,
    expiresAt: 10,
  }));
  await rows.write([...early, { ...change, id: "late", expiresAt: 20 }], 0);
  await rows.removeExpired(10);
  expect(await client.zcard("bowsprit:ids:t")).toBe(1);
  await rows.removeExpired(20);
  expect(await client.keys("*")).toEqual([]);
});

describe("outages", () => {
  test("calls fail while Redis is down, and all goes on when it is back", async () => {
    const server = await newServer();
    const storage = await open(server.url);
    const { queue, runs } = record(storage);
    await storage.store.write([put("t", "a", 1)]);
    await queue.wake("before", { delayMs: 500 });

    await server.kill();
    await expect(storage.store.write([put("t", "a", 2)])).rejects.toThrow(NOT_CONNECTED);
    await expect(queue.wake("refused")).rejects.toThrow(NOT_CONNECTED);
    const openedWhileDown = storage.queue("late");
    openedWhileDown.work(async (key) => (runs.push(key), done), 1);
    expect(await storage.ready()).toBe(false);

    await server.restart();
    await until(() => storage.ready());
    await queue.wake("after");
    await openedWhileDown.wake("late");
    await until(() => runs.length === 3);
    expect(runs.toSorted()).toEqual(["after", "before", "late"]);
    expect(await storage.store.get("t", "a")).toBe(1);
  });

  test("calls fail while Redis hangs", async () => {
    const server = await newServer();
    const storage = await open(server.url);
    const { queue, runs } = record(storage);
    server.freeze();
    await Promise.all(
      [queue.wake("a"), storage.store.get("t", "a"), open(server.url)].map((call) =>
        expect(call).rejects.toThrow(/no answer in 4 s/),
      ),
    );
    server.thaw();
    await until(() => storage.ready());
    await queue.wake("after");
    await until(() => runs.includes("after"));
  });

  test("a run that ends during an outage still comes back", async () => {
    const server = await newServer();
    const storage = await open(server.url);
    const queue = storage.queue("outage");
    const { open: finish, opened } = gate();
    let runs = 0;
    queue.work(
      async () => (++runs > 1 ? done : opened.then(() => ({ kind: "again", afterMs: 1 }))),
      1,
    );
    await queue.wake("a");
    await until(() => runs === 1);
    await server.kill();
    finish();
    await server.restart();
    await until(() => runs === 2);
    expect(await storage.ready()).toBe(true);
  });

  test("schedules outlive a Redis that lost its data", async () => {
    const server = await newServer({ appendonly: "no" });
    const { queue, runs } = record(await open(server.url));
    await queue.every("sweep", 50);
    await server.restart();
    runs.length = 0;
    await until(() => runs.length >= 3);
    expect(runs[0]).toBe("sweep");
  });

  test("closing does not wait for a Redis that is down", async () => {
    const server = await newServer();
    const storage = await open(server.url);
    const { queue, runs } = record(storage);
    await queue.wake("a");
    await until(() => runs.length === 1);
    await server.kill();
    await expect(storage.close()).resolves.toBeUndefined();
  });
});

describe("REDIS_URL", () => {
  let host: string;
  beforeAll(async () => {
    host = new URL((await newServer({ requirepass: "hunter2/#" })).url).host;
  });

  test("takes an encoded password, a database and stray spaces", async () => {
    expect(await (await open(` redis://:hunter2%2F%23@${host}/3\r\n`)).ready()).toBe(true);
  });

  test.each([
    ["redis://:hunter2@HOST", /Cannot use Redis at 127.0.0.1:\d+ .*WRONGPASS/],
    ["redis://HOST", /NOAUTH/],
    ["redis://:hunter2%2F%23@HOST/99", /DB index is out of range/],
    ["redis://:hunter2/#@HOST", /must look like/],
    ["redis://:hunter2%@HOST", /must look like/],
    ["http://:hunter2@HOST", /must look like/],
    ["HOST", /must look like/],
  ])("%s is refused with its cause and no password", async (url, message) => {
    const error = await open(url.replace("HOST", host)).catch((error) => error);
    expect(error.message).toMatch(message);
    expect(inspect(error, { depth: 9 }) + logged.join()).not.toContain("hunter2");
  });

  test("names a server that is not there", async () => {
    const server = await newServer();
    await server.kill();
    await expect(open(server.url)).rejects.toThrow(/Cannot use Redis at .*ECONNREFUSED/);
  });

  test.each([
    [{}, []],
    [{ appendonly: "no" }, [expect.stringContaining("appendonly yes")]],
    [{ "maxmemory-policy": "allkeys-lru" }, [expect.stringContaining("noeviction")]],
  ])("warns only of real risks in %j", async (settings, warnings) => {
    const { url } = await newServer(settings);
    logged.length = 0;
    await open(url);
    expect(logged.filter((line) => JSON.parse(line).level === 40)).toEqual(warnings);
  });
});
