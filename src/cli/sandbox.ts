import { rename, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { InvalidArgumentError } from "commander";
import { type Sandbox, startSandbox } from "../sandbox/index.ts";
import { portNumber, subcommand } from "./command.ts";

const HELP = `Example:
  bowsprit sandbox --port 4000 --write-env sandbox.env \\
    --webhook-url http://127.0.0.1:3000/api/github/webhooks`;

interface Options {
  port: number;
  webhookUrl?: string;
  writeEnv?: string;
  latency: number;
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

function httpUrl(text: string): string {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("Give an http:// or https:// address.");
  return text;
}

/** Scripts wait for the file to appear, so it appears whole. The key has a file of its own. */
async function writeSettings(
  file: string,
  { PRIVATE_KEY, ...settings }: Sandbox["settings"],
): Promise<void> {
  const keyFile = resolve(`${file}.pem`);
  await writeFile(keyFile, PRIVATE_KEY, { mode: 0o600 });
  const lines = Object.entries({ ...settings, PRIVATE_KEY_PATH: keyFile }).map(
    ([name, value]) => `${name}=${/^[\w@%+:,./-]+$/.test(value) ? value : `'${value}'`}\n`,
  );
  await writeFile(`${file}.tmp`, lines.join(""), { mode: 0o600 });
  await rename(`${file}.tmp`, file);
}

export async function run(args: string[]): Promise<void> {
  const { port, webhookUrl, writeEnv, latency } = subcommand(
    "sandbox",
    "Run a simulated GitHub on loopback.",
    HELP,
  )
    .option("--port <port>", "the port to listen on; 0 picks a free one", portNumber, 0)
    .option("--webhook-url <url>", "where to deliver the App's webhooks", httpUrl)
    .option("--write-env <file>", "write the settings for 'bowsprit serve' here, once listening")
    .option("--latency <ms>", "delay each of the App's requests", wholeNumber, 0)
    .parse(args, { from: "user" })
    .opts<Options>();
  const stopped = new Promise((stop) => process.once("SIGINT", stop).once("SIGTERM", stop));
  const sandbox = await startSandbox({ port, webhookUrl, latencyMs: latency });
  try {
    if (writeEnv) await writeSettings(writeEnv, sandbox.settings);
    console.log(`The sandbox is at ${sandbox.url}`);
    await stopped;
  } finally {
    await sandbox.close();
  }
}
