import { type Stamp, stampOf, withLastWord } from "../../model/events.ts";
import {
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  type Placed,
  refuse,
  UNPROVEN_ORDER,
  type Wanted,
} from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { changedPaths } from "../../model/thread.ts";
import { APPROVED, refuseIfAddedByHand } from "../granted-labels.ts";
import { carriedGrant } from "../takeover/carried.ts";
import { WAIVERS } from "../waivers/types.ts";
import { named, TRUSTED } from "../wording.ts";
import { approvalBlockers } from "./blockers.ts";
import { assess, isApprover, mayApproveRepair } from "./coverage.ts";
import { notifier } from "./notifier.ts";
import { type Approve, settings } from "./types.ts";

function mayApprove(context: Context<Approve>, { by, revision }: Placed<Stamp>): boolean {
  return isApprover(context, by, revision?.diff) || mayApproveRepair(context, by);
}

function grant(
  context: Context<Approve>,
  word: Placed<Stamp>,
  waivesIssue: boolean,
): Outcome<Approve> {
  const { state, thread } = context;
  const { revision } = word;
  if (!revision) return UNPROVEN_ORDER;
  if (!revision.diff.isWhole)
    return refuse("GitHub does not list all the files of a PR this large.");
  const earlier = state.words.find(({ by }) => by === word.by)?.grant;
  const areas = changedPaths(revision.diff).map((path) => thread.policy.owners.areaOf(path));
  const { sha, target, content } = revision;
  state.words = withLastWord(state.words, {
    ...stampOf(word),
    grant: {
      sha,
      target,
      content,
      areas: [...new Set(areas)],
      waivesIssue: waivesIssue || Boolean(earlier?.waivesIssue),
    },
  });
  return DONE;
}

function withdraw({ state }: Context<Approve>, word: Stamp): Outcome<Approve> {
  state.words = withLastWord(state.words, stampOf(word));
  return DONE;
}

function whyNot(context: Context<Approve>, login: Login): string {
  const { policy, revision } = context.thread;
  if (!policy.hasOwners)
    return "Without an OWNERS file, only people with write access can approve.";
  const paths = changedPaths(revision.diff);
  if (paths.some((path) => policy.owners.approversOf(path).includes(login))) {
    return `OWNERS names you, but only ${TRUSTED.toLowerCase()} can approve, and you are neither.`;
  }
  if (paths.some((path) => policy.owners.problemsOf(path).length > 0)) {
    return "An OWNERS file for these changes is broken. The status comment says where.";
  }
  const approvers = [
    ...new Set(paths.flatMap((path) => policy.owners.leafApproversOf(path))),
  ].sort();
  const who = approvers.length > 0 ? ` ${named(approvers)} can.` : "";
  return `OWNERS does not let you approve any of these files.${who}`;
}

function run(context: Context<Approve>, command: Invocation): Outcome<Approve> {
  const hasSpoken = context.state.words.some(({ by }) => by === command.by);
  if (isCancel(command) && (hasSpoken || context.people.isTrusted(command.by)))
    return withdraw(context, command);
  if (isCancel(command)) return refuse("You have no approval here to take back.");
  if (!mayApprove(context, command)) return refuse(whyNot(context, command.by));
  return grant(context, command, command.words[0]?.toLowerCase() === "no-issue");
}

function onEvent(context: Context<Approve>, event: Placed): Outcome<Approve> | undefined {
  if (event.kind === "dismissal") {
    const dismissed = context.state.words.find(({ id }) => id === event.reviewId);
    delete dismissed?.grant;
    return dismissed && DONE;
  }
  if (event.kind !== "review" || !event.verdict)
    return refuseIfAddedByHand(event, APPROVED, "/approve");
  if (event.verdict === "approve")
    return mayApprove(context, event) ? grant(context, event, false) : undefined;
  return context.people.isTrusted(event.by) ? withdraw(context, event) : undefined;
}

function rule(context: Context<Approve>): Wanted<Approve> {
  const { state, thread, data } = context;
  const { sha, target } = thread.revision;
  state.outsiders = data;
  state.words = state.words.filter(
    ({ grant: given }) =>
      !given ||
      (given.target === target && (given.sha === sha || context.settings.survivesPush !== "never")),
  );
  // Someone who cancels an approval, or requests changes, wants a person to look after all.
  const withdrawals = state.words.filter((word) => !word.grant);
  const waived = withdrawals.length > 0 ? undefined : context.reportOf(WAIVERS)?.reason;
  const carriedFrom = carriedGrant(context, APPROVED, withdrawals)?.by;
  const assessed = { ...assess(context), waived, carriedFrom };
  const blockers = approvalBlockers(context, assessed);
  const isApproved = Boolean(assessed.isApproved || waived || carriedFrom) && blockers.length === 0;
  const report = { ...assessed, isApproved };
  return {
    labels: [{ ...APPROVED, present: report.isApproved }],
    blockers,
    status: notifier(context, report, blockers),
    report,
  };
}

export const approve: Feature<Approve> = {
  name: "approve",
  summary: "Requires an OWNERS approver for every changed file.",
  runsOn: "open pull requests",
  remembersWhileClosed: true,
  settings,
  initialState: () => ({ words: [] }),
  commands: [
    {
      names: ["approve", "remove-approve"],
      usage: ["/approve", "/approve no-issue", "/approve cancel", "/remove-approve"],
      description:
        "Approves the changed files that you own, or takes that back. An approving review does " +
        "the same, and requesting changes takes it back.",
      who: "Approvers in OWNERS who are members or collaborators. Without OWNERS, people with write access.",
      isStanding: true,
      run,
    },
  ],
  onEvent,
  rule,
};
