import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEnv } from "node:util";

export type Environment = Record<string, string>;

export const CLI = createRequire(import.meta.url).resolve("#built/cli/main.js");

export interface Service {
  process: ChildProcess;
  /** Sends the signal, and resolves once the process has ended. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

export async function until(
  isDone: () => Promise<unknown>,
  what: string,
  timeoutMs = 60_000,
): Promise<void> {
  const deadline = Date.now() + timeoutMs;
  while (!(await isDone())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(25);
  }
}

async function launch(
  args: string[],
  env: Environment,
  isReady: () => Promise<unknown>,
): Promise<Service> {
  const child = spawn(process.execPath, [CLI, ...args], {
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
    stdio: ["ignore", args[0] === "serve" ? "inherit" : "ignore", "inherit"],
  });
  const kill = (): boolean => child.kill("SIGKILL");
  process.once("exit", kill);
  const ended = once(child, "exit").then(() => process.off("exit", kill));
  await until(async () => {
    if (child.exitCode !== null)
      throw new Error(`bowsprit ${args[0]} exited with ${child.exitCode}`);
    return isReady();
  }, `bowsprit ${args[0]}`);
  return {
    process: child,
    async stop(signal = "SIGTERM"): Promise<void> {
      child.kill(signal);
      await ended;
    },
  };
}

/** `bowsprit sandbox`, and the settings that it wrote. */
export async function spawnSandbox(options: {
  webhookUrl: string;
  envFile: string;
  latencyMs: number;
}): Promise<Service & { url: string; env: Environment }> {
  const { webhookUrl, envFile, latencyMs } = options;
  const args = [
    "--webhook-url",
    webhookUrl,
    "--write-env",
    envFile,
    "--latency",
    String(latencyMs),
  ];
  const service = await launch(["sandbox", ...args], {}, async () => existsSync(envFile));
  const env = parseEnv(await readFile(envFile, "utf8")) as Environment;
  return { ...service, env, url: new URL(env.GITHUB_API_URL ?? "").origin };
}

/** `bowsprit serve`, once it is ready. `env` has its HOST and PORT. */
export function spawnServe(env: Environment, args: string[] = []): Promise<Service> {
  const isReady = (): Promise<boolean> =>
    fetch(`http://${env.HOST}:${env.PORT}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );
  return launch(["serve", ...args], env, isReady);
}

export function residentMegabytes({ process: { pid } }: Service): number {
  const kilobytes = execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" });
  return Math.round(Number(kilobytes) / 1024);
}
