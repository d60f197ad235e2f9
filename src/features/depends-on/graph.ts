/** What a node needs, by key. A node that is missing needs nothing. */
export type Edges = ReadonlyMap<string, readonly string[]>;

/** Everything that `root` needs, each after what it needs in turn as far as cycles allow. */
export function neededBy(edges: Edges, root: string): string[] {
  const seen = new Set([root]);
  const order: string[] = [];
  const visit = (key: string): void => {
    for (const next of edges.get(key) ?? []) {
      if (seen.has(next)) continue;
      seen.add(next);
      visit(next);
      order.push(next);
    }
  };
  visit(root);
  return order;
}
