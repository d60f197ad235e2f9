import { z } from "zod";
import type { Config } from "../../model/decision.ts";
import { section } from "../../model/settings.ts";
import type { RepoRef } from "../../model/thread.ts";

export const METHODS = ["merge", "squash", "rebase"] as const;

const size = z.int().min(1).max(100);

const window = z
  .strictObject({
    start: size.default(20).describe("How many PRs a new queue tests at once."),
    floor: size.default(3).describe("A failure halves the window, down to this."),
    ceiling: size.default(50).describe("A merge widens the window by one, up to this."),
  })
  .prefault({});

export const settings = section({
  mode: z
    .enum(["off", "direct", "gate", "github-queue"])
    .default("off")
    .describe(
      "`direct` merges once the gate is green, `gate` first tests each PR on top of those ahead " +
        "of it, and `github-queue` hands it to GitHub's merge queue.",
    ),
  method: z
    .enum(METHODS)
    .default("merge")
    .describe("How to merge. A `tide/merge-method-*` label overrides it."),
  withoutChecks: z
    .boolean()
    .default(false)
    .describe("Whether a PR may merge when no check or job has passed on it."),
  maxResultAgeHours: z
    .number()
    .min(0)
    .default(24)
    .describe("Once the base has moved, older results do not count, unless a queue tests again."),
  queue: z
    .string()
    .regex(/^[\w.-]{1,100}$/, "expected up to 100 letters, digits, dots, dashes or underscores")
    .optional()
    .describe(
      "In `gate` mode, an owner's repositories that name the same queue share it. Unset, each " +
        "branch has its own.",
    ),
  window: window.describe("How many PRs are tested at once in `gate` mode."),
  priority: z
    .array(z.array(z.string()).min(1))
    .default([])
    .describe("Sets of labels, most urgent first. A PR with a whole set overtakes untested ones."),
});

export type MergeSettings = z.infer<typeof settings>;
export type Method = MergeSettings["method"];
export type Mode = Exclude<MergeSettings["mode"], "off">;

/** Undefined while nothing is to be merged. Without the gate, its blockers would be missing. */
export function activeMerging({
  settings: all,
  features,
}: Config): (MergeSettings & { mode: Mode }) | undefined {
  const { mode, ...others } = all.merge as MergeSettings;
  const isOn = ["merge", "gate"].every((wanted) => features.some(({ name }) => name === wanted));
  return isOn && mode !== "off" ? { ...others, mode } : undefined;
}

export function queueKey(
  repo: RepoRef,
  branch: string,
  { mode, queue }: { mode: Mode; queue?: string },
): string {
  return mode === "gate" && queue
    ? `gate/shared/${repo.installationId}/${queue}`
    : `${mode}/${repo.id}/${branch}`;
}
