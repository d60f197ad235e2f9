import { type Logger, pino } from "pino";
import { ConfigReader } from "../config/reader.ts";
import { features } from "../features/registry.ts";
import { GitHubApp } from "../github/app.ts";
import { Burst } from "../reconcile/burst.ts";
import { readOnly } from "../reconcile/explain.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { startReconciling } from "../reconcile/workers.ts";
import { startRecovering } from "../recovery/index.ts";
import type { Storage } from "../storage/index.ts";
import type { Store } from "../storage/store.ts";
import { Metrics } from "./metrics.ts";
import { setTimeCheck } from "../text/time-check.ts";
import { limitMatchingTime } from "./matching-time.ts";
import type { Settings } from "./settings.ts";

/** Errors are logged by message and stack alone: some carry a whole webhook or request. */
export const serializers = {
  err: ({ name, message, stack }: Error): object => ({ type: name, message, stack }),
};

export function createLog(level: string): Logger {
  return pino({ level, serializers });
}

export function createRuntime(
  settings: Settings,
  storage: Pick<Storage, "store" | "queue">,
  log: Logger,
  now: () => number = Date.now,
): Runtime {
  const metrics = new Metrics();
  return {
    settings,
    app: new GitHubApp(settings, { now, onAnswer: (...answer) => metrics.countAnswer(...answer) }),
    store: storage.store,
    queue: (name) => metrics.watchQueue(name, storage.queue(name)),
    burst: new Burst(),
    metrics,
    configReader: new ConfigReader(features),
    log,
    now,
  };
}

/** For the terminal commands that only look. Without a store, it is as if the store were empty. */
export function readOnlyRuntime(settings: Settings, store: Store | undefined): Runtime {
  const queue = (): never => {
    throw new Error("This command queues nothing");
  };
  return createRuntime(settings, { store: readOnly(store), queue }, createLog("silent"));
}

export async function startWorkers(runtime: Runtime): Promise<void> {
  setTimeCheck(limitMatchingTime());
  startReconciling(runtime);
  await Promise.all([
    startRecovering(runtime),
    ...features.map(async (feature) => feature.start?.(runtime)),
  ]);
}

/** Until GitHub has said who the App is, its own echoes cannot be told from other events. */
export function introduce({ app, log }: Runtime): void {
  app.login().then(
    (login) => log.info({ login }, "Signed in to GitHub"),
    (error: unknown) =>
      log.warn({ err: error }, "Could not sign in to GitHub. Check APP_ID and the private key"),
  );
}
