import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { deflateSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { ObjectReader } from "./reader.ts";

export type ObjectType = "blob" | "tree" | "commit" | "tag";

export interface GitObject {
  type: ObjectType;
  data: Buffer;
}

interface RunOptions {
  input?: Buffer;
  /** Another set of refs over the same objects. */
  gitDirectory?: string;
  env?: Record<string, string>;
}

export const NO_COMMIT = "0".repeat(40);

function isOid(name: string): boolean {
  return /^[0-9a-f]{40}$/.test(name);
}

/** The least that git accepts as a bare repository; quicker than `git init`. */
export function createGitDirectory(directory: string, head: string): void {
  mkdirSync(join(directory, "refs"), { recursive: true });
  writeFileSync(join(directory, "HEAD"), `ref: ${head}\n`);
}

/** The git objects of a repository and its forks, which GitHub also keeps together. */
export class GitStore {
  /** Runs one change of refs at a time. */
  readonly exclusive = pLimit(1);
  readonly directory: string;
  readonly #objects = new LRUCache<string, GitObject>({
    maxSize: 32 << 20,
    sizeCalculation: ({ data }) => data.length + 200,
  });
  readonly #results = new LRUCache<string, Promise<unknown>>({ max: 10_000 });
  readonly #reader = new ObjectReader(() => this.#spawn(["cat-file", "--batch"]));

  constructor(directory: string) {
    this.directory = directory;
    createGitDirectory(directory, "refs/heads/main");
    mkdirSync(join(directory, "objects"));
  }

  async read(oid: string): Promise<GitObject | undefined> {
    if (!isOid(oid)) return undefined;
    const object = this.#objects.get(oid) ?? (await this.#reader.read(oid));
    if (object) this.#objects.set(oid, object);
    return object;
  }

  async load(oid: string, type: ObjectType): Promise<Buffer> {
    const object = await this.read(oid);
    if (object?.type !== type) throw new Error(`${oid} is not a ${type}`);
    return object.data;
  }

  write(type: ObjectType, data: Buffer): string {
    const stored = Buffer.concat([Buffer.from(`${type} ${data.length}\0`), data]);
    const oid = createHash("sha1").update(stored).digest("hex");
    const path = join(this.directory, "objects", oid.slice(0, 2), oid.slice(2));
    if (!this.#objects.has(oid) && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, deflateSync(stored, { level: 1 }));
    }
    this.#objects.set(oid, { type, data });
    return oid;
  }

  /** Keeps a result that depends only on the object ids in its key. */
  remember<T>(key: string, compute: () => Promise<T>): Promise<T> {
    const known = this.#results.get(key) as Promise<T> | undefined;
    if (known) return known;
    const result = compute();
    this.#results.set(key, result);
    result.catch(() => this.#results.delete(key));
    return result;
  }

  /** Status 1 is an answer, such as "these conflict"; anything higher is a failure. */
  async run(args: string[], options: RunOptions = {}): Promise<{ ok: boolean; output: Buffer }> {
    const child = this.#spawn(args, options);
    child.stdin.end(options.input);
    const [status, output, complaint] = await Promise.all([
      new Promise((resolve, reject) => child.on("close", resolve).on("error", reject)),
      buffer(child.stdout),
      text(child.stderr),
    ]);
    if (status !== 0 && status !== 1) throw new Error(`git ${args.join(" ")}: ${complaint}`);
    return { ok: status === 0, output };
  }

  close(): void {
    this.#reader.stop();
  }

  #spawn(args: string[], { gitDirectory, env }: RunOptions = {}): ChildProcessWithoutNullStreams {
    const child = spawn("git", args, {
      cwd: this.directory,
      env: {
        PATH: process.env.PATH,
        GIT_DIR: gitDirectory ?? this.directory,
        GIT_OBJECT_DIRECTORY: join(this.directory, "objects"),
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_CONFIG_GLOBAL: devNull,
        ...env,
      },
    });
    // A git that exits without reading its input is reported by its exit status.
    child.stdin.on("error", () => {});
    return child;
  }
}
