import { type Stamp, stampOf, supersedes, withLastWord } from "../../model/events.ts";
import {
  type Blocker,
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  type Parts,
  type Placed,
  refuse,
  type Wanted,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { hasLabel, sameLabel } from "../../model/thread.ts";
import type { Label } from "../../model/writes.ts";
import { code, shorten } from "../../text/markdown.ts";
import { named, TRUSTED } from "../wording.ts";

/** A person's latest word: a hold with its reason, or its withdrawal. */
type Word = Stamp & { reason: string | undefined };

type Hold = Parts<{ state: { words: Word[]; lastLifted?: Stamp } }>;

const HOLD: Label = {
  name: "do-not-merge/hold",
  color: "e11d21",
  description: "Someone asked to wait. /unhold lifts it.",
};

function set(state: Hold["state"], stamp: Stamp, reason: string): void {
  if (!supersedes(stamp, state.lastLifted)) return;
  state.words = withLastWord(state.words, { ...stampOf(stamp), reason: shorten(reason, 300) });
}

function liftAll(state: Hold["state"], stamp: Stamp): void {
  state.words = state.words.filter((word) => !supersedes(stamp, word));
  if (supersedes(stamp, state.lastLifted)) state.lastLifted = stampOf(stamp);
}

function holdsIn({ words }: Hold["state"]): Word[] {
  return words.filter(({ reason }) => reason !== undefined);
}

function lift({ people, state }: Context<Hold>, stamp: Stamp): Outcome<Hold> {
  const holders = holdsIn(state).map(({ by }) => by);
  if (people.isTrusted(stamp.by)) liftAll(state, stamp);
  else if (holders.length > 0 && !holders.includes(stamp.by)) {
    return refuse(`The hold is by ${named(holders)}. Only ${TRUSTED.toLowerCase()} can lift it.`);
  } else state.words = withLastWord(state.words, { ...stampOf(stamp), reason: undefined });
  return DONE;
}

function run(context: Context<Hold>, command: Invocation): Outcome<Hold> {
  if (!context.people.isTrusted(command.by) && command.by !== context.thread.author) {
    return refuse(`Only ${TRUSTED.toLowerCase()}, and the author, can set or lift a hold.`);
  }
  if (isCancel(command)) return lift(context, command);
  set(context.state, command, command.rest.replace(/^[\s.:,]+/, ""));
  return DONE;
}

/** GitHub lets only collaborators and installed Apps change labels. */
function onEvent(context: Context<Hold>, event: Placed): Outcome<Hold> | undefined {
  if (event.kind !== "label" || !sameLabel(event.name, HOLD.name)) return undefined;
  if (event.present) set(context.state, event, "");
  // In the past, it was an earlier bot that removed the label for those who lifted a hold.
  else if (event.isHistoric) liftAll(context.state, event);
  else return lift(context, event);
  return DONE;
}

function rule({ state, lag, thread }: Context<Hold>): Wanted<Hold> {
  const blockers = holdsIn(state).map(
    ({ by, reason }): Blocker => ({
      kind: "hold",
      reason: `On hold by ${code(by)}${reason ? `: ${code(reason)}` : ""}.`,
      nextStep: `They, or other ${TRUSTED.toLowerCase()}, can comment \`/unhold\`.`,
      waitsFor: [by],
      label: HOLD.name,
    }),
  );
  const isHeld = blockers.length > 0;
  // A label that no known hold explains was added by hand, and its event is still to come.
  const isUnexplained =
    !isHeld &&
    hasLabel(thread, HOLD.name) &&
    (lag !== "none" || (state.words.length === 0 && !state.lastLifted));
  return {
    labels: isUnexplained ? [] : [{ ...HOLD, present: isHeld }],
    blockers,
    status: blockers.map(({ reason }) => reason).join("\n") || undefined,
  };
}

export const hold: Feature<Hold> = {
  name: "hold",
  summary: "Lets people stop a merge, and shows who did and why.",
  runsOn: "open pull requests",
  remembersWhileClosed: true,
  settings: section({}),
  initialState: () => ({ words: [] }),
  commands: [
    {
      names: ["hold", "unhold", "remove-hold"],
      usage: ["/hold [REASON]", "/hold cancel", "/unhold", "/remove-hold"],
      description: "Blocks the merge until it is lifted. A push leaves it in place.",
      who: `${TRUSTED}, who can lift anyone's hold. An outside author sets and lifts their own.`,
      isStanding: true,
      run,
    },
  ],
  onEvent,
  rule,
};
