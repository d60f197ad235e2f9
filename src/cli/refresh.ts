import { refreshOpenPulls } from "../reconcile/switching.ts";
import { plural } from "../text/markdown.ts";
import { subcommand } from "./command.ts";
import { findRepo, repoArgument, withRuntime } from "./connect.ts";

const HELP = `A pull request that nobody has touched since Bowsprit took over gets its gate and labels,
and no comment, reviewers or jobs. It takes the same environment as 'bowsprit serve'.

Example:
  bowsprit refresh example/operator`;

export async function run(args: string[]): Promise<void> {
  const command = subcommand("refresh", "Have the App decide again for every open PR.", HELP)
    .argument("<OWNER/REPO>")
    .parse(args, { from: "user" });
  const name = repoArgument(command.args[0]);
  const count = await withRuntime(async (runtime) =>
    refreshOpenPulls(runtime, await findRepo(runtime, name)),
  );
  console.log(`Queued ${plural(count, "pull request")}.`);
}
