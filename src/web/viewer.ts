import { LRUCache } from "lru-cache";
import { type Mention, PAGES } from "../features/pages/types.ts";
import { GitHubError } from "../github/errors.ts";
import { asUser, readableIds } from "../github/users.ts";
import { MINUTE } from "../model/time.ts";
import { storedConfig } from "../reconcile/read/repo.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { type RepoRow, repoIds, repoKey, repos } from "../reconcile/tables.ts";
import { endSession, type Session } from "./sessions.ts";
import { Veil } from "./veil.ts";

/** What is missing and what may not be seen end the same way. */
export class NotFound extends Error {}

export function found<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new NotFound();
  return value;
}

/** How long someone whose access was taken away can go on looking. */
const ACCESS_LIFE = MINUTE;

/** By session and repository. */
const verdicts = new LRUCache<string, { canRead: boolean; at: number }>({ max: 20_000 });

export function isPublic(repo: RepoRow): boolean {
  return repo.details?.isPrivate === false;
}

/** Whoever made a request. Loaders get their repositories from here, and nowhere else. */
export class Viewer {
  readonly runtime: Runtime;
  session: Session | undefined;

  constructor(runtime: Runtime, session: Session | undefined) {
    this.runtime = runtime;
    this.session = session;
  }

  /** Those that have pages, and that this person may see, by id. */
  async repos(ids: readonly number[]): Promise<Map<number, RepoRow>> {
    const rows = await this.runtime.store.getMany(repos, [...new Set(ids)].map(String));
    const served = rows.flatMap((row) => (row && this.#hasPages(row) ? row : []));
    const readable = await this.#readable(served.filter((row) => !isPublic(row)));
    const visible = served.filter((row) => isPublic(row) || readable.has(row.id));
    return new Map(visible.map((row) => [row.id, row]));
  }

  async repo(id: number): Promise<RepoRow> {
    return found((await this.repos([id])).get(id));
  }

  async repoNamed(name: { owner: string; name: string }): Promise<RepoRow> {
    const row = await this.repo(found(await this.runtime.store.get(repoIds, repoKey(name))));
    return found(repoKey(row) === repoKey(name) ? row : undefined);
  }

  /** What to leave out of `home`'s pages. A public one's are the same for everyone. */
  async veil(home: RepoRow, mentions: readonly Mention[]): Promise<Veil> {
    const distinct = new Map(mentions.map((one) => [`${one.id} ${repoKey(one)}`, one]));
    const others = await Promise.all(
      [...distinct.values()].map(async (mention) => ({ mention, row: await this.#rowOf(mention) })),
    );
    const closed = others.filter(
      ({ mention, row }) => row?.details?.isPrivate ?? (mention.isPrivate || row?.hiddenAt),
    );
    const asked = isPublic(home) ? [] : closed.flatMap(({ row }) => row ?? []);
    const readable = (await this.#readable(asked)).add(home.id);
    return new Veil(
      closed.flatMap(({ mention, row }) => (row && readable.has(row.id) ? [] : mention)),
    );
  }

  async #rowOf(mention: Mention): Promise<RepoRow | undefined> {
    const { store } = this.runtime;
    if (mention.id !== undefined) return store.get(repos, String(mention.id));
    const id = await store.get(repoIds, repoKey(mention));
    const row = id === undefined ? undefined : await store.get(repos, String(id));
    return row && repoKey(row) === repoKey(mention) ? row : undefined;
  }

  #hasPages(row: RepoRow): boolean {
    return storedConfig(this.runtime, row).features.some(({ name }) => name === PAGES);
  }

  async #readable(rows: readonly RepoRow[]): Promise<Set<number>> {
    const { session } = this;
    if (!session) return new Set();
    const now = this.runtime.now();
    const verdictOn = (row: RepoRow): boolean | undefined => {
      const verdict = verdicts.get(`${session.id} ${row.id}`);
      return verdict && now - verdict.at < ACCESS_LIFE ? verdict.canRead : undefined;
    };
    const known = rows.filter(verdictOn).map(({ id }) => id);
    const unknown = rows.filter((row) => verdictOn(row) === undefined);
    return new Set([...known, ...(unknown.length > 0 ? await this.#ask(session, unknown) : [])]);
  }

  /** Without an answer they stay hidden: an error page would show that they exist. */
  async #ask(session: Session, rows: readonly RepoRow[]): Promise<number[]> {
    const { settings, store, log, now } = this.runtime;
    try {
      const at = now();
      const ids = await readableIds(asUser(settings.apiUrl, session.token), rows);
      for (const { id } of rows)
        verdicts.set(`${session.id} ${id}`, { canRead: ids.includes(id), at });
      return ids;
    } catch (error) {
      if (error instanceof GitHubError && error.status === 401) {
        this.session = undefined;
        await endSession(store, session);
      } else log.warn({ err: error }, "Could not check a person's access to private repositories");
      return [];
    }
  }
}
