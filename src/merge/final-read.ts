import { GATE_CHECK } from "../features/gate/gate.ts";
import { activeMerging } from "../features/merge/settings.ts";
import { type Candidate, MERGE, type Merge } from "../features/merge/types.ts";
import type { JobSpec } from "../model/builds.ts";
import type { Blocker } from "../model/feature.ts";
import type { Pull, ThreadRef } from "../model/thread.ts";
import { readStored, type Stored } from "../reconcile/read/stored.ts";
import { judge } from "../reconcile/run.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { threadKey, versions } from "../reconcile/tables.ts";
import type { Store } from "../storage/store.ts";

export interface FinalRead {
  pull: Pull;
  blockers: Blocker[];
  isLagging: boolean;
  /** Whether the gate has a say in GitHub's merge queue: by the merge mode, or as a required check. */
  rulesGitHubQueue: boolean;
  /** Set only if it may merge now. */
  candidate: Candidate | undefined;
  groupJobs: JobSpec[];
  /** The branch requires the gate check, which is not green on GitHub yet. */
  awaitsGateCheck: boolean;
  /** The App's own passing checks that the branch requires, and so wants on what lands too. */
  ownRequired: string[];
}

function isGate({ name }: { name: string }): boolean {
  return name === GATE_CHECK;
}

/** The thread's own run may move a fact from the inbox to the record, so that neither shows it. */
async function readWhole(store: Store, ref: ThreadRef): Promise<Stored | undefined> {
  const stored = await readStored(store, ref);
  const isWhole = !stored || stored.version === (await store.get(versions, threadKey(ref)));
  return isWhole ? stored : readWhole(store, ref);
}

/** Decides from a new read, with no caches and with all that waits in the inbox. */
export async function readFinally(
  runtime: Runtime,
  ref: ThreadRef,
): Promise<FinalRead | undefined> {
  const stored = await readWhole(runtime.store, ref);
  const judgement = stored && (await judge(runtime, stored, { isFinal: true }));
  const pull = judgement?.situation.snapshot.thread;
  if (!judgement || pull?.kind !== "pull") return undefined;
  const { snapshot, read, record, config } = judgement.situation;
  const { blockers, checks, reports } = judgement.decision;
  const report = reports[MERGE.name] as Merge["report"] | undefined;
  const isLagging = snapshot.lag !== "none";
  // The gate check finishes only to turn green.
  const isGateGreen = [
    record.written.checks[`${pull.head.sha} ${GATE_CHECK}`]?.value,
    read.ownChecks.findLast(isGate),
  ].some((check) => check?.isFinished);
  const ownRequired = checks
    .filter(({ state }) => state === "success" || state === "neutral")
    .map(({ name }) => name)
    .filter((name) => pull.requiredChecks.some((required) => required.name === name));
  const isAsked =
    activeMerging(config)?.mode === "github-queue" || pull.requiredChecks.some(isGate);
  return {
    pull,
    blockers,
    isLagging,
    rulesGitHubQueue: isAsked && !snapshot.isShadow && checks.some(isGate),
    candidate: isLagging || blockers.length > 0 ? undefined : report?.candidate,
    groupJobs: report?.groupJobs ?? [],
    awaitsGateCheck: ownRequired.includes(GATE_CHECK) && !isGateGreen,
    ownRequired,
  };
}
