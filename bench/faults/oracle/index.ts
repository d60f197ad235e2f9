import type { Chronicle } from "../../../src/sandbox/control/chronicle.ts";
import { checkAnswers, checkComments, commandsOn, counts, unprovableGaps } from "./commands.ts";
import { checkNoJobDoubled, checkNoJobLost, jobRunsIn } from "./jobs.ts";
import { checkAssignees, checkLabels } from "./labels.ts";
import { checkBranch, checkMerge, overshoot } from "./merges.ts";

export interface Verdict {
  commands: number;
  unanswered: number;
  refusals: number;
  /** For each grant that was refused as unprovable, the milliseconds to the nearest push. */
  unprovable: number[];
  pulls: number;
  pushes: number;
  jobs: number;
  merges: number;
  /** For each merge that a blocker came too late to stop, by how many milliseconds it led. */
  overshoots: number[];
  violations: string[];
}

/** Judges the App by the sandbox's history of each repository, and by nothing that the App stores. */
export function judge(chronicles: ReadonlyMap<string, Chronicle>): Verdict {
  const stories = [...chronicles].flatMap(([repo, chronicle]) => {
    const allRuns = jobRunsIn(chronicle);
    return chronicle.pulls.map((pull) => {
      const typed = commandsOn(pull);
      const runs = allRuns.filter(({ number }) => number === pull.number);
      return { repo, pull, typed, commands: typed.filter(counts), runs };
    });
  });
  const violations = stories.flatMap((story) => {
    const { repo, pull, typed, commands, runs } = story;
    return [
      ...checkAnswers(pull, typed),
      ...checkComments(pull),
      ...checkLabels(pull, commands),
      ...checkAssignees(pull, commands),
      ...checkNoJobDoubled(runs, commands),
      ...checkNoJobLost(pull, runs, commands),
      ...checkMerge(story),
    ].map((violation) => `${violation} (${repo}#${pull.number})`);
  });
  for (const [repo, chronicle] of chronicles)
    for (const violation of checkBranch(chronicle)) violations.push(`${violation} (${repo})`);

  const typed = stories.flatMap((story) => story.typed);
  const refusals = typed.flatMap((command) => command.refusals);
  return {
    commands: typed.length,
    unanswered: typed.filter((one) => !one.hasReaction && one.refusals.length === 0).length,
    refusals: refusals.length,
    unprovable: stories.flatMap(({ pull, typed }) => unprovableGaps(pull, typed)),
    pulls: stories.length,
    pushes: stories.flatMap(({ pull }) => pull.heads.slice(1)).length,
    jobs: stories.flatMap(({ runs }) => runs).length,
    merges: stories.filter(({ pull }) => pull.merge).length,
    overshoots: stories.map(overshoot).filter((ms) => ms > 0),
    violations,
  };
}
