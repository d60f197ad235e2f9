import type { Context, FeatureKey, Shape } from "../../model/feature.ts";
import type { Thread } from "../../model/thread.ts";
import { MAX_READ_LAG } from "../../model/time.ts";
import type { Labelling } from "../labels/settings.ts";

export type Lifecycle = Omit<Labelling, "state"> & { state: { reopenedAt?: number } };

export const LIFECYCLE: FeatureKey<Lifecycle> = { name: "lifecycle" };

/** Counts a `/reopen` that GitHub does not show yet, for the commands that follow it. */
export function expectedState(context: Context<Shape>): Thread["state"] {
  const { reopenedAt = -Infinity } = context.of(LIFECYCLE)?.state ?? {};
  const { state } = context.thread;
  return state === "closed" && context.now - reopenedAt < MAX_READ_LAG ? "open" : state;
}
