import type { Context, Feature, Parts, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import type { Label } from "../../model/writes.ts";
import { type BlockerLabelState, blockerLabel } from "../blocker-label.ts";

type Wip = Parts<{ state: BlockerLabelState }>;

export const WORK_IN_PROGRESS: Label = {
  name: "do-not-merge/work-in-progress",
  color: "e11d21",
  description: "A draft, or the title starts with WIP.",
};

export function saysWip(title: string): boolean {
  return /^[^\p{L}\p{N}]*WIP(?![\p{L}\p{N}])/iu.test(title);
}

function rule(context: Context<Wip>): Wanted<Wip> {
  const { title, isDraft, author } = context.thread;
  const blocker = {
    kind: "work-in-progress",
    reason: "The title says that this is work in progress.",
    nextStep: "The author can take `WIP` out of it.",
    waitsFor: [author],
    label: WORK_IN_PROGRESS.name,
  };
  return {
    ...blockerLabel(context, WORK_IN_PROGRESS, isDraft || saysWip(title)),
    // The gate itself blocks a draft.
    blockers: saysWip(title) ? [blocker] : [],
  };
}

export const wip: Feature<Wip> = {
  name: "wip",
  summary: "Labels and blocks a draft, or a pull request whose title starts with `WIP`.",
  runsOn: "open pull requests",
  settings: section({}),
  initialState: () => ({}),
  rule,
};
