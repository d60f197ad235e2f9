import { createRequire } from "node:module";
import { Tinypool } from "tinypool";
import { MINUTE } from "../../../model/time.ts";
import type { Job, Result } from "./worker.ts";

let pool: Tinypool | undefined;

/** Off the event loop, so that a large analysis delays no command and loses no queue lock. */
export function analyseInThread(job: Job): Promise<Result> {
  pool ??= new Tinypool({
    filename: createRequire(import.meta.url).resolve("#built/features/semver/io/worker.js"),
    minThreads: 0,
    maxThreads: 2,
    idleTimeout: MINUTE,
    trackUnmanagedFds: false,
  });
  return pool.run(job);
}
