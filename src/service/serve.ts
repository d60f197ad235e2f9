import { openStorage } from "../storage/index.ts";
import { createLog } from "./runtime.ts";
import { type RunningApp, startApp } from "./server.ts";
import type { Settings } from "./settings.ts";
import { lendStorage } from "./store-access.ts";

/** The App on its own storage. Closing it lets running work finish. */
export async function serve(settings: Settings): Promise<RunningApp> {
  const log = createLog(settings.logLevel);
  const storage = await openStorage({ ...settings, log });
  const app = await startApp(settings, storage, log);
  const stopLending = settings.redisUrl ? undefined : await lendStorage(storage, settings.dataDir);
  log.info(
    { url: app.url, storage: settings.redisUrl ? "redis" : settings.dataDir },
    "Bowsprit is running",
  );
  return {
    ...app,
    async close(): Promise<void> {
      await Promise.all([app.close(), stopLending?.()]);
      await storage.close();
    },
  };
}
