import { isRefusal } from "../github/errors.ts";
import { fullName, type RepoRef } from "../model/thread.ts";
import type { Runtime } from "../reconcile/runtime.ts";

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
