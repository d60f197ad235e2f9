import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startSandbox } from "../src/sandbox/index.ts";
import { People } from "../src/sandbox/people.ts";
import { createLog } from "../src/service/runtime.ts";
import { startApp } from "../src/service/server.ts";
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
  const settings = readSettings({ ...sandbox.settings, HOST: "127.0.0.1", PORT: "0" });
  const app = await startApp(settings, storage, log);
  try {
    await seed(app.runtime);
    const people = new People(sandbox.url);
    const before = (await people.requests()).length;
    const cells: string[] = [];
    for (const [, path] of PAGES) cells.push(await time(app.url + path));
    return [...cells, String((await people.requests()).length - before)];
  } finally {
    await app.close();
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
