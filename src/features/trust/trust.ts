import { type Stamp, stampOf, supersedes } from "../../model/events.ts";
import {
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  type Parts,
  type PullContext,
  refuse,
  UNPROVEN_ORDER,
  type Wanted,
} from "../../model/feature.ts";
import type { Label } from "../../model/writes.ts";
import { OK_TO_TEST, refuseIfAddedByHand } from "../granted-labels.ts";
import { carriedGrant } from "../takeover/carried.ts";
import { TRUSTED } from "../wording.ts";
import { settings, type TrustSettings } from "./settings.ts";

interface TrustState {
  /** The latest `/ok-to-test`. It covers one content, `always`, or after a cancel nothing. */
  word?: Stamp & { covers?: string };
  /** Runs on this head that were let go, as `ID/ATTEMPT`. */
  released: string[];
}

export type Trust = Parts<{
  settings: TrustSettings;
  state: TrustState;
  effect: { runId: number; sha: string };
  /** Why GitHub would not release a run. */
  signal: string;
}>;

const NEEDS_OK_TO_TEST: Label = {
  name: "needs-ok-to-test",
  color: "b60205",
  description: "Tests wait until a member says /ok-to-test.",
};

export const ASK_FOR_OK_TO_TEST = `${TRUSTED} can comment \`/ok-to-test\` once they have read the changes.`;

/** Whether the pull request's present code may run in CI. */
export function mayRunCode(context: PullContext): boolean {
  const { thread, people, self } = context;
  return people.isTrusted(thread.author) || thread.author === self || isVouchedFor(context);
}

function isVouchedFor(context: PullContext): boolean {
  const word = context.of(trust)?.state.word;
  if (carriedGrant(context, OK_TO_TEST, [word])) return true;
  if (!word || !context.people.isTrusted(word.by)) return false;
  return word.covers === "always" || word.covers === context.thread.revision.content;
}

function okToTest({ people, state, thread }: Context<Trust>, command: Invocation): Outcome<Trust> {
  if (!people.isTrusted(command.by))
    return refuse(`Only ${TRUSTED.toLowerCase()} can vouch for code.`);
  let covers: string | undefined;
  if (command.words[0]?.toLowerCase() === "always") covers = "always";
  else if (!isCancel(command)) {
    if (!command.revision) return UNPROVEN_ORDER;
    covers = command.revision.content;
    if (covers !== thread.revision.content)
      return refuse("The code has changed since. Read it again first.");
  }
  if (supersedes(command, state.word)) state.word = { ...stampOf(command), covers };
  return DONE;
}

function rule(context: Context<Trust>): Wanted<Trust> {
  const { thread, state } = context;
  const isVouched = isVouchedFor(context);
  const isHeldBack = !mayRunCode(context);
  const waiting = thread.workflowRuns.filter(
    (run) => isVouched && run.state === "awaiting-approval",
  );
  const effects = waiting
    .filter(({ id, attempt }) => !state.released.includes(`${id}/${attempt}`))
    .map(({ id, sha }) => ({ runId: id, sha }));
  state.released = context.isShadow ? [] : waiting.map(({ id, attempt }) => `${id}/${attempt}`);
  return {
    labels: [
      { ...OK_TO_TEST, present: isVouched },
      { ...NEEDS_OK_TO_TEST, present: isHeldBack },
    ],
    status: isHeldBack
      ? `**Tests wait**, as this code comes from outside. ${ASK_FOR_OK_TO_TEST}`
      : undefined,
    once: { effects },
  };
}

export const trust: Feature<Trust> = {
  name: "trust",
  summary:
    "Keeps an outsider's code out of CI until a member has read it. Turned off, Bowsprit never starts such code.",
  runsOn: "open pull requests",
  remembersWhileClosed: true,
  settings,
  initialState: () => ({ released: [] }),
  commands: [
    {
      names: ["ok-to-test"],
      usage: ["/ok-to-test", "/ok-to-test always", "/ok-to-test cancel"],
      description:
        "Lets an outsider's present code run, through clean rebases, and releases its waiting " +
        "workflow runs. `always` covers later pushes to this pull request too.",
      who: TRUSTED,
      run: okToTest,
    },
  ],
  onEvent: (_context, event) => refuseIfAddedByHand(event, OK_TO_TEST, "/ok-to-test"),
  onSignal: (_context, refusal) => ({ reply: refusal }),
  rule,
};
