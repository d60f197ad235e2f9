import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface RedisServer {
  url: string;
  /** `kill -9`. What was written stays on disk. */
  kill(): Promise<void>;
  /** Kills the server if it runs, and starts it on the same port and data. */
  restart(): Promise<void>;
  /** Connections stay open but get no answer, until `thaw`. */
  freeze(): void;
  thaw(): void;
  /** Kills the server and deletes its data. */
  stop(): Promise<void>;
}

/** Starts a throwaway `redis-server` from PATH on a free loopback port, with an append-only file. */
export async function startRedis(settings: Record<string, string> = {}): Promise<RedisServer> {
  const port = String(await freePort());
  const dir = await mkdtemp(join(tmpdir(), "bowsprit-redis-"));
  const all = { bind: "127.0.0.1", port, dir, save: "", appendonly: "yes", ...settings };
  const flags = Object.entries(all).flatMap(([name, value]) => [`--${name}`, value]);
  let server = await launch(flags);

  async function kill(): Promise<void> {
    if (server.kill("SIGKILL")) await once(server, "exit");
  }
  return {
    url: `redis://127.0.0.1:${port}`,
    kill,
    async restart() {
      await kill();
      server = await launch(flags);
    },
    freeze: () => void server.kill("SIGSTOP"),
    thaw: () => void server.kill("SIGCONT"),
    async stop() {
      await kill();
      await rm(dir, { recursive: true, force: true });
    },
  };
}

function launch(flags: string[]): Promise<ChildProcess> {
  const server = spawn("redis-server", flags, { stdio: ["ignore", "pipe", "inherit"] });
  let output = "";
  return new Promise((resolve, reject) => {
    server.stdout.on("data", (chunk: Buffer) => {
      output += chunk.toString();
      if (output.includes("Ready to accept connections")) resolve(server);
    });
    server.once("error", (cause) => reject(new Error("Cannot start redis-server.", { cause })));
    server.once("exit", () => reject(new Error(`redis-server stopped:\n${output}`)));
  });
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
