import pLimit from "p-limit";
import type { Probot } from "probot";
import { repoOf, type Webhook } from "../../handlers/delivery.ts";
import { createReceiver } from "../service/receiver.ts";
import { type Attempt, listAttempts, readPayload } from "../github/deliveries.ts";
import { undefinedIfMissing } from "../github/errors.ts";
import { DAY, MINUTE, SECOND } from "../model/time.ts";
import { registerRepo } from "../reconcile/inbox.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { type Change, put, type Row, remove, type Store, table, update } from "../storage/store.ts";
import { milestones } from "./tables.ts";

/** An attempt is listed only once it has ended, which can take 30 s. */
const OVERLAP = MINUTE;
const MAX_PAGES = 100;
const REPLAYS_PER_RUN = 100;
const FETCHES_AT_ONCE = 40;
/** GitHub keeps a delivery for 3 days, and Enterprise Server for 7. */
const KEPT_FOR = 7 * DAY;
const CI_EVENTS = ["check_run", "check_suite", "status", "workflow_run"];
/** Most of these are echoes of the App's own writes, and any read shows the rest. */
const MINOR_ACTIONS = /^(un)?(labeled|assigned)$|^review_request/;
const RANKS = { first: "0", later: "1", failing: "2" };
/** A busy App's listing has many pages, so a backlog gets this long between two of them. */
const REPLAY_FOR = 10 * SECOND;
/** In case GitHub stops taking a cursor. */
const RESUME_WITHIN = 5 * MINUTE;

type Payload = Partial<Webhook["payload"] & Record<"issue" | "pull_request", { number: number }>>;

interface Listing {
  startedAt: number;
  since: number;
  newest: number;
  pages: number;
  cursor?: string;
  endedAt?: number;
}

/** Only `latest`. It is stored after each page, so that an error or a crash does not start it over. */
const listings = table<Listing>("delivery-listings");

/** Failed deliveries, oldest first within each rank. No command waits for those past the first. */
const missed = table<Attempt>("missed-deliveries");

/** By guid: those that were put among the missed, for as long as a listing can show them. */
const noticed = table<true>("noticed-deliveries");

/** Gives the handlers what GitHub failed to deliver. */
export async function catchUp(runtime: Runtime): Promise<RunOutcome> {
  const { store, now } = runtime;
  const [latest, [waiting]] = await Promise.all([
    store.get(listings, "latest"),
    store.list(missed, { limit: 1 }),
  ]);
  const isUnfinished = latest && latest.endedAt === undefined;
  const hasBacklog = waiting && waiting.id < RANKS.failing;
  const isFresh = hasBacklog && latest?.endedAt && now() - latest.endedAt < REPLAY_FOR;
  const { startedAt } = isFresh
    ? latest
    : await noteMissed(runtime, isUnfinished ? latest : await beginListing(runtime));
  const batch = await store.list(missed, { limit: REPLAYS_PER_RUN });
  const [failure] = batch.length > 0 ? await replayAll(runtime, batch) : [];
  const [next] = await store.list(missed, { limit: 1 });
  await store.write([
    ...(batch.some(({ id }) => id < RANKS.failing) ? [put(milestones, "missed", now())] : []),
    ...(next && next.id < RANKS.later ? [] : [put(milestones, "caught-up", startedAt)]),
  ]);
  if (failure) throw failure;
  // A listing that was resumed knows nothing of the time in between.
  return next || isUnfinished ? { kind: "again", afterMs: 0 } : { kind: "done" };
}

async function beginListing({ store, now }: Runtime): Promise<Listing> {
  const startedAt = now();
  await store.write([put(milestones, "looked", startedAt)]);
  // A new store replays nothing from before its time: a lost one may have acted on that.
  const thisSecond = Math.floor(startedAt / SECOND) * SECOND;
  const bornAt = await update(store, milestones, "born", (known = thisSecond) => known);
  const newest = (await store.get(milestones, "listed")) ?? bornAt;
  return { startedAt, since: Math.max(bornAt, newest - OVERLAP), newest, pages: 0 };
}

async function noteMissed({ app, store, log, now }: Runtime, begun: Listing): Promise<Listing> {
  const listing = { ...begun };
  const accepted = new Set<string>();
  while (listing.endedAt === undefined) {
    const { attempts, next } = await listAttempts(app.asApp, listing.cursor);
    const recent = attempts.filter(({ at }) => at >= listing.since);
    for (const { guid, isAccepted } of recent) if (isAccepted) accepted.add(guid);
    const failed = recent.filter(({ guid }) => !accepted.has(guid));
    const changes = await toNotice(store, failed);
    const hasMore = next !== undefined && recent.length === attempts.length;
    listing.newest = Math.max(listing.newest, ...recent.map(({ at }) => at));
    listing.cursor = next;
    if (++listing.pages === MAX_PAGES || !hasMore) {
      if (hasMore) log.warn("Too many deliveries to look through. The sweep covers the older ones");
      listing.endedAt = now();
      changes.push(put(milestones, "listed", listing.newest));
    }
    await store.write([...changes, put(listings, "latest", listing, RESUME_WITHIN)]);
  }
  return listing;
}

async function toNotice(store: Store, attempts: readonly Attempt[]): Promise<Change[]> {
  const failed = new Map(attempts.map((attempt) => [attempt.guid, attempt]));
  const known = await store.getMany(noticed, [...failed.keys()]);
  return [...failed.values()]
    .filter((_, index) => !known[index])
    .flatMap((attempt) => {
      const canWait = CI_EVENTS.includes(attempt.event) || MINOR_ACTIONS.test(attempt.action ?? "");
      const id = (canWait ? RANKS.later : RANKS.first) + attempt.id.padStart(24, "0");
      return [put(missed, id, attempt, KEPT_FOR), put(noticed, attempt.guid, true, KEPT_FOR)];
    });
}

/** Hands them over side by side, but each thread's in order. Returns what went wrong. */
async function replayAll(runtime: Runtime, batch: readonly Row<Attempt>[]): Promise<unknown[]> {
  const { app, store, log } = runtime;
  // Until the App knows its own name, it would take its own echoes for someone's acts.
  const [probot] = await Promise.all([createReceiver(runtime), app.login()]);
  const limit = pLimit(FETCHES_AT_ONCE);
  const fetches = await Promise.allSettled(
    batch.map(({ value }) =>
      limit(() => readPayload(app.asApp, value.id).catch(undefinedIfMissing)),
    ),
  );
  const failures = fetches.flatMap((one): unknown[] =>
    one.status === "rejected" ? [one.reason] : [],
  );
  const handOver = async (
    { id, value: attempt }: Row<Attempt>,
    payload?: Payload | null,
  ): Promise<void> => {
    const changes = [remove(missed, id)];
    try {
      if (payload) await replay(runtime, probot, attempt, payload);
    } catch (error) {
      failures.push(error);
      changes.push(put(missed, RANKS.failing + id.slice(1), attempt, KEPT_FOR));
    }
    await store.write(changes).catch((error: unknown) => failures.push(error));
  };
  const lanes = new Map<string, Promise<void>>();
  for (const [index, row] of batch.entries()) {
    const fetched = fetches[index];
    // One that could not be fetched keeps its place, and holds up no other.
    if (fetched?.status !== "fulfilled") continue;
    const lane = laneOf(fetched.value ?? {});
    lanes.set(
      lane,
      Promise.resolve(lanes.get(lane)).then(() => handOver(row, fetched.value)),
    );
  }
  await Promise.all(lanes.values());
  log.info({ deliveries: batch.length }, "Caught up on deliveries that had failed");
  return failures;
}

function laneOf({ repository, issue, pull_request: pull }: Payload): string {
  return `${repository?.id}/${(issue ?? pull)?.number}`;
}

async function replay(
  runtime: Runtime,
  probot: Probot,
  { guid: id, event: name, at }: Attempt,
  payload: Payload,
): Promise<void> {
  const { repository, installation } = payload;
  if (repository && installation) {
    // The App would have known the repository from this delivery on, so later commands count.
    await registerRepo(runtime, repoOf({ id, payload: { repository, installation } }), at);
  }
  await probot.receive({ id, name, payload } as Parameters<Probot["receive"]>[0]);
}
