import { randomUUID } from "node:crypto";
import { sendWrites, type WriteResult } from "../../github/writes.ts";
import type { Decision } from "../../model/decision.ts";
import { CLOSED_RECORD_TTL } from "../../model/record.ts";
import { SECOND } from "../../model/time.ts";
import { type Change, put, remove, requireRow } from "../../storage/store.ts";
import type { Saved } from "../feature-io.ts";
import { THREAD_QUEUE } from "../inbox.ts";
import { keepRead, repoLabels } from "../read/answer.ts";
import type { Situation } from "../read/snapshot.ts";
import type { Runtime } from "../runtime.ts";
import { inbox, records, threadKey, versions } from "../tables.ts";
import { planChecks } from "./checks.ts";
import { planComments } from "./comments.ts";
import { type EffectTask, performEffect, planEffects } from "./effects.ts";
import { collectSaved } from "./indexes.ts";
import { planLabels } from "./labels.ts";
import { withinReplyLimit } from "./pacing.ts";
import { tellIfRefused } from "./refusals.ts";
import { finishTask, isFinal, type Step } from "./step.ts";
import { traceRun } from "./trace.ts";

interface Plan {
  steps: Step[];
  effects: EffectTask[];
  waits: number[];
}

/**
 * Stores the decision with every intent, writes the difference to GitHub, and stores what came of
 * it. Returns the waits after which something is left to do. Throws if anything failed.
 */
export async function apply(
  runtime: Runtime,
  situation: Situation,
  decision: Decision,
): Promise<number[]> {
  const { record, snapshot } = situation;
  record.features = decision.states;
  record.participants = [
    ...new Set([snapshot.thread.author, ...record.participants, ...decision.participants]),
  ];
  const isMuted = snapshot.isShadow || snapshot.repo.isArchived;
  const wanted = isMuted ? [] : decision.work;
  const allowed = await withinReplyLimit(runtime, snapshot.repo.installationId, wanted);
  const tasks = allowed.map((work) => ({ ...work, id: randomUUID(), attempts: 0 }));
  record.outbox = isMuted ? [] : [...record.outbox, ...tasks];
  const planned = new Set(record.outbox);

  const [plan, saved] = await Promise.all([
    isMuted ? { steps: [], effects: [], waits: [] } : planAll(runtime, situation, decision),
    collectSaved(runtime, situation, decision),
  ]);
  const notices = saved.notify.map(({ ref, fact }) =>
    put(inbox(ref), randomUUID(), { facts: [fact], receivedAt: snapshot.now }),
  );
  await commit(runtime, situation, [...saved.changes, ...notices]);
  const wakes: Required<Saved>["wakes"] = [
    ...saved.wakes,
    ...saved.notify.map(({ ref }) => ({ queue: THREAD_QUEUE, key: threadKey(ref) })),
  ];
  const executed = execute(runtime, situation, plan);
  const outcomes = await Promise.allSettled([
    executed,
    ...wakes.map(async ({ queue, key, afterWrites }) => {
      if (afterWrites) await Promise.allSettled([executed]);
      await runtime.queue(queue).wake(key);
    }),
  ]);
  traceRun(runtime, situation, decision);
  throwFirstFailure(outcomes);
  const retries = record.outbox.flatMap((task) => {
    // A reply about a refused write goes out with the next run.
    if (!planned.has(task)) return 0;
    return task.notBefore ? task.notBefore - runtime.now() : [];
  });
  return [...plan.waits, ...retries];
}

/** Checks go first, so that a gate closes before anything else is seen to change. */
async function planAll(runtime: Runtime, situation: Situation, decision: Decision): Promise<Plan> {
  const { record } = situation;
  const labels = await planLabels(runtime, situation, decision.labels);
  const comments = await planComments(runtime, situation, decision.comments);
  const writes = record.outbox
    .filter((task) => task.kind === "write")
    .map(
      (task): Step => ({
        write: task.write,
        settle(result): void {
          if (isFinal(result)) finishTask(record, task);
          tellIfRefused(record, task, result);
        },
      }),
    );
  return {
    steps: [...planChecks(situation, decision.checks), ...labels, ...comments.steps, ...writes],
    effects: planEffects(situation),
    waits: comments.waits,
  };
}

async function execute(runtime: Runtime, situation: Situation, plan: Plan): Promise<void> {
  if (plan.steps.length + plan.effects.length === 0) return;
  const changes: Change[] = [];
  let hasSignals = false;
  const outcomes = await Promise.allSettled([
    send(runtime, situation, plan, changes),
    ...plan.effects.map(async (task) => {
      const signals = await performEffect(runtime, situation, task);
      changes.push(...signals);
      hasSignals ||= signals.length > 0;
    }),
  ]);
  await commit(runtime, situation, changes);
  if (hasSignals) await runtime.queue(THREAD_QUEUE).wake(threadKey(situation.stored.ref));
  throwFirstFailure(outcomes);
}

async function send(
  { app, log, now }: Runtime,
  { snapshot: { repo } }: Situation,
  { steps, waits }: Plan,
  changes: Change[],
): Promise<void> {
  const results = await sendWrites(
    app.installation(repo.installationId),
    steps.map(({ write }) => write),
  );
  for (const [index, { write, settle }] of steps.entries()) {
    const result = results[index] as WriteResult;
    settle(result, now());
    if (result.kind !== "refused") continue;
    if (!result.isGone) {
      log.warn({ write: write.kind, reason: result.message }, "GitHub refused a write");
      continue;
    }
    if (write.kind.endsWith("-labels")) changes.push(remove(repoLabels, String(repo.id)));
    if (write.kind.endsWith("-labels") || write.kind === "edit-comment") waits.push(SECOND);
  }
  const failure = results.find((result) => "error" in result);
  if (failure) throw failure.error;
}

async function commit(
  { store, now }: Runtime,
  situation: Situation,
  changes: Change[],
): Promise<void> {
  const { stored, record, read, intake } = situation;
  const key = threadKey(stored.ref);
  const version = randomUUID();
  const ttlMs = read.thread.state === "open" ? undefined : CLOSED_RECORD_TTL;
  const isStored = await store.write([
    requireRow(versions, key, stored.version),
    put(versions, key, version, ttlMs),
    put(records, key, record, ttlMs),
    ...changes,
  ]);
  if (!isStored) throw new Error("Another run of this thread came first");
  if (intake.lag === "none") keepRead(version, stored.version, read, now());
  stored.version = version;
}

function throwFirstFailure(outcomes: readonly PromiseSettledResult<unknown>[]): void {
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}
