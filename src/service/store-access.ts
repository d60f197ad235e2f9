import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile, rm, writeFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import type { Logger } from "pino";
import { openStorage, type Storage } from "../storage/index.ts";
import type { KeyQueue } from "../storage/queue.ts";
import type { DumpedRow, Store } from "../storage/store.ts";
import type { Options } from "./settings.ts";

export type StorageAccess = Pick<Storage, "store" | "queue" | "close">;

interface Address {
  url: string;
  token: string;
}

interface Call {
  queue?: string;
  method: string;
  args: unknown[];
}

function addressFile(dataDir: string): string {
  return join(dataDir, "access.json");
}

/**
 * Only one process can open the embedded store, so the one that has it lends it to the terminal
 * commands: on loopback, to whoever can read the token in its folder. Returns how to stop.
 */
export async function lendStorage(storage: Storage, dataDir: string): Promise<() => Promise<void>> {
  const token = randomUUID();
  const routes = new Hono().use(bearerAuth({ token })).post("/", async (context) => {
    const { queue, method, args } = await context.req.json<Call>();
    if (method === "dump") {
      const rows: DumpedRow[] = [];
      for await (const row of storage.store.dump()) rows.push(row);
      return context.json({ result: rows });
    }
    const target = queue ? storage.queue(queue) : storage.store;
    return context.json({ result: await Reflect.get(target, method).apply(target, args) });
  });
  const server = serve({ fetch: routes.fetch, hostname: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const address: Address = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
  };
  await writeFile(addressFile(dataDir), JSON.stringify(address), { mode: 0o600 });
  return async () => {
    server.close();
    await rm(addressFile(dataDir), { force: true });
  };
}

/** The App's storage, whether or not the App is running. Undefined if it has none here yet. */
export async function reachStorage(
  settings: Options,
  log: Logger,
): Promise<StorageAccess | undefined> {
  if (settings.redisUrl) return openStorage({ ...settings, log });
  if (!existsSync(join(settings.dataDir, "embedded"))) return undefined;
  return (
    (await borrowStorage(settings.dataDir).catch(() => undefined)) ??
    openStorage({ ...settings, log })
  );
}

async function borrowStorage(dataDir: string): Promise<StorageAccess> {
  const { url, token }: Address = JSON.parse(await readFile(addressFile(dataDir), "utf8"));
  const call = async <Result>(method: string, args: unknown[], queue?: string): Promise<Result> => {
    const body = JSON.stringify({ queue, method, args: args.filter((arg) => arg !== undefined) });
    const response = await fetch(url, {
      method: "POST",
      body,
      headers: { authorization: `Bearer ${token}` },
    });
    if (!response.ok) throw new Error(`The running App's store answered ${response.status}`);
    return ((await response.json()) as { result: Result }).result;
  };
  const store: Store = {
    get: (...args) => call("get", args),
    getMany: async (...args) =>
      (await call<never[]>("getMany", args)).map((value) => value ?? undefined),
    list: (...args) => call("list", args),
    count: (...args) => call("count", args),
    write: (...args) => call("write", args),
    async *dump() {
      yield* await call<DumpedRow[]>("dump", []);
    },
  };
  const queue = (name: string): KeyQueue => ({
    wake: (...args) => call("wake", args, name),
    every: (...args) => call("every", args, name),
    depth: () => call("depth", [], name),
    work() {
      throw new Error("Only the App that has the embedded store can work its queues");
    },
  });
  await store.count("repos");
  return { store, queue, close: async () => {} };
}
