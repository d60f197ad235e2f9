import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile, rm, writeFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import type { Logger } from "pino";
import { openStorage, type Storage } from "../storage/index.ts";
import type { KeyQueue } from "../storage/queue.ts";
import type { DumpedRow, Store } from "../storage/store.ts";
import type { Options } from "./settings.ts";

export type StorageAccess = Pick<Storage, "store" | "queue" | "queued" | "close">;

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
    if (method === "dump") return context.body(ReadableStream.from(dumpLines(storage.store)));
    if (method === "queued") return context.json({ result: await storage.queued() });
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

/** The empty line at the end shows that no row is missing. */
async function* dumpLines(store: Store): AsyncIterable<Buffer> {
  for await (const row of store.dump()) yield Buffer.from(`${JSON.stringify(row)}\n`);
  yield Buffer.from("\n");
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

async function* dumpedRows(answer: Promise<Response>): AsyncIterable<DumpedRow> {
  const input = Readable.from((await answer).body ?? []);
  for await (const line of createInterface({ input })) {
    if (line === "") return;
    yield JSON.parse(line);
  }
  throw new Error("The running App stopped before it had given all of its data");
}

async function borrowStorage(dataDir: string): Promise<StorageAccess> {
  const { url, token }: Address = JSON.parse(await readFile(addressFile(dataDir), "utf8"));
  const send = async (method: string, args: unknown[], queue?: string): Promise<Response> => {
    const body = JSON.stringify({ queue, method, args: args.filter((arg) => arg !== undefined) });
    const response = await fetch(url, {
      method: "POST",
      body,
      headers: { authorization: `Bearer ${token}` },
    });
    if (!response.ok) throw new Error(`The running App's store answered ${response.status}`);
    return response;
  };
  const call = async <Result>(...request: Parameters<typeof send>): Promise<Result> =>
    ((await (await send(...request)).json()) as { result: Result }).result;
  const store: Store = {
    get: (...args) => call("get", args),
    getMany: async (...args) =>
      (await call<never[]>("getMany", args)).map((value) => value ?? undefined),
    list: (...args) => call("list", args),
    count: (...args) => call("count", args),
    write: (...args) => call("write", args),
    dump: () => dumpedRows(send("dump", [])),
  };
  const queue = (name: string): KeyQueue => ({
    wake: (...args) => call("wake", args, name),
    every: (...args) => call("every", args, name),
    depth: () => call("depth", [], name),
    draining: new AbortController().signal,
    work() {
      throw new Error("Only the App that has the embedded store can work its queues");
    },
  });
  await store.count("repos");
  return { store, queue, queued: () => call("queued", []), close: async () => {} };
}
