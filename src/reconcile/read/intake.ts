import type { ThreadAnswer } from "../../github/thread/read.ts";
import type { Lag } from "../../model/feature.ts";
import { latestGap, type Moment, type Transition, transitionAt } from "../../model/history.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import { type Branches, followBranches } from "./branches.ts";
import { findNewEvents, findUnshownChanges, type NewEvent } from "./events.ts";
import { type Delivery, factsOf, type Stored } from "./stored.ts";

/** What this run acts on, and what has to wait for a newer read. */
export interface Intake extends Omit<Branches, "isBehind"> {
  events: NewEvent[];
  /** Deliveries that this run uses up. */
  consumed: Delivery[];
  lag: Lag;
  /** By the App's clock. */
  laggingSince: number;
  /** A command waits for a push that may be among the failed deliveries. */
  needsCatchUp: boolean;
}

/** How long a command waits for the webhook that would date a head which a read revealed. */
const PUSH_WEBHOOK_WAIT = 3 * SECOND;
/** The same where one is known to be missing. GitHub gives up on a delivery after 10 s. */
const LATE_WEBHOOK_WAIT = 15 * SECOND;
/** And how long for a look at the failed deliveries, should GitHub not answer that. */
const CATCH_UP_WAIT = 2 * MINUTE;

/** With `keepAll` nothing is used up, just as when the read is behind the branch. */
export function takeIn(
  stored: Stored,
  answer: ThreadAnswer,
  now: number,
  keepAll: boolean,
): Intake {
  const { thread, conversation } = answer;
  const events = findNewEvents(stored, answer, now);
  const shown = [
    ...events.filter(({ isVisible }) => isVisible).map(({ event }) => event),
    ...conversation.events.filter(({ id }) => conversation.edited.has(id)),
  ];
  const { heads, bases, ...branches }: Branches =
    thread.kind === "pull"
      ? followBranches(stored, thread, conversation, { now, shown })
      : { heads: [], bases: [], isBehind: false };

  const isBehind = branches.isBehind || keepAll;
  const head = heads.at(-1);
  const { isWebhookDue, isCatchUpOwed } = awaitedEvidence(stored, thread.createdAt, heads, now);
  const awaitsPushWebhook = (candidate: NewEvent): boolean =>
    (isCatchUpOwed || isWebhookDue) &&
    !candidate.isHistoric &&
    ["comment", "description"].includes(candidate.event.kind) &&
    !transitionAt(heads, momentOf(candidate));
  // Commands run in order, so one that waits holds back those after it.
  const firstWaiting = events.findIndex(
    (next) => isBehind || next.isAhead || awaitsPushWebhook(next),
  );
  const waiting = firstWaiting < 0 ? [] : events.splice(firstWaiting);
  const kept = isBehind
    ? stored.inbox
    : [
        ...waiting.flatMap(({ delivery }) => delivery ?? []),
        ...findUnshownChanges(stored, answer, now),
      ];
  return {
    heads,
    bases,
    events,
    consumed: stored.inbox.filter((delivery) => !kept.includes(delivery)),
    lag: isBehind ? "branch" : waiting.length + kept.length > 0 ? "events" : "none",
    needsCatchUp: isCatchUpOwed && waiting.some(awaitsPushWebhook),
    laggingSince: Math.min(
      ...kept.map(({ receivedAt }) => receivedAt),
      kept.length > 0 ? now : (head?.learnedAt ?? now),
    ),
  };
}

/** Whether the time of a push may yet be learned: from its webhook, or among the failed deliveries. */
function awaitedEvidence(
  { repo, caughtUpAt = Infinity }: Stored,
  openedAt: number,
  heads: readonly Transition[],
  now: number,
): { isWebhookDue: boolean; isCatchUpOwed: boolean } {
  const head = heads.at(-1);
  const gapFoundAt = latestGap(heads);
  // No webhook was ever sent for the first head of a pull request that is older than the App.
  const mayBeLate = heads.length > 1 || openedAt >= repo.firstSeenAt;
  const lateUntil = gapFoundAt + (mayBeLate ? LATE_WEBHOOK_WAIT : 0);
  const isNew = head && !head.reports.webhook && now - head.learnedAt < PUSH_WEBHOOK_WAIT;
  // One look at once, and one for a delivery that has failed during the wait.
  const lookDueAt = now < lateUntil ? gapFoundAt : lateUntil;
  return {
    isWebhookDue: isNew || now < lateUntil,
    isCatchUpOwed: lookDueAt > caughtUpAt && now - gapFoundAt < CATCH_UP_WAIT,
  };
}

export function momentOf({ event, isVisible }: NewEvent): Moment {
  return { id: event.id, at: event.at, isVisible };
}

/** Its age tells too, as the webhook for its opening may have been lost. */
export function showsProposal({ inbox, repo }: Stored, { thread }: ThreadAnswer): boolean {
  return (
    thread.createdAt >= repo.firstSeenAt ||
    factsOf(inbox, "head").length + factsOf(inbox, "base").length > 0 ||
    factsOf(inbox, "changed").some(
      ({ fields }) => fields.state === "open" || fields.isDraft === false,
    )
  );
}

/** Whether someone has just acted on the thread, rather than the App having come across it. */
export function showsActivity(
  { inbox, repo, version }: Stored,
  { thread }: ThreadAnswer,
  { events }: Intake,
): boolean {
  return (
    (version === undefined && thread.createdAt >= repo.firstSeenAt) ||
    events.some(({ isHistoric }) => !isHistoric) ||
    inbox.some(({ facts }) =>
      facts.some(({ kind }) => ["event", "head", "base", "changed"].includes(kind)),
    )
  );
}
