import { tmpdir } from "node:os";
import { pino } from "pino";
import semver from "semver";
import { runGit } from "../git/run.ts";
import { repos } from "../reconcile/tables.ts";
import type { Options } from "../service/settings.ts";
import { reachStorage, type StorageAccess } from "../service/store-access.ts";
import { fail, ok, reasonOf, type Verdict, warn } from "./finding.ts";

const GIT_FIX = "Install git 2.38 or later, which backports need, on the App's PATH.";

export async function checkGit(): Promise<Verdict> {
  try {
    const { output } = await runGit(["--version"], { cwd: tmpdir() });
    const isRecent = semver.satisfies(semver.coerce(output) ?? "0.0.0", ">=2.38");
    return isRecent ? ok(output) : fail(`${output} is too old.`, GIT_FIX);
  } catch (error) {
    return fail(reasonOf(error), GIT_FIX);
  }
}

/** The caller closes the storage, if there is one. */
export async function checkStorage(
  options: Options,
): Promise<{ verdict: Verdict; storage?: StorageAccess }> {
  const risks: string[] = [];
  const log = pino({ level: "warn" }, { write: (line) => void risks.push(JSON.parse(line).msg) });
  let storage: StorageAccess | undefined;
  try {
    storage = await reachStorage(options, log);
    if (!storage) {
      const fix = "Run 'bowsprit serve' once, or give doctor its BOWSPRIT_DATA_DIR or REDIS_URL.";
      return { verdict: warn(`There is no store in ${options.dataDir} yet.`, fix) };
    }
    await storage.store.count(repos);
    const where = options.redisUrl ? "Redis" : `The embedded store in ${options.dataDir}`;
    const verdict =
      risks.length > 0 ? warn(`${where} can lose data.`, risks.join(" ")) : ok(`${where} answers.`);
    return { verdict, storage };
  } catch (error) {
    await storage?.close();
    const fix = options.redisUrl
      ? "Start Redis, or correct REDIS_URL."
      : "Run doctor as the user that runs the App, with the same BOWSPRIT_DATA_DIR.";
    return { verdict: fail(reasonOf(error), fix) };
  }
}
