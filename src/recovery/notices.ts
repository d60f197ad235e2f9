import { GATE_CHECK } from "../features/gate/gate.ts";
import { APPROVED, isGrantedLabel } from "../features/granted-labels.ts";
import { sendWrites } from "../github/writes.ts";
import { hasLabel } from "../model/thread.ts";
import type { CheckReport } from "../model/writes.ts";
import { isInShadow, storedConfig } from "../reconcile/read/repo.ts";
import type { Stored } from "../reconcile/read/stored.ts";
import type { Judgement } from "../reconcile/run.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { inbox, openPulls } from "../reconcile/tables.ts";
import { put, sortable } from "../storage/store.ts";
import { code } from "../text/markdown.ts";
import { failureText } from "./failures.ts";
import type { FailingWork } from "./tables.ts";

/** At the queue's longest wait, that is every five minutes. */
const FAILURES_PER_NOTICE = 5;

function failedGate(failing: FailingWork): CheckReport {
  const summary = failureText("this PR", failing);
  return { name: GATE_CHECK, state: "running", title: "Bowsprit keeps failing", summary };
}

/** Puts the cause in the gate: in place of its text if nothing could be decided, else below it. */
export function showFailure({ situation, decision }: Judgement, failing: FailingWork): void {
  const gate = decision.checks.find(({ name }) => name === GATE_CHECK);
  if (!gate) return;
  if (situation.snapshot.lag === "branch") Object.assign(gate, failedGate(failing));
  else gate.summary += `\n\n${failureText("this PR", failing)}`;
}

/** Shuts the gate of a pull request that cannot be read, on its last known head. */
export async function showUnreadable(
  runtime: Runtime,
  { ref, repo, record }: Stored,
  failing: FailingWork,
): Promise<void> {
  const { app, store, now } = runtime;
  const config = storedConfig(runtime, repo);
  const sha = record.heads.at(-1)?.value;
  const hasGate = config.features.some(({ name }) => name === "gate");
  if (!sha || !repo.details || !hasGate || isInShadow(runtime, repo, config)) return;
  if (failing.failures % FAILURES_PER_NOTICE !== 0) return;
  if (!(await store.get(openPulls(repo.id), sortable(ref.number)))) return;
  // As when a twin has written the gate, the next run must not believe its record of it.
  const entry = { facts: [{ kind: "twin-changed" as const }], receivedAt: now() };
  await store.write([put(inbox(ref), `failing/${failing.since}`, entry)]);
  await sendWrites(app.installation(repo.installationId), [
    { kind: "create-check", repoId: repo.details.nodeId, sha, report: failedGate(failing) },
  ]);
}

/** A first run that finds the App's own status comment follows the loss of the store. */
export function explainLostGrants({ situation, decision }: Judgement): void {
  const { stored, read, snapshot } = situation;
  if (stored.version !== undefined || !snapshot.hasStatusComment) return;
  const lost = decision.labels
    .filter(({ name, present }) => !present && isGrantedLabel(name) && hasLabel(read.thread, name))
    .map(({ name }) => code(name === APPROVED.name ? "/approve" : `/${name}`));
  if (lost.length === 0) return;
  const body =
    "Bowsprit's stored data was lost, and GitHub cannot show which commit a comment was about. " +
    `Please check the latest changes and say ${new Intl.ListFormat("en").format(lost)} again.`;
  decision.work.push({ kind: "reply", body });
}
