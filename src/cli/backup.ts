import { backUp } from "../recovery/backup.ts";
import { createLog } from "../service/runtime.ts";
import { readOptions } from "../service/settings.ts";
import { reachStorage } from "../service/store-access.ts";
import { plural } from "../text/markdown.ts";
import { subcommand } from "./command.ts";

const HELP = `It reads the store that REDIS_URL or BOWSPRIT_DATA_DIR names, whether or not the App is running.
Only you can read the file. It holds text from your repositories, and none of the App's keys.

Example:
  bowsprit backup bowsprit.backup`;

export async function run(args: string[]): Promise<void> {
  const command = subcommand("backup", "Save the stored data and queued work in a file.", HELP)
    .argument("<FILE>")
    .parse(args, { from: "user" });
  const [path = ""] = command.args;
  const storage = await reachStorage(readOptions(process.env), createLog("silent"));
  if (!storage)
    throw new Error("The App has no store here. Check REDIS_URL and BOWSPRIT_DATA_DIR.");
  try {
    const { rows, keys } = await backUp(storage, path);
    console.log(`Saved ${plural(rows, "row")} and ${plural(keys, "queued key")} in ${path}.`);
  } finally {
    await storage.close();
  }
}
