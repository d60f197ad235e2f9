import { z } from "zod";
import type { Config } from "../../model/decision.ts";
import type { Feature, Parts } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { code, link } from "../../text/markdown.ts";
import { activeMerging } from "../merge/settings.ts";

export interface BlockerIssue {
  number: number;
  title: string;
  url: string;
}

const settings = section({
  label: z
    .string()
    .min(1)
    .optional()
    .describe("The label of blocker issues. Unset, it is `tide/merge-blocker` if merging is on."),
});

export type Freeze = Parts<{
  settings: z.infer<typeof settings>;
  data: { issues: BlockerIssue[]; isNews: boolean };
}>;

export const DEFAULT_BLOCKER_LABEL = "tide/merge-blocker";

/** Undefined where blocker issues do not count. */
export function blockerLabel(config: Config): string | undefined {
  const { enabled, label } = config.settings.freeze as Freeze["settings"];
  return enabled ? (label ?? (activeMerging(config) && DEFAULT_BLOCKER_LABEL)) : undefined;
}

/** An issue whose title names no branch as `branch:NAME` freezes them all. */
export function freezes(title: string, branch: string): boolean {
  const named = [...title.matchAll(/\bbranch:[\s"'`]*([^\s"'`,;:()[\]]+)/gi)];
  const isMeant = (name = ""): boolean => name.replace(/[.!?]+$/, "") === branch;
  return named.length === 0 || named.some(([, name]) => isMeant(name));
}

export const freeze: Feature<Freeze> = {
  name: "freeze",
  summary: "Lets an open issue with a certain label stop merges into some branches, or all.",
  runsOn: "open pull requests",
  settings,
  rule: ({ data, thread: { base } }) => ({
    blockers: data.issues
      .filter(({ title }) => freezes(title, base.ref))
      .map(({ number, title, url }) => ({
        kind: "freeze",
        reason: `${code(base.ref)} is frozen by ${link(`issue ${number}`, url)}, ${code(title)}.`,
        nextStep: "Wait until that issue is closed, or loses its label.",
      })),
  }),
};
