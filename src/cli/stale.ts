import { type Preview, preview } from "../features/stale/io/preview.ts";
import type { Chore } from "../features/stale/stale.ts";
import { plural } from "../text/markdown.ts";
import { formatOption, printMarkdown, subcommand } from "./command.ts";
import { findRepo, repoArgument, withReadOnlyRuntime } from "./connect.ts";

const HELP = `It takes the same environment as 'bowsprit serve', and works before the feature is turned on.

Examples:
  bowsprit stale example/operator
  bowsprit stale example/operator --limit 1000 --format json`;

const HEADINGS: Record<Chore, string> = {
  close: "Would close",
  warn: "Would warn and mark",
  label: "Would mark, having warned already",
  unmark: "Would remove the label from",
};

export async function run(args: string[]): Promise<void> {
  const command = subcommand(
    "stale",
    "Show what a stale sweep would do now, and write nothing.",
    HELP,
  )
    .argument("<OWNER/REPO>")
    .option("--limit <COUNT>", "most threads to read in full, at a request or two each", "200")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const { limit, format } = command.opts<{ limit: string; format: string }>();
  const name = repoArgument(command.args[0]);
  if (!/^\d+$/.test(limit)) throw new Error("--limit takes a whole number.");
  const result = await withReadOnlyRuntime(async (runtime) =>
    preview(runtime, await findRepo(runtime, name), Number(limit)),
  );
  if (format === "json") console.log(JSON.stringify(result, null, 2));
  else printMarkdown(describe(result));
}

function describe({ isEnabled, isShadow, chores, unexamined }: Preview): string {
  const groups = Object.entries(HEADINGS).map(([kind, heading]) => {
    const lines = chores
      .filter(({ chore }) => chore === kind)
      .map(
        ({ number, title, idleDays }) =>
          `  #${number} (idle for ${plural(idleDays, "day")}) ${title}`,
      );
    return lines.length > 0 && `${heading} ${lines.length}:\n${lines.join("\n")}`;
  });
  return [
    ...groups,
    chores.length + unexamined.length === 0 && "Nothing is due.",
    unexamined.length > 0 &&
      `${unexamined.length} more may be due. A higher --limit reads them too.`,
    !isEnabled &&
      "The feature is off, so none of this happens until the config sets stale.enabled.",
    isShadow && "The repository is in shadow mode, so none of this is written to GitHub.",
  ]
    .filter(Boolean)
    .join("\n\n");
}
