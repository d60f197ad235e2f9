import { mkdir, rm } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import {
  type GitEnvironment,
  type GitOptions,
  type GitResult,
  gitConfig,
  runGit,
  tokenHeader,
} from "../../../git/run.ts";
import type { Login } from "../../../model/people.ts";
import { MINUTE } from "../../../model/time.ts";

export interface Remote {
  /** Names the folder, so that the next attempt clears what a killed one left. */
  id: string;
  url: string;
  token: string;
  /** The committer. */
  login: Login;
}

/** Trying again would not help. */
export class CannotPick extends Error {}

const TIMEOUT = 15 * MINUTE;
/** All that git gets of the App's environment, which holds the private key. */
const INHERITED =
  /^(PATH|SYSTEMROOT|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|GIT_SSL_CA(INFO|PATH))$/i;

/**
 * A bare clone without file contents, which git fetches as it needs them. Having no work tree,
 * hooks or outside config, it can run nothing that a repository holds.
 */
export class Clone {
  readonly #folder: string;
  readonly #env: GitEnvironment;

  constructor(folder: string, { url, token, login }: Remote) {
    this.#folder = folder;
    this.#env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      GIT_DIR: folder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: devNull,
      ...gitConfig([
        tokenHeader(url, token),
        ["http.followRedirects", "false"],
        ["remote.origin.url", url],
        ["core.hooksPath", devNull],
        ["maintenance.auto", "false"],
        ["user.name", login],
        ["user.email", `${login}@users.noreply.github.com`],
      ]),
    };
  }

  run(args: string[], { env, ...options }: Omit<GitOptions, "cwd"> = {}): Promise<GitResult> {
    const settings = { cwd: this.#folder, env: { ...this.#env, ...env }, timeoutMs: TIMEOUT };
    return runGit(args, { ...settings, ...options });
  }

  async output(...args: string[]): Promise<string> {
    return (await this.run(args)).output;
  }

  async lines(...args: string[]): Promise<string[]> {
    return (await this.output(...args)).split("\n").filter(Boolean);
  }

  async tips(branches: readonly string[]): Promise<(string | undefined)[]> {
    const refs = branches.map((branch) => `refs/heads/${branch}`);
    const listed = await this.lines("ls-remote", "--heads", "origin", ...refs);
    return refs.map((ref) => listed.find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0]);
  }

  async fetch(commits: readonly string[]): Promise<void> {
    await this.run(["fetch", "--quiet", "--no-tags", "--filter=blob:none", "origin", ...commits]);
  }

  /** Moves the branch only if it is still at `expected`, or with none does not exist. */
  async push(sha: string, branch: string, expected = ""): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const lease = `--force-with-lease=${ref}:${expected}`;
    const { exitCode, output } = await this.run(
      ["push", "--porcelain", lease, "origin", `${sha}:${ref}`],
      { accept: [1] },
    );
    if (exitCode === 0) return;
    const refusal = /\t\[remote rejected\] \((.*)\)$/m.exec(output)?.[1];
    if (refusal) throw new CannotPick(`GitHub refused the push: ${refusal}`);
    throw new Error(`The push to ${branch} did not go through`);
  }
}

export async function withClone<Result>(
  remote: Remote,
  use: (clone: Clone) => Promise<Result>,
): Promise<Result> {
  const folder = join(tmpdir(), `bowsprit-backport-${remote.id}`);
  const clear = (): Promise<void> => rm(folder, { recursive: true, force: true });
  await clear();
  await mkdir(folder, { mode: 0o700 });
  try {
    const clone = new Clone(folder, remote);
    await requireMergeTree(clone);
    await clone.run(["init", "--quiet", "--bare", "--template="]);
    return await use(clone);
  } finally {
    await clear();
  }
}

async function requireMergeTree(clone: Clone): Promise<void> {
  const version = await clone.output("version").catch(() => "no git");
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= 38)) return;
  throw new CannotPick(`Backports need git 2.38 or later, and the App's server has ${version}`);
}
