import type { Logger } from "pino";
import { openStorage, type Storage } from "../storage/index.ts";
import { type Listener, listen } from "./listener.ts";
import { createLog, createRuntime } from "./runtime.ts";
import { type Role, startRole } from "./server.ts";
import { type Environment, isFirstRun, readOptions, readSettings } from "./settings.ts";
import { lendStorage } from "./store-access.ts";

export interface Service {
  /** Rejects if the process can no longer do its work, and otherwise never settles. */
  failure: Promise<never>;
  /** Lets running work finish. */
  close: () => Promise<void>;
}

interface Parts {
  storage: Storage;
  listener: Listener;
  log: Logger;
}

/** The App on its own storage or, on a first run, the set-up page that turns into it. */
export async function serve(env: Environment, role: Role): Promise<Service> {
  const options = readOptions(env);
  if (role !== "all" && !options.redisUrl) {
    throw new Error(
      `--role ${role} needs REDIS_URL, because only one process can use the embedded store.`,
    );
  }
  // Set-up saves the secrets on one machine, which is of no use to a group of processes.
  const setup = role === "all" && isFirstRun(options) && (await import("../setup/index.ts"));
  if (setup) await setup.announce(options);
  else readSettings(env);

  const log = createLog(options.logLevel);
  const listener = await listen(options);
  const storage = await openStorage({ ...options, log });
  const stopLending = options.redisUrl ? undefined : await lendStorage(storage, options.dataDir);
  const start = (): Promise<void> => run(env, role, { storage, listener, log });
  const failure = new Promise<never>((_, fail) => {
    void storage.lost?.then(({ message }) => fail(new Error(`${message}\nStart Bowsprit again.`)));
    if (setup) setup.offer(options, listener, () => start().catch(fail));
  });
  if (!setup) await Promise.race([start(), failure]);
  return {
    failure,
    async close(): Promise<void> {
      await Promise.all([listener.close(), stopLending?.()]);
      await storage.close();
    },
  };
}

async function run(env: Environment, role: Role, { storage, listener, log }: Parts): Promise<void> {
  const settings = readSettings(env);
  const { url } = await startRole(role, createRuntime(settings, storage, log), storage, listener);
  const where = settings.redisUrl ? "redis" : settings.dataDir;
  log.info({ url, role, storage: where }, "Bowsprit is running");
}
