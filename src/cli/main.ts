#!/usr/bin/env node

interface Subcommand {
  summary: string;
  /** Loaded on demand, so that no subcommand pays for another's libraries. */
  load(): Promise<{ run(args: string[]): Promise<void> }>;
}

const subcommands = new Map<string, Subcommand>([
  ["serve", { summary: "Run the App", load: () => import("./serve.ts") }],
  ["demo", { summary: "Try the App on a simulated GitHub", load: () => import("./demo.ts") }],
  ["init", { summary: "Write a first config and OWNERS", load: () => import("./init.ts") }],
  ["validate", { summary: "Check the config and OWNERS", load: () => import("./validate.ts") }],
  ["explain", { summary: "Say why a pull request is waiting", load: () => import("./explain.ts") }],
  [
    "owners",
    { summary: "Show who can approve and review paths", load: () => import("./owners.ts") },
  ],
  [
    "semver",
    {
      summary: "Say whether a change to CRDs is major, minor or patch",
      load: () => import("./semver.ts"),
    },
  ],
  ["retest", { summary: "Run a job again wherever it failed", load: () => import("./retest.ts") }],
  ["checkout", { summary: "In a job, get the code to test", load: () => import("./checkout.ts") }],
  [
    "handover",
    { summary: "In a job, hand outputs to its children", load: () => import("./handover.ts") },
  ],
  ["shadow", { summary: "Compare with the present bot", load: () => import("./shadow.ts") }],
  ["refresh", { summary: "Decide again for every open PR", load: () => import("./refresh.ts") }],
  [
    "step-aside",
    { summary: "Hand back to the earlier bot", load: () => import("./step-aside.ts") },
  ],
  ["stale", { summary: "Show what a stale sweep would do", load: () => import("./stale.ts") }],
  ["sandbox", { summary: "Run a simulated GitHub", load: () => import("./sandbox.ts") }],
]);

function help(): string {
  const rows = [...subcommands].map(([name, { summary }]) => `  ${name.padEnd(10)} ${summary}`);
  return [
    "Usage: bowsprit COMMAND [OPTIONS]",
    "",
    ...rows,
    "",
    "Run 'bowsprit COMMAND --help' for a command's options and examples.",
  ].join("\n");
}

async function main([name = "--help", ...args]: string[]): Promise<void> {
  if (["--help", "-h", "help"].includes(name)) return console.log(help());
  const subcommand = subcommands.get(name);
  if (!subcommand) throw new Error(`There is no command '${name}'. Run 'bowsprit --help'.`);
  await (await subcommand.load()).run(args);
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(`bowsprit: ${error instanceof Error ? error.message : String(error)}`);
  if (process.env.LOG_LEVEL === "debug") console.error(error);
  process.exit(2);
}
