import pLimit from "p-limit";
import { Probot } from "probot";
import { repoOf, type Webhook } from "../../handlers/delivery.ts";
import { registerHandlers } from "../../handlers/index.ts";
import { PlainOctokit } from "../github/app.ts";
import { type Attempt, listAttempts, readPayload } from "../github/deliveries.ts";
import { undefinedIfMissing } from "../github/errors.ts";
import { DAY, MINUTE, SECOND } from "../model/time.ts";
import { registerRepo } from "../reconcile/inbox.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { put, type Row, remove, table, update } from "../storage/store.ts";
import { milestones } from "./tables.ts";

/** An attempt is listed only once it has ended, which can take 30 s. */
const OVERLAP = MINUTE;
const MAX_PAGES = 100;
const REPLAYS_PER_RUN = 100;
const FETCHES_AT_ONCE = 20;
/** GitHub keeps a delivery for 3 days, and Enterprise Server for 7. */
const KEPT_FOR = 7 * DAY;
const CI_EVENTS = ["check_run", "check_suite", "status", "workflow_run"];
const RANKS = { first: "0", ci: "1", failing: "2" };

/** Failed deliveries, oldest first within each rank. No command waits for those past the first. */
const missed = table<Attempt>("missed-deliveries");

/** By guid: those that were put among the missed, for as long as a listing can show them. */
const noticed = table<true>("noticed-deliveries");

/** Gives the handlers what GitHub failed to deliver. */
export async function catchUp(runtime: Runtime): Promise<RunOutcome> {
  const { store, now } = runtime;
  const startedAt = now();
  await store.write([put(milestones, "looked", startedAt)]);
  await noteMissed(runtime);
  const batch = await store.list(missed, { limit: REPLAYS_PER_RUN });
  const [failure] = batch.length > 0 ? await replayAll(runtime, batch) : [];
  const [next] = await store.list(missed, { limit: 1 });
  await store.write([
    ...(batch.some(({ id }) => id < RANKS.failing) ? [put(milestones, "missed", now())] : []),
    ...(next && next.id < RANKS.ci ? [] : [put(milestones, "caught-up", startedAt)]),
  ]);
  if (failure) throw failure;
  return next ? { kind: "again", afterMs: 0 } : { kind: "done" };
}

async function noteMissed(runtime: Runtime): Promise<void> {
  const { store, now } = runtime;
  // A new store replays nothing from before its time: a lost one may have acted on that.
  const thisSecond = Math.floor(now() / SECOND) * SECOND;
  const bornAt = await update(store, milestones, "born", (known = thisSecond) => known);
  const listedUpTo = (await store.get(milestones, "listed")) ?? bornAt;
  const attempts = await attemptsSince(runtime, Math.max(bornAt, listedUpTo - OVERLAP));
  const accepted = new Set(attempts.filter(({ isAccepted }) => isAccepted).map(({ guid }) => guid));
  const failed = new Map(
    attempts.filter(({ guid }) => !accepted.has(guid)).map((attempt) => [attempt.guid, attempt]),
  );
  const known = await store.getMany(noticed, [...failed.keys()]);
  const changes = [...failed.values()]
    .filter((_, index) => !known[index])
    .flatMap((attempt) => {
      const rank = CI_EVENTS.includes(attempt.event) ? RANKS.ci : RANKS.first;
      return [
        put(missed, rank + attempt.id.padStart(24, "0"), attempt, KEPT_FOR),
        put(noticed, attempt.guid, true, KEPT_FOR),
      ];
    });
  const newest = attempts.reduce((latest, { at }) => Math.max(latest, at), listedUpTo);
  await store.write([...changes, put(milestones, "listed", newest)]);
}

async function attemptsSince({ app, log }: Runtime, since: number): Promise<Attempt[]> {
  const pages: Attempt[][] = [];
  for await (const page of listAttempts(app.asApp)) {
    pages.push(page.filter(({ at }) => at >= since));
    if (page.some(({ at }) => at < since)) break;
    if (pages.length < MAX_PAGES) continue;
    log.warn("Too many deliveries to look through. The sweep covers the older ones");
    break;
  }
  return pages.flat();
}

/** Fetches many at once, and hands them over in order. Returns what the handlers threw. */
async function replayAll(runtime: Runtime, batch: readonly Row<Attempt>[]): Promise<unknown[]> {
  const { app, store, log, settings } = runtime;
  const { appId, privateKey, webhookSecret: secret, apiUrl: baseUrl } = settings;
  const probot = new Probot({ appId, privateKey, secret, baseUrl, log, Octokit: PlainOctokit });
  // Until the App knows its own name, it would take its own echoes for someone's acts.
  await Promise.all([probot.load((on) => registerHandlers(on, runtime)), app.login()]);
  const limit = pLimit(FETCHES_AT_ONCE);
  const fetches = batch.map(({ value }) =>
    limit(() => readPayload(app.asApp, value.id).catch(undefinedIfMissing)),
  );
  await Promise.allSettled(fetches);
  const failures: unknown[] = [];
  for (const [index, { id, value: attempt }] of batch.entries()) {
    const payload = await fetches[index];
    const changes = [remove(missed, id)];
    try {
      if (payload) await replay(runtime, probot, attempt, payload);
    } catch (error) {
      failures.push(error);
      changes.push(put(missed, RANKS.failing + id.slice(1), attempt, KEPT_FOR));
    }
    await store.write(changes);
  }
  log.info({ deliveries: batch.length }, "Caught up on deliveries that had failed");
  return failures;
}

async function replay(
  runtime: Runtime,
  probot: Probot,
  { guid: id, event: name, at }: Attempt,
  payload: Partial<Webhook["payload"]>,
): Promise<void> {
  const { repository, installation } = payload;
  if (repository && installation) {
    // The App would have known the repository from this delivery on, so later commands count.
    await registerRepo(runtime, repoOf({ id, payload: { repository, installation } }), at);
  }
  await probot.receive({ id, name, payload } as Parameters<Probot["receive"]>[0]);
}
