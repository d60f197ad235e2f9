import { execFileSync } from "node:child_process";
import { markdownTable } from "../src/text/markdown.ts";
import { CLI } from "./support/processes.ts";
import { median } from "./support/rig.ts";

const ROUNDS = 21;

const COMMANDS: [label: string, args: string[]][] = [
  ["node -e 0", ["-e", "0"]],
  ["bowsprit --help", [CLI, "--help"]],
  ["bowsprit --version", [CLI, "--version"]],
  ["bowsprit serve --help", [CLI, "serve", "--help"]],
];

function millisecondsFor(args: string[]): number {
  const start = performance.now();
  execFileSync(process.execPath, args, { stdio: "ignore" });
  return performance.now() - start;
}

/** The commands take turns, so that a busy moment slows them alike. */
export async function run(): Promise<void> {
  const rounds = Array.from({ length: ROUNDS }, () =>
    COMMANDS.map(([, args]) => millisecondsFor(args)),
  );
  const timeOf = (index: number): number => median(rounds.map((round) => round[index] ?? 0));
  const rows = COMMANDS.map(([label], index) => [
    `\`${label}\``,
    timeOf(index).toFixed(0),
    (timeOf(index) / timeOf(0)).toFixed(2),
  ]);
  console.log(markdownTable(["Command", `ms, median of ${ROUNDS}`, "Times bare Node"], rows));
}
