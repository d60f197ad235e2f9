export type Keys = readonly (string | number)[];

interface Entry {
  /** Where its key or dash is. */
  start: number;
  /** Where its value can start. */
  value: number;
  children: Map<string | number, Entry>;
  unread?: Iterator<[string | number, Entry], undefined>;
}

/**
 * Finds the line of a key, or of its nearest ancestor, counting from 0. It follows the indentation
 * of block YAML or indented JSON and reads only as far as it must, so megabytes cost little.
 */
export function lineLocator(text: string): (keys: Keys) => number {
  const top = /^(?:\s|#.*|---|%.*)*/.exec(text)?.[0].length ?? 0;
  const root = entry(top, top);
  let lineEnds: number[] | undefined;
  return (keys) => {
    let node = root;
    for (const key of keys) {
      const child = childAt(text, node, key);
      if (!child) break;
      node = child;
    }
    lineEnds ??= findLineEnds(text);
    return countBelow(lineEnds, node.start);
  };
}

function entry(start: number, value: number): Entry {
  return { start, value, children: new Map() };
}

function childAt(text: string, parent: Entry, key: string | number): Entry | undefined {
  parent.unread ??= entriesAt(text, parent.value, typeof key === "number");
  while (!parent.children.has(key)) {
    const next = parent.unread.next().value;
    if (!next) break;
    parent.children.set(...next);
  }
  return parent.children.get(key);
}

function* entriesAt(
  text: string,
  from: number,
  isList: boolean,
): Generator<[string | number, Entry], undefined> {
  const opening = /(?:\s|#.*|&\S+)*(?:[{[][ \r]*\n\s*)?/y;
  opening.lastIndex = from;
  let start = from + (opening.exec(text)?.[0].length ?? 0);
  const column = start - text.lastIndexOf("\n", start - 1) - 1;
  const nextLine = new RegExp(`\\n[ \\t]{0,${column}}[^\\s#]`, "g");
  const label = isList ? /-\s|(?=\{)/y : /(?!- )["']?([^\n"':]{1,300})["']? *:/y;
  for (let index = 0; ;) {
    label.lastIndex = start;
    const match = label.exec(text);
    if (match) yield [match[1] ?? index++, entry(start, label.lastIndex)];
    nextLine.lastIndex = start;
    if (nextLine.exec(text)?.[0].length !== column + 2) return undefined;
    start = nextLine.lastIndex - 1;
  }
}

function findLineEnds(text: string): number[] {
  const ends: number[] = [];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) ends.push(at);
  return ends;
}

function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
