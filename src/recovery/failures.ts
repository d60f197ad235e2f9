import { failingWorkNotices, type WorkNews } from "../features/failing-work/failing-work.ts";
import { GitHubError, isRefusal, NoAccess } from "../github/errors.ts";
import { DAY, SECOND } from "../model/time.ts";
import { post } from "../reconcile/inbox.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { parseThreadKey, threadKey } from "../reconcile/tables.ts";
import { type Change, put, remove } from "../storage/store.ts";
import { code, shorten } from "../text/markdown.ts";
import { installationBehind, waitingFor } from "./keys.ts";
import { recheck } from "./pauses.ts";
import { type FailingWork, failingWork } from "./tables.ts";

/** The queue's waits reach this after about 8 s. Most of GitHub's own errors are over by then. */
const PATIENCE = { failures: 5, ms: 5 * SECOND };

const IN_THE_LOG = "It met an error, which is in its log.";

export function keepsFailing({ failures, since }: FailingWork, now: number): boolean {
  return failures >= PATIENCE.failures && now - since >= PATIENCE.ms;
}

export function failureText(task: string, { cause }: FailingWork): string {
  return (
    `**Bowsprit's work on ${task} keeps failing.** ${cause} It keeps trying, and loses no ` +
    "command. If this stays, tell whoever runs Bowsprit."
  );
}

/** Only GitHub's own words are repeated. Any other error may name a host or a secret. */
function causeOf(error: unknown): string {
  if (!(error instanceof GitHubError)) return IN_THE_LOG;
  if (error.status === 0) return "GitHub does not answer.";
  return `GitHub answers ${error.status}: ${code(shorten(error.message, 200))}.`;
}

export async function noteFailure(
  runtime: Runtime,
  work: Pick<FailingWork, "queue" | "key" | "repoId">,
  earlier: FailingWork | undefined,
  error: unknown,
): Promise<void> {
  const { store, log, now } = runtime;
  const { queue, key, repoId } = work;
  runtime.metrics.failedRuns.inc({ queue });
  const { failures: before = 0, since = now(), shownOn } = earlier ?? {};
  const failures = before + 1;
  const failing = { queue, key, repoId, since, failures, shownOn, cause: causeOf(error) };
  // The next failure renews the row, so only one whose key was lost can expire.
  await store.write([put(failingWork, idOf(failing), failing, DAY)]);
  // This is how a suspension or an uninstall shows when its webhook was lost.
  const mayBeForGood = error instanceof NoAccess || isRefusal(error, 403, 404);
  if (mayBeForGood && Number.isInteger(Math.log2(failures))) {
    const installationId = await installationBehind(runtime, queue, key);
    if (installationId) await recheck(runtime, installationId);
  }
  if (!keepsFailing(failing, now())) return;
  log.error({ err: error, failures, since: new Date(since) }, "Work keeps failing");
  await showOnPulls(runtime, failing);
}

/** Each is told once, as its run may wake the failing key again. */
async function showOnPulls(runtime: Runtime, failing: FailingWork): Promise<void> {
  const waiting = await waitingFor(runtime, failing.queue, failing.key);
  if (!waiting) return;
  // Where repositories share a queue, GitHub's words may be about a private one.
  const cause = failing.key.includes("/shared/") ? IN_THE_LOG : failing.cause;
  const news = { id: idOf(failing), text: failureText(waiting.task, { ...failing, cause }) };
  let shownOn = failing.shownOn ?? [];
  for (const thread of waiting.pulls.map(threadKey).filter((one) => !shownOn.includes(one))) {
    shownOn = [...shownOn, thread];
    await tell(runtime, thread, news, [put(failingWork, news.id, { ...failing, shownOn }, DAY)]);
  }
}

/** Takes the notices down, and only then forgets where they were. */
export async function noteRecovery(runtime: Runtime, failing: FailingWork): Promise<void> {
  const id = idOf(failing);
  await Promise.all((failing.shownOn ?? []).map((thread) => tell(runtime, thread, { id })));
  await runtime.store.write([remove(failingWork, id)]);
}

function idOf({ queue, key }: FailingWork): string {
  return `${queue}/${key}`;
}

function tell(
  runtime: Runtime,
  thread: string,
  signal: WorkNews,
  changes?: Change[],
): Promise<void> {
  const fact = { kind: "signal", feature: failingWorkNotices.name, signal } as const;
  return post(runtime, parseThreadKey(thread), [fact], { changes, background: true });
}
