import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { markdownTable } from "../src/text/markdown.ts";
import { median } from "./support/rig.ts";

const ROUNDS = 5;
const PACKAGES = 100;
const FILES = 10;
const TYPES = 8;
const COMMAND = createRequire(import.meta.url).resolve("#built/cli/main.js");
/** What the embedded store sets for the App's process. */
const BASELINE_WASM = ["--no-wasm-dynamic-tiering", "--no-wasm-tier-up"];

type Files = [path: string, text: string][];

const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

function source(pkg: number, file: number, extraField = ""): Files[number] {
  const types = times(TYPES, (index) => {
    const name = `Kind${file}x${index}`;
    return `
// ${name} is a resource.
type ${name} struct {
	metav1.ObjectMeta \`json:"metadata"\`
	Items []string \`json:"items"\`
	${extraField}
}

func (k *${name}) Find(ctx context.Context, wanted string) (int, error) {
	for index, item := range k.Items {
		if err := ctx.Err(); err != nil || item == wanted {
			return index, err
		}
	}
	return -1, fmt.Errorf("no item %q in %s", wanted, k.Name)
}
`;
  });
  const imports = '"context"\n"fmt"\nmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"';
  return [`p${pkg}/f${file}.go`, `package p${pkg}\n\nimport (\n${imports}\n)\n${types.join("")}`];
}

const hidden = (fields: string): Files[number] => [
  "internal/x/x.go",
  `package x\n\ntype Options struct{ ${fields} }\n`,
];

/** Whole processes of `bowsprit semver --go --repo`, on a generated repository. */
export async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "bowsprit-bench-"));
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  const git = (...args: string[]): unknown =>
    execFileSync("git", ["-C", folder, ...identity, ...args]);
  const commit = (files: Files): void => {
    for (const [path, text] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    git("add", "-A");
    git("commit", "-q", "-m", "change");
  };
  const changes: [string, Files][] = [
    ["No Go file changes", [["README.md", "A change."]]],
    ["One package gains fields", [source(0, 0, "Size int")]],
    ["An exposed internal type loses a field", [hidden("")]],
    ["Every package gains fields", times(PACKAGES, (pkg) => source(pkg, 1, "Size int"))],
  ];
  try {
    git("init", "-q");
    const sources = times(PACKAGES, (pkg) => times(FILES, (file) => source(pkg, file))).flat();
    const alias = 'package m\n\nimport "example.com/m/internal/x"\n\ntype Options = x.Options\n';
    commit([["go.mod", "module example.com/m\n"], ["m.go", alias], hidden("Size int"), ...sources]);
    const rows = changes.map(([name, files]) => {
      commit(files);
      return [name, measure(folder, []), measure(folder, BASELINE_WASM)];
    });
    const megabytes = sources.reduce((sum, [, text]) => sum + text.length, 0) / 1e6;
    console.log(`${PACKAGES} packages, ${sources.length} files, ${megabytes.toFixed(1)} MB\n`);
    console.log(markdownTable(["Change", "Command", "With the App's WebAssembly flags"], rows));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function measure(folder: string, flags: string[]): string {
  const args = [
    ...flags,
    COMMAND,
    "semver",
    "HEAD^",
    "HEAD",
    "--go",
    "--repo",
    folder,
    "--format=json",
  ];
  let bump: unknown;
  const durations = times(ROUNDS, () => {
    const start = performance.now();
    const output = execFileSync(process.execPath, args, { maxBuffer: Infinity });
    ({ bump } = JSON.parse(output.toString()));
    return performance.now() - start;
  });
  return `${median(durations).toFixed(0)} ms, ${String(bump)}`;
}
