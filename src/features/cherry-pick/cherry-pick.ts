import type { CommandLine } from "../../commands/parse.ts";
import { stampOf, supersedes } from "../../model/events.ts";
import {
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  refuse,
  type Wanted,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { code, series } from "../../text/markdown.ts";
import { expectedState } from "../lifecycle/reopening.ts";
import { TRUSTED } from "../wording.ts";
import type { CherryPick, CherryPickState, Order } from "./types.ts";
import { resultReply } from "./wording.ts";

type Entry = CherryPickState["orders"][number];

export const COMMAND_NAMES = ["cherry-pick", "cherrypick", "remove-cherry-pick"];
export const MAX_BRANCHES = 20;

/** The words of a command that may name branches. */
export function branchWords({ words }: CommandLine): string[] {
  return words
    .map((word) => word.replace(/^`(.+)`$/, "$1"))
    .filter((word) => !/^(and|cancel)$/i.test(word));
}

export function isWithdrawal(command: CommandLine): boolean {
  return isCancel(command) || command.words.at(-1)?.toLowerCase() === "cancel";
}

function note(
  state: CherryPickState,
  command: Invocation,
  branch: string,
  status: Entry["status"],
): void {
  const earlier = state.orders.find((order) => order.branch === branch);
  if (!supersedes(command, earlier) || !supersedes(command, state.lastCancelOfAll)) return;
  state.orders = [
    ...state.orders.filter((order) => order !== earlier),
    { ...stampOf(command), branch, status },
  ];
}

function branchList(orders: readonly Order[]): string {
  return series(orders.map(({ branch }) => code(branch)));
}

function order(context: Context<CherryPick>, command: Invocation): Outcome<CherryPick> {
  const { thread, state, data: branches } = context;
  if (expectedState(context) === "closed") {
    return refuse("This PR was closed without being merged, so there is nothing to backport.");
  }
  const words = branchWords(command);
  if (words.length === 0) return refuse("Name the branch: `/cherry-pick BRANCH`.");
  const end = words.findIndex((word) => !branches.includes(word) || word === thread.base.ref);
  const named = end < 0 ? words : words.slice(0, end);
  if (named.length >= MAX_BRANCHES) return refuse(`Name fewer than ${MAX_BRANCHES} branches.`);
  for (const branch of named) note(state, command, branch, "waiting");

  const odd = words[end];
  if (odd === undefined) return DONE;
  const complaint =
    odd === thread.base.ref
      ? `${code(odd)} is this PR's own base`
      : `There is no branch ${code(odd)}`;
  if (end === 0) return refuse(`${complaint}.`);
  return { ...DONE, reply: `${complaint}, so only ${series(named.map(code))} counted.` };
}

function cancel({ state }: Context<CherryPick>, command: Invocation): Outcome<CherryPick> {
  const words = branchWords(command);
  const meant = state.orders.filter(({ branch }) => words.length === 0 || words.includes(branch));
  const waiting = meant.filter(({ status }) => status === "waiting");
  const begun = meant.filter(({ status }) => status === "started" || status === "finished");
  // Noted even with nothing to cancel, as the webhook of the request may be late.
  const unheardOf = words.filter((word) => !meant.some(({ branch }) => branch === word));
  for (const branch of [
    ...waiting.map((entry) => entry.branch),
    ...unheardOf.slice(0, MAX_BRANCHES),
  ]) {
    note(state, command, branch, "cancelled");
  }
  if (words.length === 0 && supersedes(command, state.lastCancelOfAll)) {
    state.lastCancelOfAll = stampOf(command);
  }
  const tooLate = `It is too late for ${branchList(begun)}. Close the backport's PR instead.`;
  if (waiting.length > 0) return { ...DONE, reply: begun.length > 0 ? tooLate : undefined };
  return refuse(begun.length > 0 ? tooLate : "No such backport is waiting.");
}

function run(context: Context<CherryPick>, command: Invocation): Outcome<CherryPick> {
  if (!context.people.isTrusted(command.by)) {
    return refuse(`Only ${TRUSTED.toLowerCase()} can ask for a backport or cancel one.`);
  }
  return (isWithdrawal(command) ? cancel : order)(context, command);
}

function rule(context: Context<CherryPick>): Wanted<CherryPick> {
  const { thread, state, people, lag, isShadow } = context;
  const waiting = state.orders.filter(({ status }) => status === "waiting");
  const due = waiting.filter(({ by }) => people.isTrusted(by));
  const lapsed = waiting.filter((entry) => !due.includes(entry));
  const notice = (isShown: boolean, body: string): Wanted<CherryPick>["comments"] => [
    { name: "backports", body: isShown ? body : undefined },
  ];
  if (thread.state !== "merged") {
    return {
      status: due.length > 0 ? `Once merged, this is backported to ${branchList(due)}.` : undefined,
      comments: notice(
        expectedState(context) === "closed" && due.length > 0,
        `This PR was closed without being merged, so it is not backported to ${branchList(due)}.`,
      ),
    };
  }
  // An event that is still to come may be a cancel.
  const starting = lag === "none" ? due : [];
  for (const entry of starting) entry.status = isShadow ? "cancelled" : "started";
  return {
    once: { effects: starting.map((entry) => ({ ...stampOf(entry), branch: entry.branch })) },
    comments: notice(
      lapsed.length > 0,
      `Whoever asked for a backport to ${branchList(lapsed)} has no access any more. ${TRUSTED} can ask again.`,
    ),
  };
}

export const cherryPick: Feature<CherryPick> = {
  name: "cherryPick",
  summary: "Backports a merged pull request to other branches.",
  runsOn: "pull requests",
  settings: section({}),
  initialState: () => ({ orders: [] }),
  commands: [
    {
      names: COMMAND_NAMES,
      usage: [
        "/cherry-pick BRANCH...",
        "/cherrypick BRANCH...",
        "/cherry-pick cancel [BRANCH...]",
        "/remove-cherry-pick [BRANCH...]",
      ],
      description:
        "Opens a pull request with this change for each branch, now or once this one is merged. " +
        "A cancel without a branch withdraws every request.",
      who: TRUSTED,
      run,
    },
  ],
  onSignal({ state, thread }, { order: done, result }) {
    const entry = state.orders.find(
      ({ id, branch, status }) => id === done.id && branch === done.branch && status === "started",
    );
    if (!entry) return undefined;
    entry.status = "finished";
    return { reply: resultReply(thread.number, done, result) };
  },
  rule,
};
