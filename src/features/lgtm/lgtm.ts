import { type Stamp, stampOf, supersedes, withLastWord } from "../../model/events.ts";
import {
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  type Parts,
  type Placed,
  refuse,
  UNPROVEN_ORDER,
  type Wanted,
} from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { section } from "../../model/settings.ts";
import { approve } from "../approve/approve.ts";
import { LGTM, refuseIfAddedByHand } from "../granted-labels.ts";
import { carriedGrant } from "../takeover/carried.ts";
import { WAIVERS } from "../waivers/types.ts";
import { named, TRUSTED } from "../wording.ts";

interface LgtmState {
  grants: (Stamp & { content: string; target: string })[];
  lastCancel?: Stamp;
  /** Whose lgtm the latest change of code took away. */
  outdated: Login[];
}

type Lgtm = Parts<{ state: LgtmState; report: { by: Login[] } }>;

function grant({ state, thread }: Context<Lgtm>, word: Placed<Stamp>): Outcome<Lgtm> {
  if (!word.revision) return UNPROVEN_ORDER;
  const { content, target } = word.revision;
  if (content !== thread.revision.content) {
    return refuse(
      "The code has changed since the commit that you saw. Check the latest changes and say it again.",
    );
  }
  if (supersedes(word, state.lastCancel)) {
    state.grants = withLastWord(state.grants, { ...stampOf(word), content, target });
  }
  return DONE;
}

function cancel({ state }: Context<Lgtm>, word: Stamp): Outcome<Lgtm> {
  state.grants = state.grants.filter((given) => !supersedes(word, given));
  if (supersedes(word, state.lastCancel)) state.lastCancel = stampOf(word);
  return DONE;
}

function run(context: Context<Lgtm>, command: Invocation): Outcome<Lgtm> {
  const isAuthor = command.by === context.thread.author;
  const isTrusted = context.people.isTrusted(command.by);
  if (isCancel(command) && (isAuthor || isTrusted)) return cancel(context, command);
  if (isAuthor) return refuse(`You cannot review your own PR. Other ${TRUSTED.toLowerCase()} can.`);
  if (!isTrusted) return refuse(`Only ${TRUSTED.toLowerCase()} can give or take an lgtm.`);
  return grant(context, command);
}

function onEvent(context: Context<Lgtm>, event: Placed): Outcome<Lgtm> | undefined {
  const { state, people, thread } = context;
  if (event.kind === "dismissal") {
    const before = state.grants.length;
    state.grants = state.grants.filter(({ id }) => id !== event.reviewId);
    return state.grants.length < before ? DONE : undefined;
  }
  if (event.kind !== "review" || !event.verdict) return refuseIfAddedByHand(event, LGTM, "/lgtm");
  if (!people.isTrusted(event.by) || event.by === thread.author) return undefined;
  return event.verdict === "approve" ? grant(context, event) : cancel(context, event);
}

function rule(context: Context<Lgtm>): Wanted<Lgtm> {
  const { state, thread, people } = context;
  const { content, target } = thread.revision;
  const outdated = state.grants.filter(
    (given) => given.content !== content || given.target !== target,
  );
  state.grants = state.grants.filter((given) => !outdated.includes(given));
  const by = state.grants.map((given) => given.by).filter((login) => people.isTrusted(login));
  const carried = carriedGrant(context, LGTM, [state.lastCancel]);
  if (carried) by.push(carried.by);
  if (outdated.length > 0 || by.length > 0) state.outdated = outdated.map((given) => given.by);

  const labels = [{ ...LGTM, present: by.length > 0 }];
  if (by.length > 0) return { labels, status: `Looks good to ${named(by)}.`, report: { by } };
  const isWaived = context.reportOf(WAIVERS) && !state.lastCancel;
  if (isWaived || context.reportOf(approve)?.isRepair) return { labels, report: { by } };
  const lost =
    state.outdated.length > 0
      ? `The PR has changed since the lgtm of ${named(state.outdated)}.`
      : undefined;
  const nextStep = `${TRUSTED} other than the author can comment \`/lgtm\`.`;
  return {
    labels,
    blockers: [
      { kind: "lgtm", reason: lost ?? "No lgtm yet.", nextStep, waitsFor: state.outdated },
    ],
    status: lost && `${lost} ${nextStep}`,
    report: { by },
  };
}

export const lgtm: Feature<Lgtm> = {
  name: "lgtm",
  summary: "Requires a review of exactly this code by someone other than the author.",
  runsOn: "open pull requests",
  remembersWhileClosed: true,
  settings: section({}),
  initialState: () => ({ grants: [], outdated: [] }),
  commands: [
    {
      names: ["lgtm", "remove-lgtm"],
      usage: ["/lgtm", "/lgtm cancel", "/remove-lgtm"],
      description:
        "Says that the code looks good, or removes every lgtm. It survives a squash, a reword or " +
        "a clean rebase, and no other push. An approving review does the same.",
      who: `${TRUSTED}, but not the author, who can only cancel.`,
      isStanding: true,
      run,
    },
  ],
  onEvent,
  rule,
};
