import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { RunOutcome } from "../../src/storage/queue.ts";

export const done: RunOutcome = { kind: "done" };

export async function until(holds: () => boolean | Promise<boolean>) {
  const deadline = Date.now() + 45_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Never true: ${holds.toString()}`);
    await sleep(5);
  }
}

export function gate() {
  const { promise: opened, resolve: open } = Promise.withResolvers<void>();
  return { open, opened };
}

export function startStuckProcess(where: { dataDir: string; redisUrl?: string }) {
  const script = fileURLToPath(new URL("stuck-process.js", import.meta.url));
  const child = spawn(process.execPath, [script, JSON.stringify(where)], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  return {
    /** Settles in the middle of its run, or if it ends early. */
    stuck: Promise.race([once(child, "message"), exited]),
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
