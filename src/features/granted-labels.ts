import { type Placed, refuse } from "../model/feature.ts";
import { sameLabel } from "../model/thread.ts";
import type { Label } from "../model/writes.ts";
import { code } from "../text/markdown.ts";

export const APPROVED: Label = {
  name: "approved",
  color: "0ffa16",
  description: "An approver of every changed file has approved.",
};

export const LGTM: Label = {
  name: "lgtm",
  color: "15dd18",
  description: "A reviewer says that this code looks good.",
};

export const OK_TO_TEST: Label = {
  name: "ok-to-test",
  color: "15dd18",
  description: "A member says that this outside code is safe to test.",
};

/** These labels only show what a command granted, so nothing else may set them. */
export function isGrantedLabel(name: string): boolean {
  return [APPROVED, LGTM, OK_TO_TEST].some((label) => sameLabel(label.name, name));
}

export function refuseIfAddedByHand(
  event: Placed,
  label: Label,
  command: string,
): ReturnType<typeof refuse> | undefined {
  if (event.kind !== "label" || !event.present || !sameLabel(event.name, label.name)) {
    return undefined;
  }
  return refuse(`A label added by hand grants nothing. Comment ${code(command)} instead.`);
}
