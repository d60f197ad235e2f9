import { type Login, toLogin } from "../model/people.ts";

export interface Nodes<Node> {
  nodes: Node[];
}

export interface Page<Node> extends Nodes<Node> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface Mutation {
  field: string;
  input: object;
  /** The path to the id of what it creates. */
  created?: string[];
  /** Those who should be assignees afterwards. */
  assigned?: Login[];
}

export const NEXT_PAGE = "pageInfo { hasNextPage endCursor }";

export type Actor = { __typename: string; login: string } | null;

export const ACTOR = "{ __typename login }";

export function actorLogin(actor: Actor): Login {
  return actor?.__typename === "Bot" ? `${toLogin(actor)}[bot]` : toLogin(actor);
}

/** Every node of a connection. Pass `first` when another query already brought the first page. */
export async function allNodes<Node>(
  pageAfter: (cursor: string | null) => Promise<Page<Node>>,
  first?: Page<Node>,
): Promise<Node[]> {
  let page = first ?? (await pageAfter(null));
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) {
    page = await pageAfter(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}

/** The same field once per value. Values travel as variables, never inside the query's text. */
export function aliased(
  prefix: string,
  type: string,
  values: readonly unknown[],
  field: (variable: string) => string,
): { declarations: string; fields: string; variables: Record<string, unknown> } {
  const names = values.map((_, index) => `${prefix}${index}`);
  return {
    declarations: names.map((name) => `, $${name}: ${type}`).join(""),
    fields: names.map((name) => `${name}: ${field(`$${name}`)}`).join("\n"),
    variables: Object.fromEntries(names.map((name, index) => [name, values[index]])),
  };
}

export function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size));
}
