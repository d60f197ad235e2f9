import type { ThreadAnswer } from "../../github/thread/read.ts";
import type { Lag } from "../../model/feature.ts";
import { latestGap, type Moment, transitionAt } from "../../model/history.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import { type Branches, followBranches } from "./branches.ts";
import { findNewEvents, findUnshownChanges, type NewEvent } from "./events.ts";
import type { Delivery, Stored } from "./stored.ts";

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
  const gapFoundAt = latestGap(heads);
  const isCatchUpOwed =
    gapFoundAt > (stored.caughtUpAt ?? Infinity) && now - gapFoundAt < CATCH_UP_WAIT;
  const isWebhookDue =
    head !== undefined && !head.reports.webhook && now - head.learnedAt < PUSH_WEBHOOK_WAIT;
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

export function momentOf({ event, isVisible }: NewEvent): Moment {
  return { id: event.id, at: event.at, isVisible };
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
