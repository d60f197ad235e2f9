import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { markdownTable } from "../src/text/markdown.ts";

const ROUNDS = 9;
const { resolve } = createRequire(import.meta.url);
const ROOT = dirname(resolve("#root/package.json"));
const CORPUS = join(ROOT, "../shared/data/crd");
const PARSE_ONLY = `
  import { readFileSync } from "node:fs";
  import yaml from "js-yaml";
  for (const file of process.argv.slice(1)) yaml.loadAll(readFileSync(file, "utf8"));`;

interface Workload {
  name: string;
  /** What `bowsprit semver` is given. */
  args: string[];
  /** What the baseline parses. */
  files: string[];
}

/** Whole processes: `bowsprit semver` against one that only parses the same files with js-yaml. */
export async function run(): Promise<void> {
  if (!existsSync(CORPUS)) return console.log(`Skipped: there is no CRD corpus at ${CORPUS}.`);
  const scratch = mkdtempSync(join(tmpdir(), "bowsprit-bench-"));
  try {
    const large = filesOf("openstack-controlplane-memcached");
    const workloads = [
      pair("A small CRD gains a field", filesOf("korc-port-admin-state")),
      pair("A small CRD breaks, with an example", filesOf("gateway-target-refs-unique")),
      pair("A large CRD gains a field", large),
      pair(
        "The same, changed at both ends too",
        rewritten(large, join(scratch, "ends"), touchEnds),
      ),
      pair("Ten times the size", rewritten(large, join(scratch, "tenfold"), tenfold)),
      repository(join(scratch, "repository")),
    ];
    const header = ["Change", "Input", "`bowsprit semver`", "Parsing alone", "Ratio"];
    console.log(markdownTable(header, workloads.map(measure)));
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function measure({ name, args, files }: Workload): string[] {
  const ours: number[] = [];
  const baseline: number[] = [];
  // In turns, so that a busy machine slows both alike.
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(time([resolve("#built/cli/main.js"), "semver", ...args, "--format", "json"]));
    baseline.push(time(["--input-type=module", "--eval", PARSE_ONLY, ...files]));
  }
  const megabytes = files.reduce((sum, file) => sum + statSync(file).size, 0) / 1e6;
  return [
    name,
    `${files.length} files, ${megabytes.toFixed(2)} MB`,
    ...[ours, baseline].map((times) => `${median(times).toFixed(0)} ms`),
    (median(ours) / median(baseline)).toFixed(2),
  ];
}

function time(nodeArgs: string[]): number {
  const start = performance.now();
  execFileSync(process.execPath, nodeArgs, { cwd: ROOT, maxBuffer: Infinity });
  return performance.now() - start;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

function pair(name: string, files: string[]): Workload {
  return { name, args: files, files };
}

function filesOf(id: string, sides = ["base", "head"]): string[] {
  return sides
    .map((side) => join(CORPUS, id, side))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
}

type Rewrite = (text: string, side: number) => string;

function rewritten(files: string[], prefix: string, rewrite: Rewrite): string[] {
  return files.map((file, side) => {
    const path = `${prefix}-${side}.yaml`;
    writeFileSync(path, rewrite(readFileSync(file, "utf8"), side));
    return path;
  });
}

/** The worst case: the two sides share neither their start nor their end. */
const touchEnds: Rewrite = (text, side) => `# ${side}\n${text}# ${side}\n`;

/** Ten versions in place of one, each with the change. */
const tenfold: Rewrite = (text) => {
  const [header, version = ""] = text.split(/(?<=^ {2}versions:\n)/m);
  const others = Array.from({ length: 9 }, (_, index) =>
    version
      .replace(/^ {4}name: .*/m, `    name: v${index + 2}`)
      .replace(/^ {4}storage: true/m, "    storage: false"),
  );
  return [header, version, ...others].join("");
};

/** One commit that makes every change of the corpus at once, each in its own folder. */
function repository(folder: string): Workload {
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  const git = (...args: string[]): unknown =>
    execFileSync("git", ["-C", folder, ...identity, ...args]);
  const ids = readdirSync(CORPUS).filter((name) => statSync(join(CORPUS, name)).isDirectory());
  mkdirSync(folder);
  git("init", "-q");
  for (const side of ["base", "head"]) {
    rmSync(join(folder, "crds"), { recursive: true, force: true });
    for (const id of ids) {
      for (const [index, file] of filesOf(id, [side]).entries())
        cpSync(file, join(folder, "crds", id, `${index}.yaml`));
    }
    git("add", "-A");
    git("commit", "-q", "-m", side);
  }
  const files = ids.flatMap((id) => filesOf(id));
  return {
    name: "A repository in which every CRD changes",
    args: ["HEAD^", "HEAD", "--repo", folder],
    files,
  };
}
