import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Sandbox, startSandbox } from "../sandbox/index.ts";
import { People } from "../sandbox/people.ts";
import { createLog } from "../service/runtime.ts";
import { startApp, WEBHOOK_PATH } from "../service/server.ts";
import { readSettings } from "../service/settings.ts";
import { openStorage, type Storage } from "../storage/index.ts";
import type { Stage } from "./example.ts";
import { examples } from "./examples/index.ts";
import { createPages } from "./pages/index.ts";

export interface DemoOptions {
  /** The pages' port. A free one by default. */
  port?: number;
  /** Makes the folder for the App's store, which `close` removes. */
  createDataDir?: () => Promise<string>;
}

export interface Demo extends Stage {
  /** The sandbox, with its pages. */
  url: string;
  /** The pull request to start at. */
  pullUrl: string;
  appUrl: string;
  close(): Promise<void>;
}

async function settle(sandbox: Sandbox, storage: Storage): Promise<void> {
  // The App's last write may send one more webhook, so both must be quiet twice in a row.
  for (let quiet = 0; quiet < 2; await sleep(10)) {
    await sandbox.settled();
    quiet = (await storage.idle()) ? quiet + 1 : 0;
  }
}

async function populate(stage: Stage): Promise<void> {
  for (const example of examples) {
    const repo = await stage.people.createRepo(example.fullName, example.repo);
    await stage.settled();
    await example.populate(repo, stage);
  }
  await stage.settled();
}

/** The real App and the sandbox on loopback. No setting comes from the environment. */
export async function startDemo({
  port,
  createDataDir = () => mkdtemp(join(tmpdir(), "bowsprit-demo-")),
}: DemoOptions = {}): Promise<Demo> {
  const cleanups: (() => Promise<void>)[] = [];
  const close = async (): Promise<void> => {
    for (const cleanUp of cleanups.splice(0).reverse()) await cleanUp();
  };
  try {
    const sandbox = await startSandbox({
      port,
      extend: (routes, world) => routes.route("/", createPages(world, examples)),
    });
    cleanups.push(() => sandbox.close());
    const dataDir = await createDataDir();
    cleanups.push(() => rm(dataDir, { recursive: true, force: true }));
    const settings = readSettings({
      ...sandbox.settings,
      HOST: "127.0.0.1",
      PORT: "0",
      BOWSPRIT_DATA_DIR: dataDir,
      BOWSPRIT_COMMENT_RATE: "off",
    });
    const log = createLog("warn");
    const storage = await openStorage({ dataDir, log });
    cleanups.push(() => storage.close());
    const app = await startApp(settings, storage, log);
    cleanups.push(() => app.close());
    sandbox.webhookUrl = app.url + WEBHOOK_PATH;
    const stage: Stage = {
      people: new People(sandbox.url),
      settled: () => settle(sandbox, storage),
    };
    await populate(stage);
    const pullUrl = `${sandbox.url}/${examples[0].fullName}/pull/1`;
    return { ...stage, url: sandbox.url, pullUrl, appUrl: app.url, close };
  } catch (error) {
    await close();
    throw error;
  }
}
