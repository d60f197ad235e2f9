import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "../model/time.ts";
import { type Sandbox, startSandbox } from "../sandbox/index.ts";
import { People } from "../sandbox/people.ts";
import { createLog } from "../service/runtime.ts";
import { startApp, WEBHOOK_PATH } from "../service/server.ts";
import { readSettings, type Settings } from "../service/settings.ts";
import { openStorage, type Storage } from "../storage/index.ts";
import { PretendCi } from "./ci.ts";
import { DemoClock } from "./clock.ts";
import type { Stage } from "./example.ts";
import { examples } from "./examples/index.ts";
import { createPages } from "./pages/index.ts";
import { APP_PATH } from "./pages/layout.ts";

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

function createStage(sandbox: Sandbox, storage: Storage, clock: DemoClock, ci: PretendCi): Stage {
  const settled = (): Promise<void> => settle(sandbox, storage);
  return {
    people: new People(sandbox.url),
    ci,
    settled,
    playJobs: () => ci.playOut(settled),
    async skipTo(minutesAgo) {
      await settled();
      clock.skipTo(Date.now() - minutesAgo * MINUTE);
    },
  };
}

async function createSettings(sandbox: Sandbox, ci: PretendCi, dataDir: string): Promise<Settings> {
  const { file, env } = ci.settings(sandbox.url);
  const executors = join(dataDir, "executors.yml");
  await writeFile(executors, file);
  return readSettings({
    ...sandbox.settings,
    ...env,
    HOST: "127.0.0.1",
    PORT: "0",
    BOWSPRIT_DATA_DIR: dataDir,
    BOWSPRIT_COMMENT_RATE: "off",
    BOWSPRIT_EXECUTORS: executors,
  });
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
  const clock = new DemoClock();
  const ci = new PretendCi(clock);
  let appUrl = "";
  try {
    const sandbox = await startSandbox({
      port,
      now: clock.now,
      extend(routes, world) {
        ci.mount(routes);
        routes.get(APP_PATH, (context) => context.redirect(appUrl));
        routes.route("/", createPages(world, examples));
      },
    });
    cleanups.push(() => sandbox.close());
    const dataDir = await createDataDir();
    cleanups.push(() => rm(dataDir, { recursive: true, force: true }));
    const settings = await createSettings(sandbox, ci, dataDir);
    const log = createLog("warn");
    const storage = await openStorage({ dataDir, log });
    cleanups.push(() => storage.close());
    const app = await startApp(settings, storage, log, clock.now);
    cleanups.push(() => app.close());
    sandbox.webhookUrl = app.url + WEBHOOK_PATH;
    appUrl = app.url;
    const stage = createStage(sandbox, storage, clock, ci);
    await populate(stage);
    clock.skipTo(Infinity);
    const pullUrl = `${sandbox.url}/${examples[0].fullName}/pull/1`;
    return { ...stage, url: sandbox.url, pullUrl, appUrl, close };
  } catch (error) {
    await close();
    throw error;
  }
}
