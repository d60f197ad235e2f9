import { execFile } from "node:child_process";

export type GitEnvironment = Record<string, string | undefined>;

export interface GitOptions {
  cwd: string;
  /** All of git's environment. The process's own, if not given. */
  env?: GitEnvironment;
  input?: string;
  /** Exit codes besides 0 that are answers, such as 1 from `merge-base --is-ancestor`. */
  accept?: readonly number[];
  timeoutMs?: number;
}

export interface GitResult {
  exitCode: number;
  /** Without the last line's end. */
  output: string;
}

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

/** Runs git with no shell and no prompt. A failure's message is what git said. */
export function runGit(args: readonly string[], options: GitOptions): Promise<GitResult> {
  const { cwd, env = process.env, input, accept = [], timeoutMs: timeout } = options;
  const settings = {
    cwd,
    env: { ...env, GIT_TERMINAL_PROMPT: "0" },
    timeout,
    maxBuffer: MAX_OUTPUT_BYTES,
  };
  return new Promise((resolve, reject) => {
    const child = execFile("git", args, settings, (error, stdout, stderr) => {
      const exitCode = error ? error.code : 0;
      if (typeof exitCode === "number" && (exitCode === 0 || accept.includes(exitCode))) {
        return resolve({ exitCode, output: stdout.replace(/\n$/, "") });
      }
      const cause = error?.killed ? "it took too long" : stderr.trim() || error?.message;
      reject(new Error(`git ${args[0]} failed: ${cause}`));
    });
    // Git may exit without reading. Its exit code tells why.
    child.stdin?.on("error", () => undefined).end(input);
  });
}

/** Config as environment variables, which unlike arguments and files nobody else can read. */
export function gitConfig(entries: readonly (readonly [string, string])[]): GitEnvironment {
  const variables = entries.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(entries.length), ...Object.fromEntries(variables) };
}

/** An entry for `gitConfig` that sends a GitHub token to addresses under `url`, and nowhere else. */
export function tokenHeader(url: string, token: string): [string, string] {
  const credentials = Buffer.from(`x-access-token:${token}`).toString("base64");
  return [`http.${url}.extraHeader`, `Authorization: Basic ${credentials}`];
}
