import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { GitObject, ObjectType } from "./store.ts";

const IDLE_MS = 2000;

interface Waiter {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** Reads objects through one `git cat-file --batch`, which lives only while it is in use. */
export class ObjectReader {
  readonly #start: () => ChildProcessWithoutNullStreams;
  readonly #waiters: Waiter[] = [];
  #child: ChildProcessWithoutNullStreams | undefined;
  #idle: NodeJS.Timeout | undefined;
  #chunks: Buffer[] = [];
  #missingBytes = 0;

  constructor(start: () => ChildProcessWithoutNullStreams) {
    this.#start = start;
  }

  read(oid: string): Promise<GitObject | undefined> {
    clearTimeout(this.#idle);
    this.#child ??= this.#open();
    this.#child.stdin.write(`${oid}\n`);
    return new Promise((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  stop(reason = new Error("git cat-file stopped")): void {
    clearTimeout(this.#idle);
    this.#child?.stdout.removeAllListeners("data");
    this.#child?.stdin.end();
    this.#child = undefined;
    this.#chunks = [];
    this.#missingBytes = 0;
    for (const waiter of this.#waiters.splice(0)) waiter.reject(reason);
  }

  #open(): ChildProcessWithoutNullStreams {
    const child = this.#start();
    child.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    child.on("error", (error) => this.stop(error));
    child.on("close", () => this.#child === child && this.stop());
    return child;
  }

  #receive(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#missingBytes -= chunk.length;
    if (this.#missingBytes > 0) return;
    let rest = Buffer.concat(this.#chunks);
    for (let start = rest.indexOf("\n") + 1; start > 0; start = rest.indexOf("\n") + 1) {
      const [, type, size] = rest.toString("latin1", 0, start - 1).split(" ");
      const end = size === undefined ? start : start + Number(size) + 1;
      this.#missingBytes = end - rest.length;
      if (this.#missingBytes > 0) break;
      const data = Buffer.from(rest.subarray(start, end - 1));
      this.#waiters.shift()?.resolve(size ? { type: type as ObjectType, data } : undefined);
      rest = rest.subarray(end);
    }
    this.#chunks = [rest];
    if (this.#waiters.length === 0) this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref();
  }
}
