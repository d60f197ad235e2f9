import { isRefusal } from "../github/errors.ts";
import { fullName, type RepoRef } from "../model/thread.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { createLog, createRuntime, readOnlyRuntime } from "../service/runtime.ts";
import { readSettings } from "../service/settings.ts";
import { reachStorage } from "../service/store-access.ts";

/** The App as the environment sets it up, able to read its store and to change nothing in it. */
export async function withReadOnlyRuntime<Result>(
  use: (runtime: Runtime) => Promise<Result>,
): Promise<Result> {
  const settings = readSettings(process.env);
  const storage = await reachStorage(settings, createLog("silent"));
  try {
    return await use(readOnlyRuntime(settings, storage?.store));
  } finally {
    await storage?.close();
  }
}

/** The App as the environment sets it up, with its store and queues. */
export async function withRuntime<Result>(
  use: (runtime: Runtime) => Promise<Result>,
): Promise<Result> {
  const settings = readSettings(process.env);
  const log = createLog("silent");
  const storage = await reachStorage(settings, log);
  if (!storage)
    throw new Error("The App has no store here. Check REDIS_URL and BOWSPRIT_DATA_DIR.");
  try {
    return await use(createRuntime(settings, storage, log));
  } finally {
    await storage.close();
  }
}

export function repoArgument(typed = ""): { owner: string; name: string } {
  const [, owner, name] = /^(?:https?:\/\/[^/]+\/)?([\w.-]+)\/([\w.-]+)\/?$/.exec(typed) ?? [];
  if (!owner || !name) throw new Error("Name the repository as OWNER/REPO.");
  return { owner, name };
}

export async function findRepo(
  { app }: Runtime,
  name: { owner: string; name: string },
): Promise<RepoRef> {
  try {
    return await app.findRepo(name);
  } catch (error) {
    if (!isRefusal(error, 404)) throw error;
    throw new Error(
      `The App is not installed on ${fullName(name)}, or there is no such repository.`,
    );
  }
}
