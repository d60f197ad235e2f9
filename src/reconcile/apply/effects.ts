import { randomUUID } from "node:crypto";
import type { AnyShape } from "../../model/feature.ts";
import type { Task } from "../../model/record.ts";
import { type Change, put } from "../../storage/store.ts";
import type { FeatureWithIo } from "../feature-io.ts";
import { ioContext, type Situation } from "../read/snapshot.ts";
import type { Runtime } from "../runtime.ts";
import { inbox } from "../tables.ts";
import { finishTask } from "./step.ts";

export type EffectTask = Extract<Task, { kind: "effect" }>;

/** Counts an attempt of each effect that is due. The count is stored before the attempt. */
export function planEffects({ record, snapshot }: Situation): EffectTask[] {
  const due = record.outbox
    .filter((task) => task.kind === "effect")
    .filter(({ notBefore = 0 }) => notBefore <= snapshot.now && snapshot.lag !== "branch");
  for (const task of due) task.attempts++;
  return due;
}

/** Returns the signal that the effect sends back, as a change to the inbox. */
export async function performEffect(
  runtime: Runtime,
  situation: Situation,
  task: EffectTask,
): Promise<Change[]> {
  const feature: FeatureWithIo<AnyShape> | undefined = situation.config.features.find(
    ({ name }) => name === task.feature,
  );
  // The effects of a feature that was turned off since are dropped.
  const result = (await feature?.perform?.(
    { ...ioContext(runtime, situation, feature), isRetry: task.attempts > 1 },
    task.effect,
  )) ?? { kind: "done" };
  if (result.kind === "later") {
    task.notBefore = runtime.now() + result.afterMs;
    return [];
  }
  finishTask(situation.record, task);
  if (result.signal === undefined) return [];
  const fact = { kind: "signal", feature: task.feature, signal: result.signal } as const;
  return [
    put(inbox(situation.stored.ref), randomUUID(), { facts: [fact], receivedAt: runtime.now() }),
  ];
}
