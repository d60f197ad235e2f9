import { GitHubError, isRefusal } from "../github/errors.ts";
import { DAY, SECOND } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { put } from "../storage/store.ts";
import { code, shorten } from "../text/markdown.ts";
import { recheck } from "./pauses.ts";
import { type FailingWork, failingWork } from "./tables.ts";

/** The queue's waits reach this after about 8 s. Most of GitHub's own errors are over by then. */
const PATIENCE = { failures: 5, ms: 5 * SECOND };

export function keepsFailing({ failures, since }: FailingWork, now: number): boolean {
  return failures >= PATIENCE.failures && now - since >= PATIENCE.ms;
}

/** Only GitHub's own words are repeated. Any other error may name a host or a secret. */
function causeOf(error: unknown): string {
  if (!(error instanceof GitHubError)) return "It met an error, which is in its log.";
  if (error.status === 0) return "GitHub does not answer.";
  return `GitHub answers ${error.status}: ${code(shorten(error.message, 200))}.`;
}

export async function noteFailure(
  runtime: Runtime,
  work: Pick<FailingWork, "queue" | "key" | "repoId"> & { installationId: number | undefined },
  earlier: FailingWork | undefined,
  error: unknown,
): Promise<void> {
  const { store, log, now } = runtime;
  const { queue, key, repoId, installationId } = work;
  runtime.metrics.failedRuns.inc({ queue });
  const failures = (earlier?.failures ?? 0) + 1;
  const since = earlier?.since ?? now();
  const failing = { queue, key, repoId, since, failures, cause: causeOf(error) };
  // The next failure renews the row, so only one whose key was lost can expire.
  await store.write([put(failingWork, `${queue}/${key}`, failing, DAY)]);
  if (keepsFailing(failing, now()))
    log.error({ err: error, failures, since: new Date(since) }, "Work keeps failing");
  // This is how a suspension or an uninstall shows when its webhook was lost.
  const mayBeForGood = isRefusal(error, 403, 404) && Number.isInteger(Math.log2(failures));
  if (mayBeForGood && installationId) await recheck(runtime, installationId);
}
