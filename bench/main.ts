import { availableParallelism, cpus } from "node:os";

const benchmarks = new Map<string, () => Promise<{ run(): Promise<void> }>>([
  ["nine-steps", () => import("./nine-steps.ts")],
  ["go", () => import("./go.ts")],
  ["large-pulls", () => import("./large-pulls.ts")],
  ["pages", () => import("./pages.ts")],
  ["jobs", () => import("./jobs.ts")],
  ["merge", () => import("./merge.ts")],
  ["stale", () => import("./stale.ts")],
  ["idle", () => import("./idle.ts")],
  ["recovery", () => import("./recovery.ts")],
  ["semver", () => import("./semver.ts")],
  ["load", () => import("./load.ts")],
  ["faults", () => import("./faults.ts")],
  ["soak", () => import("./soak.ts")],
  ["cli", () => import("./cli.ts")],
]);

/** These take a quarter of an hour or more. */
const ONLY_BY_NAME = ["faults", "soak"];

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !benchmarks.has(name));
if (unknown) {
  console.error(
    `There is no benchmark '${unknown}'. Choose from: ${[...benchmarks.keys()].join(", ")}.`,
  );
  process.exit(2);
}

console.log(`Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const [name, load] of benchmarks) {
  if (asked.length > 0 ? !asked.includes(name) : ONLY_BY_NAME.includes(name)) continue;
  console.log(`\n## ${name}\n`);
  await (await load()).run();
}
