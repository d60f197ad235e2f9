import type { Chronicle, PullChronicle } from "../../../src/sandbox/control/chronicle.ts";
import { APP } from "../project.ts";
import type { Command } from "./commands.ts";
import { hasPassed, type JobRun } from "./jobs.ts";
import { HOLD, labelsDue, valueAt } from "./labels.ts";

/** No API lets a hold stop a merge whose last read is over. Reads lag too, and processes stall. */
const LAST_MOMENT_MS = 10_000;

export interface Story {
  pull: PullChronicle;
  /** Those that count. */
  commands: Command[];
  runs: JobRun[];
}

/** What keeps the final head from merging at a moment. */
function lacks({ pull, commands, runs }: Story, at: number): string[] {
  const head = valueAt(pull.heads, pull.merge?.at ?? Infinity) ?? "";
  const labels = labelsDue(pull, commands, at);
  const needs = {
    "this commit": valueAt(pull.heads, at) === head,
    "an approval": labels.includes("approved"),
    "an lgtm": labels.includes("lgtm"),
    "freedom from holds": !labels.includes(HOLD),
    "a passing job": hasPassed(runs, commands, head, at),
  };
  return Object.entries(needs).flatMap(([need, isMet]) => (isMet ? [] : [need]));
}

/** For how long a merged pull request had not been ready: 0 if it was, Infinity if it never was. */
export function overshoot(story: Story): number {
  const { pull, commands, runs } = story;
  const mergedAt = pull.merge?.at;
  if (mergedAt === undefined) return 0;
  const moments = [...commands, ...pull.heads, ...runs.flatMap(({ conclusions }) => conclusions)]
    .map(({ at }) => at)
    .filter((at) => at < mergedAt)
    .sort((one, other) => one - other);
  const lastReady = moments.findLastIndex((at) => lacks(story, at).length === 0);
  return lastReady < 0 ? Infinity : mergedAt - (moments[lastReady + 1] ?? mergedAt);
}

export function* checkMerge(story: Story): Generator<string> {
  const { merge, checks } = story.pull;
  const lacking = lacks(story, merge?.at ?? Infinity).join(", ");
  if (merge) {
    if (overshoot(story) > LAST_MOMENT_MS) yield `wrong merge: without ${lacking}`;
  } else if (!lacking) yield "left unmerged: it is ready";
  else if (checks["bowsprit/gate"] === "success") yield `wrong gate: green without ${lacking}`;
}

export function* checkBranch({ pulls, pushes }: Chronicle): Generator<string> {
  for (const { ref, by, sha } of pushes) {
    if (ref === "refs/heads/main" && by === APP && !pulls.some(({ merge }) => merge?.sha === sha))
      yield `wrong merge: ${sha} belongs to no pull request`;
  }
}
