import { once } from "node:events";
import { startDemo } from "../demo/index.ts";
import { portNumber, subcommand } from "./command.ts";

const HELP = `It needs no account, reads no credentials and keeps nothing.

Example:
  bowsprit demo --port 4000`;

const WHAT_TO_TRY = `  1. As alice, comment /approve and /lgtm, and watch the labels and the gate.
  2. Push a breaking CRD change: it gets semver:major, and now bob must approve too.
  3. Fail a job, pass the other, and comment recheck. Merge once the gate is green.`;

export async function run(args: string[]): Promise<void> {
  const { port } = subcommand("demo", "Try the App on a simulated GitHub, in a browser.", HELP)
    .option("--port <P>", "the port of the pages (default: a free one)", portNumber)
    .parse(args, { from: "user" })
    .opts<{ port?: number }>();
  // Listening from the start, and to repeats, so that no signal leaves the temporary folders behind.
  const interruption = new AbortController();
  const stopped = once(interruption.signal, "abort");
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => interruption.abort());
  console.log("Starting Bowsprit and a simulated GitHub...");
  const demo = await startDemo({ port }).catch((error: unknown) => {
    // Ctrl-C also reaches the child processes, whose failure is then no news.
    if (interruption.signal.aborted) process.exit(0);
    throw error;
  });
  console.log(`\nOpen ${demo.pullUrl}\n\n${WHAT_TO_TRY}\n`);
  console.log(`Bowsprit's own pages are at ${demo.appUrl}\n\nCtrl-C stops the demo.`);
  await stopped;
  await demo.close();
  process.exit(0);
}
