import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { startSandbox } from "../src/sandbox/index.ts";
import { People } from "../src/sandbox/people.ts";
import { createRoutes } from "../src/service/routes.ts";
import { createLog, createRuntime } from "../src/service/runtime.ts";
import { readSettings } from "../src/service/settings.ts";
import { openStorage } from "../src/storage/index.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { JOB_RUNS, OPEN_PULLS, PAGES, seed } from "./support/history.ts";
import { startRedis } from "./support/redis.ts";

const SAMPLES = 40;

/** The median and the 95th percentile, over HTTP, after one request that loads the code. */
async function time(url: string): Promise<string> {
  const times: number[] = [];
  for (let sample = 0; sample <= SAMPLES; sample++) {
    const start = performance.now();
    const response = await fetch(url);
    await response.text();
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    if (sample > 0) times.push(performance.now() - start);
  }
  times.sort((one, other) => one - other);
  return [0.5, 0.95].map((share) => times[Math.ceil(share * SAMPLES) - 1]?.toFixed(1)).join(" / ");
}

/** One cell for each page, and last the number of requests to GitHub. */
async function measure(redisUrl: string | undefined): Promise<string[]> {
  const dataDir = await mkdtemp(join(tmpdir(), "bowsprit-bench-"));
  const log = createLog("warn");
  const sandbox = await startSandbox();
  const storage = await openStorage({ redisUrl, dataDir, log });
  // No worker runs, so any request to GitHub is a page's.
  const runtime = createRuntime(readSettings(sandbox.settings), storage, log);
  const server = serve({
    fetch: createRoutes(runtime, storage).fetch,
    hostname: "127.0.0.1",
    port: 0,
  });
  try {
    await once(server, "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await seed(runtime);
    const cells: string[] = [];
    for (const [, path] of PAGES) cells.push(await time(url + path));
    return [...cells, String((await new People(sandbox.url).requests()).length)];
  } finally {
    server.close();
    await storage.close();
    await sandbox.close();
    await rm(dataDir, { recursive: true, force: true });
  }
}

export async function run(): Promise<void> {
  const embedded = await measure(undefined);
  const redis = await startRedis();
  const onRedis = await measure(redis.url).finally(() => redis.stop());
  const names = [...PAGES.map(([name]) => name), "Requests to GitHub, in all"];
  const rows = names.map((name, index) => [name, embedded[index] ?? "", onRedis[index] ?? ""]);
  console.log(
    `One repository with ${OPEN_PULLS} open pull requests and ${JOB_RUNS} job runs. ` +
      `Milliseconds, median / 95th percentile of ${SAMPLES}.\n`,
  );
  console.log(markdownTable(["Page", "Embedded", "Redis"], rows));
}
