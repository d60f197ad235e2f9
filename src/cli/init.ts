import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openCheckout } from "../checkout/files.ts";
import { draftStarter } from "../checkout/starter.ts";
import { CONFIG_PATH } from "../config/files.ts";
import { formatOption, printMarkdown, subcommand } from "./command.ts";

const HELP = `It overwrites nothing. OWNERS comes from CODEOWNERS, or else from the recent authors whose
GitHub login git knows.

Examples:
  bowsprit init
  bowsprit init ../operator --format json`;

const NEXT =
  "Next: edit what you like, run 'bowsprit validate', and commit to the default branch, where the App reads them.";

export async function run(args: string[]): Promise<void> {
  const command = subcommand(
    "init",
    `Look at a checkout, and write a first ${CONFIG_PATH} and OWNERS.`,
    HELP,
  )
    .argument("[DIR]", "the root of the checkout (default: the one that you are in)")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const checkout = await openCheckout(command.args[0]);
  const { files, notes } = await draftStarter(checkout);
  for (const [path, text] of files) {
    const file = join(checkout.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  }
  const written = [...files.keys()];
  if (command.opts().format === "json") {
    return console.log(JSON.stringify({ written, notes }, null, 2));
  }
  const done = written.map((path) => `Wrote ${path}`).join("\n") || "There was nothing to write.";
  const blocks = [done, notes.map((note) => `- ${note}`).join("\n"), written.length > 0 && NEXT];
  printMarkdown(blocks.filter(Boolean).join("\n\n"));
}
