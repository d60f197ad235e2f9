import type { PullChronicle } from "../../../src/sandbox/control/chronicle.ts";
import { APP, APPROVERS, KINDS, MEMBERS, REVIEWERS, STRANGER } from "../project.ts";

export interface Command {
  at: number;
  by: string;
  /** In lower case. */
  text: string;
  hasReaction: boolean;
  /** The reason in each reply that names it. */
  refusals: string[];
}

const UNPROVABLE = "I cannot prove which commit you saw";

const WHO_MAY: [RegExp, string[]][] = [
  [/^\/approve( cancel)?$/, APPROVERS],
  [/^\/lgtm$/, REVIEWERS],
  [/^\/(lgtm cancel|hold|hold cancel|retest|test unit|test soak|(un)?assign @\w+)$/, MEMBERS],
  [new RegExp(`^/(remove-)?kind (${KINDS.join("|")})$`), [...MEMBERS, STRANGER]],
];

export function commandsOn({ comments }: PullChronicle): Command[] {
  const replies = comments.filter(({ by }) => by === APP).flatMap(({ body }) => body.split("\n"));
  return comments
    .filter(({ by }) => by !== APP)
    .map(({ at, by, body, reactedBy }) => {
      const opening = `@${by}: \`${body}\` did not count. `;
      const refusals = replies.flatMap((line) =>
        line.startsWith(opening) ? [line.slice(opening.length)] : [],
      );
      return { at, by, text: body.toLowerCase(), hasReaction: reactedBy.includes(APP), refusals };
    });
}

function isAllowed({ text, by }: Command): boolean {
  return WHO_MAY.some(([pattern, logins]) => pattern.test(text) && logins.includes(by));
}

/** Whether it has to take effect. One that has had no answer does. */
export function counts(command: Command): boolean {
  return isAllowed(command) && command.refusals.length === 0;
}

/** The reasons for which a command may be refused although its author may give it. */
function isExcused({ heads, merge }: PullChronicle, { at, text }: Command, why: string): boolean {
  if (why.startsWith("It works only on open")) return merge !== undefined;
  if (why.startsWith("No job has failed")) return text === "/retest";
  if (why.startsWith(UNPROVABLE)) return /^\/(approve|lgtm)$/.test(text) && heads.length > 1;
  const isOutdated = text === "/lgtm" && heads.some((head) => head.at > at);
  return why.startsWith("The code has changed") && isOutdated;
}

export function unprovableGaps({ heads }: PullChronicle, commands: Command[]): number[] {
  return commands
    .filter(({ refusals }) => refusals.some((why) => why.startsWith(UNPROVABLE)))
    .map(({ at }) => Math.min(...heads.slice(1).map((head) => Math.abs(head.at - at))));
}

export function* checkAnswers(pull: PullChronicle, commands: Command[]): Generator<string> {
  for (const command of commands) {
    const { text, by, hasReaction, refusals } = command;
    const [why] = refusals;
    const answers = refusals.length + Number(hasReaction);
    if (answers === 0) yield `lost command: ${text} by ${by}`;
    if (answers > 1) yield `doubled answer: ${text} by ${by}`;
    if (hasReaction && !isAllowed(command)) yield `wrongly obeyed: ${text} by ${by}`;
    if (why && isAllowed(command) && !isExcused(pull, command, why))
      yield `wrongly refused: ${text} by ${by}: ${why}`;
  }
}

/** The App ends each comment in a hidden name. Deleting a second copy does not undo its mail. */
export function* checkComments({ comments }: PullChronicle): Generator<string> {
  const names = comments
    .filter(({ by }) => by === APP)
    .map(({ body }) => /<!-- (\S+) -->$/.exec(body)?.[1] ?? body);
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) < index) yield `doubled comment: ${name}`;
  }
}
