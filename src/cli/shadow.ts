import type { PullDifferences } from "../features/takeover/differences.ts";
import { compareWithPresentBot } from "../reconcile/switching.ts";
import { plural } from "../text/markdown.ts";
import { formatOption, printMarkdown, subcommand } from "./command.ts";
import { findRepo, repoArgument, withReadOnlyRuntime } from "./connect.ts";
import { progress } from "./progress.ts";

const HELP = `It reads every open pull request, writes nothing, and exits with 1 if there is a difference.
It takes the same environment as 'bowsprit serve'.

Example:
  bowsprit shadow example/operator`;

export async function run(args: string[]): Promise<void> {
  const command = subcommand("shadow", "Show where Bowsprit and the present bot disagree.", HELP)
    .argument("<OWNER/REPO>")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const name = repoArgument(command.args[0]);
  const all = await withReadOnlyRuntime(async (runtime) =>
    compareWithPresentBot(
      runtime,
      await findRepo(runtime, name),
      progress("Reading pull requests"),
    ),
  );
  const pulls = all.filter(({ differences }) => differences.length > 0);
  const total = `They agree on ${all.length - pulls.length} of ${plural(all.length, "open pull request")}.`;
  if (command.opts().format === "json")
    console.log(JSON.stringify({ open: all.length, pulls }, null, 2));
  else printMarkdown([...pulls.map(describe), total].join("\n\n"));
  if (pulls.length > 0) process.exitCode = 1;
}

function describe({ number, title, differences }: PullDifferences): string {
  const lines = differences.map(({ subject, present, bowsprit, why }) =>
    `  ${subject}: now ${present}, with Bowsprit ${bowsprit}. ${why}`.trimEnd(),
  );
  return [`#${number} ${title}`, ...lines].join("\n");
}
