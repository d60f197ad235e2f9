import type { Context, Shape, Wanted } from "../model/feature.ts";
import type { Label } from "../model/writes.ts";

export interface BlockerLabelState {
  isLabelled?: boolean;
}

/** Keeps the label on while the blocker lasts, and then takes it off once. One set by hand stays. */
export function blockerLabel<Own extends Shape & { state: BlockerLabelState }>(
  { state, isShadow }: Context<Own>,
  label: Label,
  isBlocked: boolean,
): Pick<Wanted<Own>, "labels" | "once"> {
  const wasLabelled = state.isLabelled;
  if (!isShadow) state.isLabelled = isBlocked;
  if (isBlocked) return { labels: [{ ...label, present: true }] };
  return wasLabelled ? { once: { labels: [{ ...label, present: false }] } } : {};
}
