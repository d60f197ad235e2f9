import type { Logger } from "pino";
import type { ConfigReader } from "../config/reader.ts";
import type { GitHubApp } from "../github/app.ts";
import type { Storage } from "../storage/index.ts";
import type { Store } from "../storage/store.ts";
import type { Metrics } from "../service/metrics.ts";
import type { Settings } from "../service/settings.ts";
import type { Burst } from "./burst.ts";

/** What every part of the running App shares. */
export interface Runtime {
  settings: Settings;
  app: GitHubApp;
  store: Store;
  queue: Storage["queue"];
  burst: Burst;
  configReader: ConfigReader;
  log: Logger;
  metrics: Metrics;
  now: () => number;
}
