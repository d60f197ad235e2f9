import type { Hono } from "hono";
import type { ConfigFile } from "../config/files.ts";
import type { GitHub } from "../github/client.ts";
import type { Config, Decision } from "../model/decision.ts";
import type { Feature, Placed, Shape } from "../model/feature.ts";
import type { Fact } from "../model/inbox.ts";
import type { People } from "../model/people.ts";
import type { Repo, ThreadRef } from "../model/thread.ts";
import type { Change } from "../storage/store.ts";
import type { Runtime } from "./runtime.ts";

export interface IoContext<Own extends Shape> {
  runtime: Runtime;
  github: GitHub;
  repo: Repo;
  thread: Own["thread"];
  config: Config;
  settings: Own["settings"];
  state: Own["state"];
  isShadow: boolean;
}

export interface LoadContext<Own extends Shape> extends IoContext<Own> {
  /** About to be acted on. */
  events: readonly Placed[];
  people: People;
  configFiles: readonly ConfigFile[];
  /** Set just before a merge, when nothing that can change may come from a cache. */
  isFinal: boolean;
}

export interface SaveContext<Own extends Shape> extends IoContext<Own> {
  data: Own["data"];
  report: Own["report"];
  decision: Decision;
}

export interface Saved {
  /** Stored together with the thread's record. */
  changes?: Change[];
  /** Other threads that have to be decided again. */
  notify?: { ref: ThreadRef; fact: Fact }[];
  /** Keys to wake in other queues, once the decision is stored or also written to GitHub. */
  wakes?: { queue: string; key: string; afterWrites?: boolean }[];
}

export type EffectResult<Own extends Shape> =
  { kind: "done"; signal?: Own["signal"] } | { kind: "later"; afterMs: number };

/** A feature together with the code that reads and acts for it. */
export interface FeatureWithIo<Own extends Shape> extends Feature<Own> {
  load?(context: LoadContext<Own>): Promise<Own["data"]>;
  /** Runs in shadow mode too, and not when the read is behind the branch. */
  save?(context: SaveContext<Own>): Saved;
  /**
   * Is called until it returns `done`, also after a crash. With `isRetry` the effect may already
   * have happened, so look for it first.
   */
  perform?(
    context: IoContext<Own> & { isRetry: boolean },
    effect: Own["effect"],
  ): Promise<EffectResult<Own>>;
  /** Starts the feature's own queues and schedules in a worker process. */
  start?(runtime: Runtime): Promise<void>;
  /** Adds the feature's own HTTP endpoints. */
  mount?(routes: Hono, runtime: Runtime): void;
}
