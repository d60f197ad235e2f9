import { stepAside } from "../reconcile/switching.ts";
import { plural } from "../text/markdown.ts";
import { subcommand } from "./command.ts";
import { findRepo, repoArgument, withReadOnlyRuntime } from "./connect.ts";
import { progress } from "./progress.ts";

const HELP = `For switching back to another bot. First set 'shadow: true', and take Bowsprit's checks out of
the branch's rules. It takes the same environment as 'bowsprit serve'.

Example:
  bowsprit step-aside example/operator`;

export async function run(args: string[]): Promise<void> {
  const command = subcommand(
    "step-aside",
    "Make Bowsprit's waiting and failed checks neutral.",
    HELP,
  )
    .argument("<OWNER/REPO>")
    .parse(args, { from: "user" });
  const name = repoArgument(command.args[0]);
  const count = await withReadOnlyRuntime(async (runtime) =>
    stepAside(runtime, await findRepo(runtime, name), progress("Reading pull requests")),
  );
  console.log(`Cleared Bowsprit's checks on ${plural(count, "pull request")}.`);
}
