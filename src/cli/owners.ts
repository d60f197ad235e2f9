import { isAbsolute, relative, resolve, sep } from "node:path";
import { checkoutRoot, isFolder } from "../checkout/files.ts";
import { loadOwners } from "../owners/index.ts";
import { ownersReport, reportAsText } from "../owners/report.ts";
import { formatOption, subcommand } from "./command.ts";

const HELP = `A PATH need not exist yet. A folder stands for a new file directly inside it.
Exits 1 when a broken OWNERS file blocks a path, and 2 when it cannot answer.

Examples:
  bowsprit owners api/v1/types.go docs/
  git diff --name-only --no-renames main... | xargs bowsprit owners
  bowsprit owners --repo ../operator --format json go.mod`;

export async function run(args: string[]): Promise<void> {
  const command = subcommand(
    "owners",
    "Show who can approve and review these paths, by a checkout's OWNERS files.",
    HELP,
  )
    .argument("<PATH...>", "files or folders, relative to the current folder")
    .option("--repo <DIR>", "the root of the checkout; each PATH is then relative to it")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const { repo, format } = command.opts<{ repo?: string; format: "text" | "json" }>();
  const from = resolve(repo ?? ".");
  if (!isFolder(from)) throw new Error(`--repo must be a folder, and ${from} is not one.`);
  const root = repo === undefined ? checkoutRoot(from) : from;
  const paths = command.args.map((path) => repositoryPath(root, from, path));
  const report = ownersReport(await loadOwners(root), paths);
  console.log(format === "json" ? JSON.stringify(report, null, 2) : reportAsText(report));
  if (report.problems.length > 0) process.exitCode = 1;
}

/** A folder keeps a closing slash, so that its own OWNERS file applies. The root is "". */
function repositoryPath(root: string, from: string, typed: string): string {
  const absolute = resolve(from, typed);
  const path = relative(root, absolute).replaceAll(sep, "/");
  if (path.split("/")[0] === ".." || isAbsolute(path)) {
    throw new Error(`${typed} is outside the checkout at ${root}. Name another one with --repo.`);
  }
  return path !== "" && (typed.endsWith("/") || isFolder(absolute)) ? `${path}/` : path;
}
