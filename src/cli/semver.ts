import { statSync } from "node:fs";
import { Option } from "commander";
import { compareCrds } from "../semver/crd/index.ts";
import { mayBeTwin, mayHoldCrd } from "../semver/crd/paths.ts";
import { mayHoldGo } from "../semver/go/paths.ts";
import { BUMPS, type Bump, compareBumps, type Policy, RULE_IDS } from "../semver/policy.ts";
import { renderMarkdown, renderText } from "../semver/render.ts";
import { type Found, joinReports, type Report, type SourceFile } from "../semver/report.ts";
import {
  fileAt,
  folders,
  type PathFilter,
  readFile,
  revisions,
  type Source,
  snapshots,
  tagsAround,
} from "../semver/sources.ts";
import { subcommand } from "./command.ts";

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
  go?: boolean;
  ignoreGenerated?: boolean;
  next?: boolean;
  tagPrefix?: string;
  since?: string;
  format: keyof typeof FORMATS;
  failOn?: Bump;
  alpha?: Bump;
  rule?: Policy["rules"];
}

const EPILOGUE = `Exits 0, 1 when --fail-on is reached, and 2 when it cannot assess the change.

Examples:
  bowsprit semver old.yaml new.yaml
  bowsprit semver origin/main HEAD --repo . --path config/crd --fail-on major
  bowsprit semver origin/main HEAD --repo . --go
  bowsprit semver --next --go`;

const SUMMARY = "Says whether a change to CRDs or Go packages is major, minor or patch, and why.";

export async function run(args: string[]): Promise<void> {
  const command = subcommand("semver", SUMMARY, EPILOGUE)
    .usage("[options] <base> <head>\n       bowsprit semver --next [options] [revision]")
    .argument("[base]", "a file or folder or, with --repo, a git revision")
    .argument("[head]", "the same, after the change")
    .option("--repo <dir>", "compare head with its merge base in this git repository")
    .option("--path <path>", "look only at this file, folder or glob (repeatable)", addPath)
    .option("--go", "compare the exported Go API too")
    .option("--ignore-generated", "leave out findings in generated Go files")
    .option("--next", "give the next version and its API changes, from the last release tag")
    .option("--tag-prefix <prefix>", "with --next: what precedes the version in tags, such as api/")
    .option("--since <tag>", "with --next: the last release, if it is on another branch")
    .addOption(new Option("--format <format>").choices(Object.keys(FORMATS)).default("text"))
    .addOption(new Option("--fail-on <bump>", "exit 1 at this bump or a higher one").choices(BUMPS))
    .addOption(new Option("--alpha <bump>", "the highest bump for an alpha version").choices(BUMPS))
    .option("--rule <id=bump>", "give a rule another bump (repeatable)", addRule)
    .parse(args, { from: "user" });
  const options = command.opts<Options>();
  const report = await (options.next ? printNext : printComparison)(command.args, options);
  if (report.bump === null) {
    process.exitCode = 2;
    if (!process.stdout.isTTY) console.error(renderText({ ...report, changes: [] }));
  } else if (options.failOn && compareBumps(report.bump, options.failOn) >= 0) {
    process.exitCode = 1;
  }
}

async function printComparison([base, head]: string[], options: Options): Promise<Report> {
  if (base === undefined || head === undefined)
    throw new Error("Give a base and a head, or --next.");
  if ((options.tagPrefix ?? options.since) !== undefined)
    throw new Error("--tag-prefix and --since go with --next.");
  const report = await compare(base, head, options);
  console.log(FORMATS[options.format](report));
  return report;
}

async function printNext([revision = "HEAD", extra]: string[], options: Options): Promise<Report> {
  if (extra !== undefined) throw new Error("--next takes one revision, and finds the base itself.");
  const { describeRelease, lastRelease, refuseIfOvertaken, releasedPart, renderNotes } =
    await import("../semver/release.ts");
  const { repo = ".", tagPrefix = "", format, since } = options;
  const tags = tagsAround(repo, revision);
  const previous = lastRelease(tags, tagPrefix, since);
  const source = snapshots(repo, `refs/tags/${previous}`, revision);
  const part = releasedPart(source.paths, previous, tagPrefix);
  const report = await compareTrees(source, options, part.holds);
  const goMod = fileAt(repo, revision, part.goMod);
  const release = describeRelease(report, { previous, tagPrefix, goMod: options.go ? goMod : "" });
  refuseIfOvertaken(release, tags, tagPrefix);
  if (goMod && !options.go) release.remarks.push("Go packages were not compared: add `--go`.");
  if (format === "json") console.log(JSON.stringify({ ...release, ...report }, null, 2));
  else console.log(report.bump ? renderNotes(release, report) : FORMATS[format](report));
  return report;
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
  if (options.repo !== undefined) return compareTrees(revisions(options.repo, base, head), options);
  if (isFolder(base) !== isFolder(head)) throw new Error("Give two files or two folders.");
  if (isFolder(base)) return compareTrees(folders(base, head), options);
  if (options.go || [base, head].some((path) => path.endsWith(".go")))
    throw new Error("Go is compared by package. Give --go with two folders, or with --repo.");
  const side = (path: string): SourceFile[] => [{ path, text: readFile(path) }];
  const report = compareCrds(side(base), side(head), policyOf(options));
  // The two files have different names only because they sit side by side.
  return { ...report, changes: report.changes.filter(({ rule }) => rule !== "crd-moved") };
}

function isFolder(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats) return stats.isDirectory();
  throw new Error(`There is no file or folder '${path}'. To compare git revisions, add --repo.`);
}

function policyOf({ rule, alpha }: Options): Policy {
  return { rules: rule, alpha };
}

async function compareTrees(
  source: Source,
  options: Options,
  isReleased: PathFilter = () => true,
): Promise<Report> {
  const { path: paths, ignoreGenerated } = options;
  const isAsked = paths ? await pathFilter(paths) : (): boolean => true;
  if (paths && !source.paths.some(isAsked)) console.error("bowsprit: --path matches no file.");
  const inScope = (path: string): boolean => isAsked(path) && isReleased(path);
  const parts: Found[] = [compareCrdsIn(source, inScope)];
  if (options.go) {
    const { compareGo } = await import("../semver/go/index.ts");
    parts.push(await compareGo(source.trees(mayHoldGo), { inScope, ignoreGenerated }));
  }
  return joinReports(parts, policyOf(options));
}

function compareCrdsIn(source: Source, inScope: PathFilter): Report {
  const { base, head } = source.changed((path) => mayHoldCrd(path) && inScope(path));
  const report = compareCrds(base, head);
  const twins = source.unchanged(
    (path) => report.wantsContext.some((name) => mayBeTwin(path, name)) && inScope(path),
  );
  return twins.length > 0 ? compareCrds(base, head, undefined, twins) : report;
}

async function pathFilter(paths: string[]): Promise<PathFilter> {
  return (await import("../features/semver/io/path-filter.ts")).pathFilter(paths);
}
