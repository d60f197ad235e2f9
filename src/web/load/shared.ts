import type { Row, Store, Table } from "../../storage/store.ts";
import type { RepoRow } from "../../reconcile/tables.ts";
import { isPublic, type Viewer } from "../viewer.ts";

/** The address's parts, and its query. */
export type Parameters = Partial<Record<string, string>>;

/** Its result is also the API's answer, so it holds only what the viewer may see. */
export type Loader<Data> = (viewer: Viewer, parameters: Parameters) => Promise<Data>;

export const PAGE_SIZE = 25;

/** `next` is the next page's cursor. */
export interface Paged<Item> {
  items: Item[];
  next: string | undefined;
}

export interface RepoView {
  owner: string;
  name: string;
  /** Unknown until one of its pull requests or issues has been read. */
  url: string | undefined;
  isPrivate: boolean;
}

export function repoView(row: RepoRow): RepoView {
  return { owner: row.owner, name: row.name, url: row.details?.url, isPrivate: !isPublic(row) };
}

export function repoOf(viewer: Viewer, { owner = "", name = "" }: Parameters): Promise<RepoRow> {
  return viewer.repoNamed({ owner, name });
}

/** Takes rows that run past the page if there is another. */
export function toPage<Item>(rows: readonly Row<Item>[]): Paged<Item> {
  const shown = rows.slice(0, PAGE_SIZE);
  return {
    items: shown.map(({ value }) => value),
    next: rows.length > PAGE_SIZE ? shown.at(-1)?.id : undefined,
  };
}

export async function newestFirst<Item>(
  store: Store,
  from: Table<Item>,
  below: string | undefined,
): Promise<Paged<Item>> {
  return toPage(await store.list(from, { below, limit: PAGE_SIZE + 1, reverse: true }));
}
