import { parseCommands } from "../../commands/parse.ts";
import type { ThreadAnswer } from "../../github/thread/read.ts";
import { commentSerial, type LabelChange, type ThreadEvent } from "../../model/events.ts";
import type { Fact } from "../../model/inbox.ts";
import { CLOSED_RECORD_TTL } from "../../model/record.ts";
import { sameLabel } from "../../model/thread.ts";
import { MAX_READ_LAG, MINUTE, SECOND } from "../../model/time.ts";
import { type Delivery, factsOf, type Stored } from "./stored.ts";

/** An event that has not been acted on. */
export interface NewEvent {
  event: ThreadEvent;
  delivery: Delivery | undefined;
  isVisible: boolean;
  isHistoric: boolean;
  /** A webhook told of it, and the read is too old to show it. */
  isAhead: boolean;
}

/** The webhook that makes a repository known is itself a little older than that moment. */
const FIRST_DELIVERY_DELAY = 5 * MINUTE;
const PAYLOAD_TIME_TOLERANCE = 10 * SECOND;

/** A historic event's signed copy may still arrive, and then has to count in full. */
export function handledId({ event, isHistoric }: Pick<NewEvent, "event" | "isHistoric">): string {
  return isHistoric ? `historic-${event.id}` : event.id;
}

/** From the inbox and, for lost webhooks, from the read. Oldest first. */
export function findNewEvents(stored: Stored, answer: ThreadAnswer, now: number): NewEvent[] {
  const visible = new Map(answer.conversation.events.map((event) => [event.id, event]));
  const deleted = new Set(factsOf(stored.inbox, "comment-deleted").map(({ eventId }) => eventId));
  const newestSerial = [...visible.keys()].reduce(
    (newest, id) => Math.max(newest, commentSerial(id) ?? 0),
    0,
  );
  const found = new Map<string, Pick<NewEvent, "event" | "delivery">>();
  for (const delivery of stored.inbox) {
    for (const { event } of factsOf([delivery], "event")) {
      // A review's webhook can come after its dismissal, when nothing is left to withdraw it.
      const isDismissed = event.kind === "review" && visible.has(`dismissed-${event.id}`);
      const signed = isDismissed ? { ...event, verdict: undefined } : event;
      if (!found.has(event.id)) found.set(event.id, { event: signed, delivery });
    }
  }
  for (const event of visible.values()) {
    if (!found.has(event.id)) found.set(event.id, { event, delivery: undefined });
  }

  const handled = new Set(stored.record.handled);
  const events = [...found.values()].flatMap(({ event, delivery }): NewEvent[] => {
    // What a read shows from between a backup and its restoring may have been acted on already.
    const seenSince = delivery
      ? stored.repo.firstSeenAt - FIRST_DELIVERY_DELAY
      : Math.max(stored.repo.firstSeenAt, stored.restoredAt ?? 0);
    const isHistoric = event.at < Math.max(seenSince, now - CLOSED_RECORD_TTL);
    if (handled.has(event.id) || handled.has(handledId({ event, isHistoric }))) return [];
    if (event.at <= (stored.record.forgotten?.until ?? -1) || !asksForSomething(event)) return [];
    const isVisible = visible.has(event.id);
    const isAhead =
      !isVisible &&
      ["comment", "review", "dismissal"].includes(event.kind) &&
      !deleted.has(event.id) &&
      (commentSerial(event.id) ?? Infinity) > newestSerial &&
      isRecent(delivery, now);
    return [{ event, delivery, isVisible, isHistoric, isAhead }];
  });
  return inOrder(events, stored.inbox, now);
}

function asksForSomething(event: ThreadEvent): boolean {
  return !("body" in event) || event.verdict !== undefined || parseCommands(event.body).length > 0;
}

function isRecent(delivery: Delivery | undefined, now: number): boolean {
  return delivery !== undefined && now - delivery.receivedAt < MAX_READ_LAG;
}

/** An event that can only block goes last in its second when no webhook places it, and others first. */
function arrivalOf({ event, delivery }: NewEvent, inbox: readonly Delivery[], now: number): number {
  if (event.kind === "description") return 0;
  if (event.kind === "dismissal") return now + 1;
  const told =
    delivery ??
    inbox.find((entry) =>
      factsOf([entry], "label").some(({ change }) => isSameChange(event, change)),
    );
  const loosens =
    event.kind === "label" ? !event.present : "verdict" in event && event.verdict === "approve";
  return told?.receivedAt ?? (loosens ? 1 : now);
}

function isSameChange(
  event: ThreadEvent,
  { name, present, by, at }: Omit<LabelChange, "kind" | "id">,
): boolean {
  return (
    event.kind === "label" &&
    sameLabel(event.name, name) &&
    event.present === present &&
    event.by === by &&
    event.at >= at - PAYLOAD_TIME_TOLERANCE
  );
}

/** Within one second, events of a kind follow their ids, and kinds follow their webhooks. */
function inOrder(events: readonly NewEvent[], inbox: readonly Delivery[], now: number): NewEvent[] {
  const arrivals = new Map(events.map((event) => [event, arrivalOf(event, inbox, now)]));
  const arrival = (event: NewEvent): number => arrivals.get(event) ?? now;
  const serial = ({ event }: NewEvent): number => Number(/^\w+:(\d+)$/.exec(event.id)?.[1] ?? 0);
  const byTime = events.toSorted(
    (one, other) => one.event.at - other.event.at || arrival(one) - arrival(other),
  );
  const byId = byTime.toSorted(
    (one, other) => one.event.at - other.event.at || serial(one) - serial(other),
  );
  return byTime.flatMap(({ event }) =>
    byId.splice(
      byId.findIndex((other) => other.event.kind === event.kind),
      1,
    ),
  );
}

/** Deliveries about labels, title, description or state that the read is too old to show. */
export function findUnshownChanges(stored: Stored, answer: ThreadAnswer, now: number): Delivery[] {
  const { thread, conversation } = answer;
  const changes = factsOf(stored.inbox, "changed");
  const isShown = (fact: Fact): boolean => {
    if (fact.kind === "label") {
      return conversation.events.some((event) => isSameChange(event, fact.change));
    }
    if (fact.kind !== "changed" || thread.updatedAt > fact.at) return true;
    // A later change in the same second may have replaced this one.
    const sinceThen = changes.slice(changes.indexOf(fact));
    return Object.keys(fact.fields).every((key) =>
      sinceThen.some(({ fields }) => Reflect.get(fields, key) === Reflect.get(thread, key)),
    );
  };
  return stored.inbox.filter(
    (delivery) => isRecent(delivery, now) && !delivery.facts.every(isShown),
  );
}
