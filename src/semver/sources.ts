import { execFileSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import { digest } from "../text/digest.ts";
import { MAX_FILE_BYTES } from "./crd/paths.ts";
import type { Blob, SourceFile, Trees } from "./report.ts";

/** Two states of a tree of files. Only the files that `wanted` picks are read. */
export interface Source {
  /** On either side. */
  paths: string[];
  changed(wanted: PathFilter): { base: SourceFile[]; head: SourceFile[] };
  unchanged(wanted: PathFilter): SourceFile[];
  trees(wanted: PathFilter): Trees;
}

export type PathFilter = (path: string) => boolean;

/** Enough of a file to tell that it is over the limit. */
const MOST_READ = MAX_FILE_BYTES + 1;

export function readFile(path: string): string {
  const descriptor = openSync(path, "r");
  try {
    const stats = fstatSync(descriptor);
    // A pipe, as in `<(git show main:crd.yaml)`, has no size.
    const buffer = Buffer.allocUnsafe(stats.isFile() ? Math.min(stats.size, MOST_READ) : MOST_READ);
    let length = 0;
    for (let more; (more = readSync(descriptor, buffer, length, buffer.length - length, null));) {
      length += more;
    }
    return buffer.toString("utf8", 0, length);
  } finally {
    closeSync(descriptor);
  }
}

export function folders(baseFolder: string, headFolder: string): Source {
  const [inBase, inHead] = [listFiles(baseFolder), listFiles(headFolder)];
  const read = (folder: string, paths: string[]): SourceFile[] =>
    paths.map((path) => ({ path, text: readFile(join(folder, path)) }));
  const shared = new Set<string>();
  return {
    paths: [...inBase, ...inHead],
    changed(wanted) {
      const base = read(baseFolder, inBase.filter(wanted));
      const head = read(headFolder, inHead.filter(wanted));
      const before = new Map(base.map(({ path, text }) => [path, text]));
      for (const { path, text } of head) if (before.get(path) === text) shared.add(path);
      const differs = ({ path }: SourceFile): boolean => !shared.has(path);
      return { base: base.filter(differs), head: head.filter(differs) };
    },
    unchanged: (wanted) => read(headFolder, [...shared].filter(wanted)),
    trees(wanted) {
      const texts = new Map<string, string>();
      const remember = ({ path, text }: SourceFile): Blob => {
        const id = digest(text);
        texts.set(id, text);
        return { path, id };
      };
      return {
        base: read(baseFolder, inBase.filter(wanted)).map(remember),
        head: read(headFolder, inHead.filter(wanted)).map(remember),
        read: async (blobs) => blobs.map(({ id }) => texts.get(id) ?? ""),
      };
    },
  };
}

function listFiles(root: string, prefix = ""): string[] {
  return readdirSync(join(root, prefix), { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (entry.isDirectory()) return entry.name === ".git" ? [] : listFiles(root, `${path}/`);
    const full = join(root, path);
    return entry.isFile() || (existsSync(full) && statSync(full).isFile()) ? [path] : [];
  });
}

/** From the merge base to the head, so that later commits on the base are not blamed on the head. */
export function revisions(repository: string, base: string, head: string): Source {
  const [baseCommit, headCommit] = [commitOf(repository, base), commitOf(repository, head)];
  const mergeBase = git(repository, ["merge-base", baseCommit, headCommit], {
    failure: `'${base}' and '${head}' have no common ancestor. In a shallow clone, fetch the whole history.`,
  });
  return snapshots(repository, mergeBase.toString().trim(), headCommit);
}

/** Two revisions as they stand, whatever their history. */
export function snapshots(repository: string, base: string, head: string): Source {
  const before = listBlobs(repository, commitOf(repository, base));
  const after = listBlobs(repository, commitOf(repository, head));
  const select = (blobs: Map<string, string>, wanted: PathFilter, changed: boolean): SourceFile[] =>
    readBlobs(
      repository,
      [...blobs]
        .filter(([path]) => (before.get(path) !== after.get(path)) === changed && wanted(path))
        .map(([path, id]) => ({ path, id })),
    );
  return {
    paths: [...before.keys(), ...after.keys()],
    changed: (wanted) => ({
      base: select(before, wanted, true),
      head: select(after, wanted, true),
    }),
    unchanged: (wanted) => select(after, wanted, false),
    trees(wanted) {
      const list = (blobs: Map<string, string>): Blob[] =>
        [...blobs].filter(([path]) => wanted(path)).map(([path, id]) => ({ path, id }));
      return {
        base: list(before),
        head: list(after),
        read: async (blobs) => readBlobs(repository, blobs).map(({ text }) => text),
      };
    },
  };
}

export interface Tags {
  /** Those that a revision has, or descends from. */
  behind: string[];
  /** Those on other branches, which do not descend from it either. */
  aside: string[];
}

export function tagsAround(repository: string, revision: string): Tags {
  const commit = commitOf(repository, revision);
  if (git(repository, ["rev-parse", "--is-shallow-repository"]).toString().trim() === "true")
    throw new Error(
      "A shallow clone may lack the last release. Fetch the whole history and its tags.",
    );
  const list = (...filters: string[]): string[] =>
    git(repository, ["for-each-ref", "--format=%(refname:strip=2)", ...filters, "refs/tags"])
      .toString()
      .split("\n");
  return {
    behind: list(`--merged=${commit}`),
    aside: list(`--no-merged=${commit}`, `--no-contains=${commit}`),
  };
}

/** A file's text in a revision, or undefined if it has no such file. */
export function fileAt(repository: string, revision: string, path: string): string | undefined {
  const id = listBlobs(repository, commitOf(repository, revision)).get(path);
  return id && readBlobs(repository, [{ path, id }])[0]?.text;
}

function commitOf(repository: string, revision: string): string {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  const failure = `'${revision}' is not a commit in ${repository}. Check the name, or fetch it.`;
  return git(repository, args, { failure }).toString().trim();
}

/** Object ids by path, without links and submodules. */
function listBlobs(repository: string, commit: string): Map<string, string> {
  const listing = git(repository, ["ls-tree", "-r", "-z", "--full-tree", commit]).toString();
  const entries = listing.matchAll(/(?<=^|\0)100\d+ blob (\w+)\t([^\0]+)/g);
  return new Map(Array.from(entries, ([, id = "", path = ""]) => [path, id]));
}

function readBlobs(repository: string, blobs: Blob[]): SourceFile[] {
  if (blobs.length === 0) return [];
  const input = blobs.map(({ id }) => `${id}\n`).join("");
  const output = git(repository, ["cat-file", "--batch"], { input });
  let offset = 0;
  return blobs.map(({ path }) => {
    const start = output.indexOf("\n", offset) + 1;
    const size = Number(output.toString("utf8", offset, start).split(" ")[2]);
    if (Number.isNaN(size))
      throw new Error(`The content of ${path} is missing from ${repository}.`);
    offset = start + size + 1;
    return { path, text: output.toString("utf8", start, start + Math.min(size, MOST_READ)) };
  });
}

/** `failure` explains an exit that git itself gives no reason for. */
function git(repository: string, args: string[], { input = "", failure = "" } = {}): Buffer {
  try {
    return execFileSync("git", ["-C", repository, ...args], {
      input,
      maxBuffer: Infinity,
      stdio: "pipe",
    });
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: Buffer };
    throw new Error(stderr?.toString().trim() || (stderr && failure) || message, { cause: error });
  }
}
