import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";

export type KeyPath = readonly PropertyKey[];

/** Finds the line of a key, or of its nearest ancestor. Ten times slower than `parseYaml`. */
export function lineFinder(text: string): (path: KeyPath) => number {
  const lineCounter = new LineCounter();
  const root = parseDocument(text, { lineCounter, uniqueKeys: false }).contents;
  return (path) => {
    let node: unknown = root;
    let offset = 0;
    for (const step of path) {
      const child = childAt(node, String(step));
      if (!child) break;
      if (isNode(child.start)) offset = child.start.range?.[0] ?? offset;
      node = child.value;
    }
    return lineCounter.linePos(offset).line;
  };
}

function childAt(node: unknown, step: string): { start: unknown; value: unknown } | undefined {
  if (isSeq(node)) return { start: node.items[Number(step)], value: node.items[Number(step)] };
  if (!isMap(node)) return undefined;
  const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  return pair && { start: pair.key, value: pair.value };
}
