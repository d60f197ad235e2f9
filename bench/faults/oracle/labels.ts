import type { PullChronicle } from "../../../src/sandbox/control/chronicle.ts";
import type { Dated } from "../../../src/sandbox/state/history.ts";
import { APPROVERS, KINDS } from "../project.ts";
import type { Command } from "./commands.ts";

export const HOLD = "do-not-merge/hold";

const GATE_LABELS = ["approved", "lgtm", HOLD];
const LABELS = [...GATE_LABELS, ...KINDS.map((kind) => `kind/${kind}`)];

export function valueAt<T>(values: readonly Dated<T>[], at: number): T | undefined {
  return values.findLast((dated) => dated.at <= at)?.value;
}

/** The labels that a pull request has earned at a moment, by the commands that count. */
export function labelsDue({ heads }: PullChronicle, commands: Command[], at: number): string[] {
  const given = commands.filter((command) => command.at <= at);
  const standing = (on: string, off: string, by?: string): Command | undefined => {
    const last = given.findLast(
      (command) => [on, off].includes(command.text) && command.by === (by ?? command.by),
    );
    return last?.text === on ? last : undefined;
  };
  const lgtm = standing("/lgtm", "/lgtm cancel");
  const isDue = [
    APPROVERS.some((login) => standing("/approve", "/approve cancel", login)),
    lgtm && valueAt(heads, lgtm.at) === valueAt(heads, at),
    standing("/hold", "/hold cancel"),
    ...KINDS.map((kind) => standing(`/kind ${kind}`, `/remove-kind ${kind}`)),
  ];
  return LABELS.filter((_, index) => isDue[index]);
}

/** The times at which a label came, went, came again and so on. */
function flips(states: readonly Dated<string[]>[], label: string): number[] {
  return states
    .filter(
      ({ value }, index) =>
        value.includes(label) !== (states[index - 1]?.value.includes(label) ?? false),
    )
    .map(({ at }) => at);
}

/** A label may follow late, and skip a step. It may never move ahead of its cause, or without one. */
export function* checkLabels(pull: PullChronicle, commands: Command[]): Generator<string> {
  const due = [...commands, ...pull.heads]
    .map(({ at }) => ({ at, value: labelsDue(pull, commands, at) }))
    .sort((one, other) => one.at - other.at);
  for (const label of LABELS) {
    const [actual, earned] = [flips(pull.labels, label), flips(due, label)];
    const isFrozen = pull.merge && GATE_LABELS.includes(label);
    if (actual.some((at, index) => at < (earned[index] ?? Infinity)))
      yield `wrong label: ${label} changed without a cause`;
    else if (!isFrozen && actual.length % 2 !== earned.length % 2)
      yield `wrong label: ${label} is ${actual.length % 2 ? "left on" : "missing"}`;
  }
}

export function* checkAssignees(pull: PullChronicle, commands: Command[]): Generator<string> {
  for (const login of APPROVERS) {
    const last = commands.findLast(({ text }) => text.endsWith(`assign @${login}`));
    if (pull.assignees.includes(login) !== (last?.text === `/assign @${login}`))
      yield `wrong assignee: ${login}, after ${last?.text ?? "no command"}`;
  }
}
