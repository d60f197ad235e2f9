import { LRUCache } from "lru-cache";
import type { RepoLabel } from "../../github/labels.ts";
import { readThread, type ThreadAnswer } from "../../github/thread/read.ts";
import { isSelfContained } from "../../model/inbox.ts";
import { MINUTE } from "../../model/time.ts";
import { put, table } from "../../storage/store.ts";
import type { Runtime } from "../runtime.ts";
import { diffOf } from "./diffs.ts";
import { isUser } from "./people.ts";
import { factsOf, type Stored } from "./stored.ts";

export interface Read extends ThreadAnswer {
  repoLabels: RepoLabel[];
  /** When it was asked for, by the App's clock. */
  at: number;
}

/** By repository id. */
export const repoLabels = table<RepoLabel[]>("labels");
export const REPO_LABELS_TTL = 5 * MINUTE;

const MAX_PEOPLE_IN_QUERY = 50;

/** By the version of the record that was decided from them. */
const recentReads = new LRUCache<string, { read: Read; keptAt: number }>({
  maxSize: 16_000_000,
  sizeCalculation: ({ read }) =>
    read.conversation.events.reduce(
      (size, event) => size + 500 + ("body" in event ? event.body.length : 0),
      10_000,
    ),
});
const REUSE_READ_FOR = 30 * MINUTE;
/** A run can use up a delivery before that delivery's wake, which then follows with no news. */
const SPARE_WAKE_WITHIN = 400;

export function keepRead(
  version: string,
  replaced: string | undefined,
  read: Read,
  now: number,
): void {
  recentReads.delete(replaced ?? "");
  recentReads.set(version, { read, keptAt: now });
}

/** The last run's read, if all that has happened since is told in full by the inbox. */
export function reusableRead({ version, inbox }: Stored, now: number): Read | undefined {
  const { read, keptAt = 0 } = recentReads.get(version ?? "") ?? {};
  const isTold =
    inbox.length > 0
      ? inbox.every(({ facts }) => facts.every(isSelfContained))
      : now - keptAt < SPARE_WAKE_WITHIN;
  return read && isTold && now - read.at < REUSE_READ_FOR ? read : undefined;
}

export async function freshRead(runtime: Runtime, stored: Stored): Promise<Read | undefined> {
  const { app, store } = runtime;
  const { repo, record, inbox } = stored;
  const github = app.installation(repo.installationId);
  const [login, cachedLabels] = await Promise.all([
    app.login(),
    store.get(repoLabels, String(repo.id)),
  ]);
  const pushes = factsOf(inbox, "head");
  const push = pushes.at(-1);
  const people = new Set([
    ...factsOf(inbox, "event").map(({ event }) => event.by),
    ...pushes.map(({ author }) => author),
    ...record.participants,
  ]);
  const at = runtime.now();
  const [answer] = await Promise.all([
    readThread(github, {
      repo,
      number: stored.ref.number,
      app: { id: app.id, login },
      people: [...people].filter(isUser).slice(0, MAX_PEOPLE_IN_QUERY),
      bookmarks: record.bookmarks,
      wantsRepoLabels: !cachedLabels,
    }),
    // Only saves a round trip: a failure here shows when the diff is asked for in earnest.
    push && diffOf({ store, github, repo }, push.move.value, push.base).catch(() => undefined),
  ]);
  if (answer?.repoLabels) {
    await store.write([put(repoLabels, String(repo.id), answer.repoLabels, REPO_LABELS_TTL)]);
  }
  return answer && { ...answer, repoLabels: answer.repoLabels ?? cachedLabels ?? [], at };
}
