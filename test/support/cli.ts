import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import { CLI, until } from "../../bench/support/processes.ts";

const { PATH } = process.env;

/** Runs a command to its end, with no settings but these. */
export function bowsprit(args, settings = {}) {
  const options = { cwd: tmpdir(), env: { PATH, ...settings } };
  return promisify(execFile)(process.execPath, [CLI, ...args], options).then(
    (result) => ({ ...result, code: 0 }),
    (failure) => failure,
  );
}

export function startBowsprit(args, settings = {}, cli = CLI) {
  const child = spawn(process.execPath, [cli, ...args], {
    cwd: tmpdir(),
    env: { PATH, ...settings },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const ended = once(child, "close").then(([code]) => code);
  return {
    ended,
    output: () => output,
    async printed(pattern) {
      await until(async () => pattern.test(output) || child.exitCode !== null, String(pattern));
      if (!pattern.test(output)) throw new Error(`It ended without ${pattern}:\n${output}`);
      return pattern.exec(output);
    },
    stop() {
      child.kill();
      return ended;
    },
  };
}
