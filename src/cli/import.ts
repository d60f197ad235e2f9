import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { InvalidArgumentError } from "commander";
import { filesIn, isFolder, readText } from "../checkout/files.ts";
import { ConfigReader } from "../config/reader.ts";
import { features } from "../features/registry.ts";
import { runGit } from "../git/run.ts";
import type { InputFile } from "../import/config-maps.ts";
import { configsIn, importConfig } from "../import/index.ts";
import { reportAsText } from "../import/report.ts";
import type { Executor } from "../import/target.ts";
import { formatOption, printable, subcommand } from "./command.ts";

const HELP = `It reads Prow's plugins, tide and presubmits, Zuul's jobs and projects, and actions/stale workflows.
The config goes to standard output, and a report of all that it lacks to standard error. With
--format json, both are one object on standard output.

Examples:
  bowsprit import zuul.d ../ci-framework/zuul.d .github/workflows/stale.yml
  bowsprit import plugins.yaml config.yaml jobs/ --repo example/operator -o .github/bowsprit.yml
  bowsprit import .prow.yaml --executor kubernetes:ci --format json`;

const FORMATS = "Prow's plugins, tide or presubmits, Zuul's config, or an actions/stale workflow";
const MAX_FILE_MEGABYTES = 10;

interface Options {
  repo?: string;
  executor?: Executor;
  zuulStatus?: string;
  output?: string;
  force?: true;
  format: string;
}

export async function run(args: string[]): Promise<void> {
  const command = subcommand("import", "Turn another bot's config into Bowsprit's.", HELP)
    .argument("<PATH...>", "files or folders")
    .option("--repo <OWNER/NAME>", "default: the only one named, or this checkout's", parseRepo)
    .option(
      "--executor <KIND>",
      "what runs the jobs: external (default), actions, kubernetes:CLUSTER or endpoint:NAME",
      parseExecutor,
    )
    .option("--zuul-status <TENANT/PIPELINE>", "the status that Zuul sets on a pull request")
    .option("-o, --output <FILE>", "write the config to this new file")
    .option("--force", "replace that file if it exists")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const { repo, executor, zuulStatus, output, force, format } = command.opts<Options>();
  if (output !== undefined && !force && existsSync(output)) {
    throw new Error(`${output} exists. Add --force to replace it, or leave out -o to print.`);
  }
  const files = new Map(command.args.flatMap(readPath).map((file) => [file.name, file]));
  const options = { repository: repo, remote: await remoteRepository(), executor, zuulStatus };
  const { config, report } = importConfig([...files.values()], options, new ConfigReader(features));
  if (output !== undefined) {
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, config, { flag: force ? "w" : "wx" });
  }
  if (format === "json") return console.log(JSON.stringify({ config, ...report }, null, 2));
  if (output === undefined) process.stdout.write(config);
  const next = output && `\n\nWrote ${output}. After editing it, run 'bowsprit validate'.`;
  console.error(printable(reportAsText(report) + (next ?? "")));
}

/** From `OWNER/NAME`, or from a remote's address. */
function repositoryIn(text: string): string | undefined {
  return /([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(text)?.[1];
}

function parseRepo(text: string): string {
  const repository = repositoryIn(text);
  if (!repository) throw new InvalidArgumentError("Write it as OWNER/NAME.");
  return repository;
}

function parseExecutor(text: string): Executor {
  if (text === "external" || text === "actions") return { kind: text };
  const [kind, name] = text.split(":");
  if (name && (kind === "kubernetes" || kind === "endpoint")) return { kind, name };
  throw new InvalidArgumentError("Use external, actions, kubernetes:CLUSTER or endpoint:NAME.");
}

async function remoteRepository(): Promise<string | undefined> {
  // In a fork's checkout, `upstream` is the repository that the bots work on.
  for (const remote of ["upstream", "origin"]) {
    const url = await runGit(["remote", "get-url", remote], { cwd: "." }).catch(() => undefined);
    const found = repositoryIn(url?.output ?? "");
    if (found) return found;
  }
  return undefined;
}

function readPath(path: string): InputFile[] {
  if (!existsSync(path)) throw new Error(`There is no file or folder ${path}.`);
  const found = isFolder(path)
    ? filesIn(path).flatMap((name) => (/\.ya?ml$/i.test(name) ? join(path, name) : []))
    : [path];
  const files = found.filter((file) => existsSync(file) && !isFolder(file)).map(readFile);
  if (files.some((file) => configsIn(file).length > 0)) return files;
  const hint = files.some(({ text }) => text.includes("\0")) ? " Save it as UTF-8." : "";
  throw new Error(`${path} has nothing to import. Give ${FORMATS}.${hint}`);
}

/** A file under the current folder has one name, however it was typed. */
function readFile(path: string): InputFile {
  if (statSync(path).size > MAX_FILE_MEGABYTES * 1e6) {
    throw new Error(`${path} is larger than ${MAX_FILE_MEGABYTES} MB. Name smaller files.`);
  }
  const inside = relative(".", resolve(path));
  const name = (inside.startsWith("..") ? path : inside).replaceAll(sep, "/");
  return { name, text: readText(path) };
}
