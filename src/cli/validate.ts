import { existsSync } from "node:fs";
import { isFolder, openCheckout, readText } from "../checkout/files.ts";
import { type Validation, validateCheckout } from "../checkout/validate.ts";
import { CONFIG_PATH, type ConfigFile } from "../config/files.ts";
import { plural } from "../text/markdown.ts";
import { describeProblem } from "../text/yaml.ts";
import { formatOption, printMarkdown, subcommand } from "./command.ts";

const HELP = `It needs no network, so it cannot tell whether a login belongs to the organization.
Exits 1 when a file has a problem, and 2 when it cannot check. Warnings do not change that.

Examples:
  bowsprit validate
  bowsprit validate ../operator --org ../.github/.github/bowsprit.yml
  bowsprit validate --format json`;

export async function run(args: string[]): Promise<void> {
  const command = subcommand(
    "validate",
    `Check ${CONFIG_PATH} and every OWNERS file, as the App reads them.`,
    HELP,
  )
    .argument("[DIR]", "the root of the checkout (default: the one that you are in)")
    .option("--org <FILE>", "the organization's config, which the repository's is laid over")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const { org, format } = command.opts<{ org?: string; format: string }>();
  const checkout = await openCheckout(command.args[0]);
  const result = validateCheckout(checkout, org === undefined ? undefined : organizationFile(org));
  if (format === "json") console.log(JSON.stringify(result, null, 2));
  else printMarkdown(describe(result, checkout.root));
  if (!result.valid) process.exitCode = 1;
}

function organizationFile(name: string): ConfigFile {
  if (existsSync(name) && !isFolder(name)) return { name, text: readText(name) };
  throw new Error(
    `${name} is not a file. --org takes ${CONFIG_PATH} from the organization's .github repository.`,
  );
}

function describe({ checked, problems, warnings }: Validation, root: string): string {
  const verdict = problems.length > 0 ? plural(problems.length, "problem") : "no problems";
  return [
    ...problems.map(describeProblem),
    ...warnings.map((each) => describeProblem({ ...each, cause: `warning: ${each.cause}` })),
    checked.length + problems.length === 0
      ? `${root} has no ${CONFIG_PATH} and no OWNERS, so the defaults apply. 'bowsprit init' writes them.`
      : `Checked ${plural(checked.length, "file")}: ${verdict}.`,
  ].join("\n");
}
