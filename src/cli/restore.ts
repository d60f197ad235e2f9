import { checkBackup, restore } from "../recovery/backup.ts";
import { createLog } from "../service/runtime.ts";
import { readOptions } from "../service/settings.ts";
import { openStorage } from "../storage/index.ts";
import { plural } from "../text/markdown.ts";
import { subcommand } from "./command.ts";

const HELP = `It fills the store that REDIS_URL or BOWSPRIT_DATA_DIR names, which has to be empty.
Start the App afterwards, and its queued work resumes.

Example, which moves from the embedded store to Redis while the App is stopped:
  bowsprit backup bowsprit.backup
  REDIS_URL=redis://localhost bowsprit restore bowsprit.backup`;

export async function run(args: string[]): Promise<void> {
  const command = subcommand("restore", "Fill an empty store from a backup.", HELP)
    .argument("<FILE>")
    .parse(args, { from: "user" });
  const [path = ""] = command.args;
  const format = await checkBackup(path);
  const storage = await openStorage({ ...readOptions(process.env), log: createLog("silent") });
  try {
    const { rows, keys } = await restore(storage, path, format);
    console.log(`Restored ${plural(rows, "row")} and ${plural(keys, "queued key")}.`);
  } finally {
    await storage.close();
  }
}
