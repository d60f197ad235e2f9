#!/usr/bin/env node

interface Subcommand {
  summary: string;
  /** Loaded on demand, so that no subcommand pays for another's libraries. */
  load(): Promise<{ run(args: string[]): Promise<void> }>;
}

const subcommands = new Map<string, Subcommand>([
  ["serve", { summary: "Run the App", load: () => import("./serve.ts") }],
  ["doctor", { summary: "Check the App's set-up", load: () => import("./doctor.ts") }],
  ["demo", { summary: "Try the App on a simulated GitHub", load: () => import("./demo.ts") }],
  ["init", { summary: "Write a first config and OWNERS", load: () => import("./init.ts") }],
  ["validate", { summary: "Check the config and OWNERS", load: () => import("./validate.ts") }],
  [
    "import",
    { summary: "Convert Prow, Zuul and actions/stale config", load: () => import("./import.ts") },
  ],
  ["explain", { summary: "Say why a pull request is waiting", load: () => import("./explain.ts") }],
  [
    "owners",
    { summary: "Show who can approve and review paths", load: () => import("./owners.ts") },
  ],
  [
    "semver",
    {
      summary: "Say whether a change to CRDs or Go is major, minor or patch",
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
  ["backup", { summary: "Save the stored data in a file", load: () => import("./backup.ts") }],
  ["restore", { summary: "Fill an empty store from a backup", load: () => import("./restore.ts") }],
  ["sandbox", { summary: "Run a simulated GitHub", load: () => import("./sandbox.ts") }],
]);

function help(): string {
  const rows = [...subcommands].map(([name, { summary }]) => `  ${name.padEnd(10)} ${summary}`);
  return [
    "Usage: bowsprit COMMAND [OPTIONS]",
    "       bowsprit --version",
    "",
    ...rows,
    "",
    "Examples:",
    "  bowsprit demo",
    "  bowsprit serve",
    "  bowsprit doctor example/operator",
    "",
    "Run 'bowsprit COMMAND --help' for a command's options and examples.",
  ].join("\n");
}

async function version(): Promise<string> {
  const { createRequire } = await import("node:module");
  return createRequire(import.meta.url)("#root/package.json").version;
}

async function main([name = "--help", ...args]: string[]): Promise<void> {
  if (name === "help" && args[0]) return main([args[0], "--help"]);
  if (["--help", "-h", "help"].includes(name)) return console.log(help());
  if (["--version", "-V", "-v", "version"].includes(name)) return console.log(await version());
  const subcommand = subcommands.get(name);
  if (subcommand) return (await subcommand.load()).run(args);
  const { noSuchCommand } = await import("./advice.ts");
  throw new Error(noSuchCommand(name, [...subcommands.keys()]));
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  const { advise } = await import("./advice.ts");
  console.error(`bowsprit: ${advise(error)}`);
  if (process.env.LOG_LEVEL === "debug") console.error(error);
  process.exit(2);
}
