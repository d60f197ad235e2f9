import { statSync } from "node:fs";
import { Command, Option } from "commander";
import { compareCrds } from "../semver/crd/index.ts";
import { mayBeTwin, mayHoldCrd } from "../semver/crd/paths.ts";
import { BUMPS, type Bump, compareBumps, type Policy, RULE_IDS } from "../semver/policy.ts";
import { renderMarkdown, renderText } from "../semver/render.ts";
import type { Report, SourceFile } from "../semver/report.ts";
import { folders, type PathFilter, readFile, revisions, type Source } from "../semver/sources.ts";

/** GitHub's limit for a step's summary. */
const MAX_MARKDOWN_BYTES = 1_000_000;

const FORMATS = {
  text: renderText,
  json: (report: Report): string => JSON.stringify(report, null, 2),
  markdown: (report: Report): string => renderMarkdown(report, { maxLength: MAX_MARKDOWN_BYTES }),
};

interface Options {
  repo?: string;
  path?: string[];
  format: keyof typeof FORMATS;
  failOn?: Bump;
  alpha?: Bump;
  rule?: Policy["rules"];
}

const EPILOGUE = `
Exits 0, 1 when --fail-on is reached, and 2 when it cannot assess the change.

Examples:
  bowsprit semver old.yaml new.yaml
  bowsprit semver origin/main HEAD --repo . --path config/crd --fail-on major`;

export async function run(args: string[]): Promise<void> {
  const command = new Command("bowsprit semver")
    .description("Says whether a change to CRDs is major, minor or patch, and why.")
    .argument("<base>", "a file or folder or, with --repo, a git revision")
    .argument("<head>", "the same, after the change")
    .option("--repo <dir>", "compare head with its merge base in this git repository")
    .option("--path <path>", "look only at this file, folder or glob (repeatable)", addPath)
    .addOption(new Option("--format <format>").choices(Object.keys(FORMATS)).default("text"))
    .addOption(new Option("--fail-on <bump>", "exit 1 at this bump or a higher one").choices(BUMPS))
    .addOption(new Option("--alpha <bump>", "the highest bump for an alpha version").choices(BUMPS))
    .option("--rule <id=bump>", "give a rule another bump (repeatable)", addRule)
    .addHelpText("after", EPILOGUE)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .parse(args, { from: "user" });
  const options = command.opts<Options>();
  const [base = "", head = ""] = command.args;
  const report = await compare(base, head, options);

  console.log(FORMATS[options.format](report));
  if (report.bump === null) {
    process.exitCode = 2;
    if (!process.stdout.isTTY) console.error(renderText({ ...report, changes: [] }));
  } else if (options.failOn && compareBumps(report.bump, options.failOn) >= 0) {
    process.exitCode = 1;
  }
}

function addPath(path: string, earlier: string[] = []): string[] {
  return [...earlier, path];
}

function addRule(setting: string, earlier: Policy["rules"]): Policy["rules"] {
  const [id, value] = setting.split("=");
  const [rule, bump] = [RULE_IDS.find((known) => known === id), BUMPS.find((b) => b === value)];
  if (rule && bump) return { ...earlier, [rule]: bump };
  throw new Error(
    `--rule takes a rule's id and a bump, as in enum-value-added=major, not '${setting}'.`,
  );
}

async function compare(base: string, head: string, options: Options): Promise<Report> {
  const policy = { rules: options.rule, alpha: options.alpha };
  if (options.repo !== undefined) {
    return compareTrees(revisions(options.repo, base, head), policy, options.path);
  }
  if (isFolder(base) !== isFolder(head)) throw new Error("Give two files or two folders.");
  if (isFolder(base)) return compareTrees(folders(base, head), policy, options.path);
  const side = (path: string): SourceFile[] => [{ path, text: readFile(path) }];
  const report = compareCrds(side(base), side(head), policy);
  // The two files have different names only because they sit side by side.
  return { ...report, changes: report.changes.filter(({ rule }) => rule !== "crd-moved") };
}

function isFolder(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats) return stats.isDirectory();
  throw new Error(`There is no file or folder '${path}'. To compare git revisions, add --repo.`);
}

async function compareTrees(source: Source, policy: Policy, paths?: string[]): Promise<Report> {
  const inScope = paths ? await pathFilter(paths) : (): boolean => true;
  if (paths && !source.paths.some(inScope)) console.error("bowsprit: --path matches no file.");
  const { base, head } = source.changed((path) => mayHoldCrd(path) && inScope(path));
  const report = compareCrds(base, head, policy);
  const twins = source.unchanged(
    (path) => report.wantsContext.some((name) => mayBeTwin(path, name)) && inScope(path),
  );
  return twins.length > 0 ? compareCrds(base, head, policy, twins) : report;
}

async function pathFilter(paths: string[]): Promise<PathFilter> {
  const { default: picomatch } = await import("picomatch");
  const globs = paths
    .map((path) => path.replace(/^\.(\/|$)|\/$/g, "") || "**")
    .flatMap((path) => [path, `${path}/**`]);
  const isMatch = picomatch(globs, { dot: true });
  return (path) => isMatch(path);
}
