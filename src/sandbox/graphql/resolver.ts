import type { Visit } from "../gateway/gate.ts";
import type { Budget } from "../gateway/limits.ts";
import { canSee } from "../state/access.ts";
import { ApiError, found, notImplemented } from "../state/errors.ts";
import type { Node, Repo } from "../state/types.ts";

export interface Query extends Visit {
  cost: { points: number; nodes: number };
  budget: Budget | undefined;
}

/** Each resolver declares the arguments it reads; the schema has already checked them. */
export type Fields<Source> = Record<string, (source: Source, args: never, query: Query) => unknown>;

/** Resolvers by GraphQL type. A type that is not listed is a plain object, read by property. */
export type Types = Record<string, Fields<never>>;

/** Mutations by name. Each takes its `input` and gives its payload. */
export type Mutations = Record<string, (input: never, query: Query) => object | Promise<object>>;

export interface Paging {
  first?: number | null;
  last?: number | null;
  after?: string | null;
  before?: string | null;
}

export interface Order {
  field: string;
  direction: "ASC" | "DESC";
}

/** Fields that are the source's property of the same name. */
export function own<Source>(...names: (keyof Source & string)[]): Fields<Source> {
  return Object.fromEntries(names.map((name) => [name, (source: Source) => source[name]]));
}

export const nodeFields: Fields<Node> = {
  id: ({ nodeId }) => nodeId,
  databaseId: ({ id }) => id,
  fullDatabaseId: ({ id }) => String(id),
  createdAt: ({ createdAt }) => createdAt,
};

export function upper(word: string | null): string | null {
  return word?.toUpperCase() ?? null;
}

/** An argument that is ignored would give a wrong answer in silence. */
export function refuseArguments(field: string, args: object): void {
  const [name] = Object.entries(args).find(([, value]) => value != null && value !== false) ?? [];
  if (name) throw notImplemented(`the argument '${name}' of ${field}`);
}

type Position = [rank: number, tiebreak: number];

function compare(a: Position, b: Position): number {
  return a[0] - b[0] || a[1] - b[1];
}

function decodeCursor(cursor: string): Position {
  const [, rank, tiebreak] =
    /^cursor:(-?\d+),(-?\d+)$/.exec(Buffer.from(cursor, "base64").toString()) ?? [];
  if (!rank) throw new ApiError(422, `\`${cursor}\` does not appear to be a valid cursor.`);
  return [Number(rank), Number(tiebreak)];
}

/**
 * A page of `items`, in the order of their positions. A cursor holds a position, so it stays good
 * while items come and go.
 */
export function connection<T>(
  items: readonly T[],
  paging: Paging,
  position: (item: T, index: number) => Position = (_, index) => [index, 0],
): Record<string, unknown> {
  const all = items
    .map((node, index) => ({ node, at: position(node, index) }))
    .sort((a, b) => compare(a.at, b.at));
  const [after, before] = [paging.after, paging.before].map((cursor) =>
    cursor ? decodeCursor(cursor) : undefined,
  );
  let start = after ? all.findLastIndex(({ at }) => compare(at, after) <= 0) + 1 : 0;
  let end = before ? all.findLastIndex(({ at }) => compare(at, before) < 0) + 1 : all.length;
  if (paging.first != null) end = Math.min(end, start + paging.first);
  if (paging.last != null) start = Math.max(start, end - paging.last);
  const edges = all
    .slice(start, end)
    .map(({ node, at }) => ({ node, cursor: btoa(`cursor:${at.join()}`) }));
  return {
    edges,
    nodes: edges.map(({ node }) => node),
    totalCount: all.length,
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < all.length,
      startCursor: edges[0]?.cursor ?? null,
      endCursor: edges.at(-1)?.cursor ?? null,
    },
  };
}

/** A connection of rows, oldest first unless `orderBy` says otherwise. */
export function rows<T extends Node & { updatedAt?: string }>(
  items: readonly T[],
  args: Paging & { orderBy?: Order | null },
): Record<string, unknown> {
  const { field = "CREATED_AT", direction } = args.orderBy ?? {};
  if (field !== "CREATED_AT" && field !== "UPDATED_AT")
    throw notImplemented(`ordering by ${field}`);
  const sign = direction === "DESC" ? -1 : 1;
  return connection(items, args, ({ id, updatedAt }) => [
    field === "UPDATED_AT" ? sign * Date.parse(updatedAt ?? "") : 0,
    sign * id,
  ]);
}

/** The node with this id, if the caller can see it and it has one of the types. */
export function lookUp<T extends Node>(
  { world, caller, view }: Query,
  id: string,
  ...types: T["type"][]
): T {
  const node = view.see(world.nodes.get(id)) as (T & { repo?: Repo }) | undefined;
  const repo = node?.type === "Repository" ? (node as Node as Repo) : node?.repo;
  const fits =
    node && (types.length === 0 || types.includes(node.type)) && (!repo || canSee(caller, repo));
  return found(
    fits ? node : undefined,
    `Could not resolve to a node with the global id of '${id}'`,
  );
}
