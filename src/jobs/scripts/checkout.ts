// The App also serves this file to jobs as it is, so it imports nothing but Node's own modules.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const HELP = `Usage: bowsprit checkout [DIR]

In a job, makes DIR (the current folder by default) the base commit with the pull
request and its dependencies merged in, exactly as JOB_SPEC names them. Dependencies
in other repositories go beside it, as ../REPO. Each folder must be empty or new.

GITHUB_TOKEN, if set, is used to fetch and is written nowhere.
Exits 1 on a merge conflict, and 2 on any other failure.

Example:
  bowsprit checkout src/widgets && make -C src/widgets test`;

const FETCH_ATTEMPTS = 3;
const SHA = /^([\da-f]{40}|[\da-f]{64})$/;
const NAME = /^(?!\.\.?$)[\w.-]+$/;

/** As in Prow's JOB_SPEC. */
interface Refs {
  org: string;
  repo: string;
  clone_uri: string;
  base_ref: string;
  base_sha: string;
  pulls?: { number: number; sha: string }[];
}

type Variables = Record<string, string>;

export async function run(args: string[]): Promise<void> {
  const options = { help: { type: "boolean", short: "h" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return console.log(HELP);
  if (positionals.length > 1) throw new Error("checkout takes one folder at most.");
  for (const [folder, refs] of layOut(resolve(positionals[0] ?? "."), readJobSpec())) {
    await fetchBase(folder, refs);
    const conflict = mergePulls(folder, refs);
    if (conflict) {
      console.error(conflict);
      process.exitCode = 1;
      return;
    }
    const merged = (refs.pulls ?? []).map(({ number, sha }) => ` + #${number} (${sha})`).join("");
    console.log(`${folder}: ${refs.org}/${refs.repo} ${refs.base_ref} (${refs.base_sha})${merged}`);
  }
}

function readJobSpec(): Refs[] {
  const text = process.env.JOB_SPEC;
  if (!text) throw new Error("JOB_SPEC is not set. This runs inside a job, which is given it.");
  try {
    const { refs, extra_refs = [] } = JSON.parse(text);
    const all: Refs[] = [refs, ...extra_refs];
    if (all.every(isPinned)) return all;
  } catch {
    // The message below covers this too.
  }
  throw new Error(
    "JOB_SPEC must be JSON whose refs have org, repo, an http(s) clone_uri, base_ref and full SHAs.",
  );
}

function isPinned({ org, repo, clone_uri, base_ref, base_sha, pulls = [] }: Refs): boolean {
  return (
    [org, repo].every((name) => name && NAME.test(name)) &&
    /^https?:\/\//.test(clone_uri) &&
    base_ref.length > 0 &&
    [base_sha, ...pulls.map(({ sha }) => sha)].every((sha) => SHA.test(sha))
  );
}

/** A repository whose name is taken, by a namesake or another of its branches, gets a longer one. */
function layOut(main: string, all: Refs[]): Map<string, Refs> {
  const folders = new Map<string, Refs>();
  for (const refs of all) {
    const { org, repo, base_ref } = refs;
    const names = [repo, `${org}_${repo}`, `${org}_${repo}_${encodeURIComponent(base_ref)}`];
    const free = names.map((name) => join(dirname(main), name)).find((path) => !folders.has(path));
    if (!free) throw new Error(`JOB_SPEC names ${org}/${repo} too often.`);
    folders.set(folders.size === 0 ? main : free, refs);
  }
  return folders;
}

async function fetchBase(folder: string, refs: Refs): Promise<void> {
  const { clone_uri: url, base_ref, base_sha, pulls = [] } = refs;
  mkdirSync(folder, { recursive: true });
  if (readdirSync(folder).length > 0) {
    throw new Error(`${folder} is not empty. Name a new folder: bowsprit checkout DIR`);
  }
  git(folder, ["init", "--quiet"]);
  git(folder, ["remote", "add", "origin", url]);
  const commits = [`${base_sha}:refs/remotes/origin/${base_ref}`, ...pulls.map(({ sha }) => sha)];
  for (let attempt = 1; ; attempt++) {
    try {
      git(folder, ["fetch", "--quiet", "--tags", "origin", ...commits], credentials(url));
      break;
    } catch (error) {
      if (attempt === FETCH_ATTEMPTS) {
        const hint = "If the repository is private, set GITHUB_TOKEN to a token that can read it.";
        throw new Error(`Could not fetch ${url}. ${hint}\n${(error as Error).message}`);
      }
      await sleep(500 * attempt);
    }
  }
  git(folder, ["checkout", "--quiet", "-B", base_ref, base_sha]);
}

/** Through the environment, so that the token is in no file and on no command line. */
function credentials(url: string): Variables {
  const token = process.env.GITHUB_TOKEN;
  if (!token) return {};
  const index = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_CONFIG_COUNT: String(index + 1),
    [`GIT_CONFIG_KEY_${index}`]: `http.${url}.extraHeader`,
    [`GIT_CONFIG_VALUE_${index}`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
  };
}

/** Returns the first conflict. With a fixed author and date, every job makes the same commits. */
function mergePulls(folder: string, { org, repo, base_ref, pulls = [] }: Refs): string | undefined {
  const date = git(folder, ["log", "-1", "--no-show-signature", "--format=%cI"]).trim();
  const identity = Object.fromEntries(
    ["GIT_AUTHOR", "GIT_COMMITTER"].flatMap((role) => [
      [`${role}_NAME`, "Bowsprit"],
      [`${role}_EMAIL`, "bowsprit@localhost"],
      [`${role}_DATE`, date],
    ]),
  );
  for (const [index, { number, sha }] of pulls.entries()) {
    try {
      const flags = ["--quiet", "--no-ff", "--no-gpg-sign", "--no-verify"];
      git(folder, ["merge", ...flags, "--message", `Merge #${number}`, sha], identity);
    } catch (error) {
      // Git quotes odd names, so none can pass for a line of its own.
      const files = git(folder, ["diff", "--name-only", "--diff-filter=U"]).trimEnd();
      if (!files) throw error;
      const onto = [base_ref, ...pulls.slice(0, index).map((pull) => `#${pull.number}`)];
      const list = files.replace(/^/gm, "  - ");
      return `${org}/${repo}#${number} conflicts with ${onto.join(" + ")} in:\n${list}`;
    }
  }
  return undefined;
}

function git(cwd: string, args: string[], variables: Variables = {}): string {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0", ...variables };
  // A mounted volume often belongs to another user.
  const config = ["-c", `safe.directory=${cwd}`, "-c", "core.quotePath=false"];
  const options = { cwd, env, encoding: "utf8", maxBuffer: Infinity } as const;
  const result = spawnSync("git", [...config, ...args], options);
  if (result.error) throw new Error(`git could not be run: ${result.error.message}`);
  if (result.status !== 0) throw new Error(`git ${args[0]}: ${result.stderr.trim()}`);
  return result.stdout;
}
