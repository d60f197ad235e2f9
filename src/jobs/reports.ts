import { createHmac } from "node:crypto";
import { DAY } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { put, requireRow, type Store, table } from "../storage/store.ts";
import type { Ended, Running } from "./executors/executor.ts";
import { BUILDSET_QUEUE, type RunOwner } from "./tables.ts";

/** What webhooks, callbacks and watches have said about a run. Each is written once. */
export interface Reports {
  start?: Running;
  handover?: { outputs: Record<string, string>; pause: boolean };
  end?: Ended;
  /** The executor knows more: look now. */
  hint?: true;
}

export const RUNS_PATH = "/jobs/runs";

const KINDS = ["start", "handover", "end", "hint"] as const;
const KEPT_FOR = 7 * DAY;

const reports = table<unknown>("job-reports");

/** False if the run already has a report of this kind, which then stands. */
export async function report<Kind extends keyof Reports>(
  { store, queue }: Runtime,
  run: RunOwner & { id: string },
  kind: Kind,
  value: Required<Reports>[Kind],
): Promise<boolean> {
  const key = `${run.id}/${kind}`;
  const isFirst = await store.write([
    requireRow(reports, key, undefined),
    put(reports, key, value, KEPT_FOR),
  ]);
  // Also for a repeat, since the first sender may have died at this line.
  await queue(BUILDSET_QUEUE).wake(run.buildsetId);
  return isFirst;
}

export async function readReports(store: Store, runId: string): Promise<Reports> {
  const keys = KINDS.map((kind) => `${runId}/${kind}`);
  const values = await store.getMany(reports, keys);
  return Object.fromEntries(KINDS.map((kind, index) => [kind, values[index]]));
}

/** The job's own code gets only the `handover` token, which cannot report a result. */
export type TokenScope = "handover" | "result";

export function runToken({ settings }: Runtime, runId: string, scope: TokenScope): string {
  return createHmac("sha256", settings.privateKey).update(`${scope} ${runId}`).digest("hex");
}

export function callbackUrl({ settings }: Runtime, runId: string): string {
  return `${settings.publicUrl}${RUNS_PATH}/${runId}`;
}
