import { type Check, latestResults } from "../../model/checks.ts";
import type { ThreadRecord, Written } from "../../model/record.ts";
import { sameLabel, withLabel } from "../../model/thread.ts";
import { MAX_READ_LAG } from "../../model/time.ts";
import type { Read } from "./answer.ts";
import { handledId } from "./events.ts";
import type { Intake } from "./intake.ts";
import { factsOf, type Stored } from "./stored.ts";

const REMEMBERED_DELIVERIES = 50;
const REMEMBERED_CONTENTS = 50;
/** At least this many, and about twice as many at most. */
const REMEMBERED_EVENTS = 2500;

/** Whether the App's own write is newer than the read can be trusted to be. */
export function outranks(written: Written<unknown>, read: Read): boolean {
  return written.at > read.at - MAX_READ_LAG;
}

/** A copy of the record that has taken in the read and the inbox. */
export function advanceRecord(
  stored: Stored,
  read: Read,
  intake: Intake,
  now: number,
): ThreadRecord {
  const record = structuredClone(stored.record);
  record.readAt = read.at;
  record.heads = intake.heads;
  record.bases = intake.bases;
  record.contents = record.contents.slice(-REMEMBERED_CONTENTS);
  record.handled.push(...intake.events.map(handledId));
  forgetOldEvents(record, Math.max(read.thread.updatedAt, intake.events.at(-1)?.event.at ?? 0));
  record.deliveries = [...record.deliveries, ...intake.consumed.map(({ id }) => id)].slice(
    -REMEMBERED_DELIVERIES,
  );
  if (intake.lag === "none") record.bookmarks = read.conversation.bookmarks;

  const news = factsOf(intake.consumed, "results").map(({ results }) => results);
  const reported = record.reported.at > read.at - MAX_READ_LAG ? [record.reported] : [];
  record.reported = {
    ...latestResults(intake.heads.at(-1)?.value ?? "", ...reported, ...news),
    at: news.length > 0 ? now : record.reported.at,
  };
  correctWritten(record, stored, intake, now);
  return record;
}

/** Anyone can go on commenting, so a time stands in for the ids of events that are long past. */
function forgetOldEvents(record: ThreadRecord, latest: number): void {
  const { count = 0, until = 0 } = record.forgetsNext ?? {};
  if (record.handled.length - count < REMEMBERED_EVENTS) return;
  record.handled = record.handled.slice(count);
  record.forgotten = { count: count + (record.forgotten?.count ?? 0), until };
  record.forgetsNext = { count: record.handled.length, until: latest };
}

/** Statuses that a webhook and the read give differently for one second, so in an unknown order. */
export function disputedStatuses({ reported }: ThreadRecord, { thread }: Read): Check[] {
  const shown = thread.kind === "pull" ? thread.checks : [];
  return reported.checks.filter(
    ({ id, at, state, checkRun }) =>
      !checkRun &&
      shown.some((check) => check.id === id && check.at === at && check.state !== state),
  );
}

/** Drops or changes what the App remembers writing, where someone else has written since. */
function correctWritten(
  { written }: ThreadRecord,
  { inbox }: Stored,
  intake: Intake,
  now: number,
): void {
  for (const { event } of intake.events) {
    if (event.kind === "label") delete written.labels[event.name.toLowerCase()];
  }
  for (const { comment } of factsOf(inbox, "own-comment")) {
    written.comments[comment.nodeId] ??= { value: comment, at: now };
  }
  for (const { nodeId } of factsOf(intake.consumed, "own-comment-edited")) {
    const comment = written.comments[nodeId]?.value;
    if (comment) written.comments[nodeId] = { value: { ...comment, bodyDigest: "" }, at: now };
  }
  for (const { nodeId } of factsOf(intake.consumed, "comment-deleted")) {
    if (written.comments[nodeId]) written.comments[nodeId] = { value: null, at: now };
  }
  if (factsOf(intake.consumed, "twin-changed").length === 0) return;
  for (const key of Object.keys(written.checks))
    written.checks[key] = { value: undefined, at: now };
}

/** The thread's labels, with the App's own changes that the read may not show. */
export function presentLabels(record: ThreadRecord, read: Read): string[] {
  let labels = read.thread.labels;
  for (const [name, written] of Object.entries(record.written.labels)) {
    if (written.value === undefined || !outranks(written, read)) continue;
    const spelled = read.repoLabels.find((label) => sameLabel(label.name, name))?.name ?? name;
    labels = withLabel(labels, spelled, written.value);
  }
  for (const task of record.outbox) {
    if (task.kind === "label") labels = withLabel(labels, task.label.name, task.present);
  }
  return labels;
}

export function hasStatusComment({ conversation }: Read, { written }: ThreadRecord): boolean {
  const remembered = Object.values(written.comments).map(({ value }) => value);
  return [...conversation.ownComments, ...remembered].some((own) => own?.marker === "status");
}
