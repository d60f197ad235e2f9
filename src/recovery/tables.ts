import { type Table, table } from "../storage/store.ts";

/** Its keys are `timer` and `deliveries`. */
export const CATCH_UP_QUEUE = "catch-up";

/** Its keys are `discover`, `erase`, `sync/INSTALLATION` and `sweep/INSTALLATION`. */
export const INSTALLATION_QUEUE = "installations";

/**
 * Times by name. Others use `caught-up`, before which every failed delivery that GitHub listed has
 * reached its inbox.
 */
export const milestones = table<number>("recovery");

/** By installation id: when it was made. */
export const installations = table<number>("installations");

/** Repository ids, by themselves. One that has moved on may still be listed. */
export function reposOf(installationId: number): Table<number> {
  return table("repos-of", installationId);
}

/** By branch: the latest tip that a webhook or a sweep told of. */
export function knownTips(repoId: number): Table<string> {
  return table("tips", repoId);
}

/** What a paused repository has left to do, by queue and key. */
export function parked(repoId: number): Table<{ queue: string; key: string }> {
  return table("parked", repoId);
}

export interface FailingWork {
  queue: string;
  key: string;
  repoId: number | undefined;
  since: number;
  /** Runs in a row. */
  failures: number;
  /** Markdown that anyone may read. */
  cause: string;
  /** The keys of the threads that have been told of it. */
  shownOn?: string[];
}

/** By `QUEUE/KEY`: every key whose last run failed. A run that succeeds removes its row. */
export const failingWork = table<FailingWork>("failing-work");
