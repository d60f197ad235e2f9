import { isObject, type JsonObject } from "../values.ts";
import { MAX_DEPTH, mayHaveAliases, parseDocument, Unreadable } from "./parse.ts";

const HOLE = "bowsprit-hole";
/** Merge keys, an end-of-document marker and unusual line breaks all defeat the cutting. */
const UNSAFE = [HOLE, "<<", "\n...", "\u2028", "\u2029"];
/** Parsing a document in pieces only pays when it is large. */
const MIN_SHARED_LENGTH = 20_000;

/**
 * Parses two revisions of a document, reading the text that they share once. The run of mapping
 * entries that holds every difference is cut out and parsed alone. A marker takes its place, so it
 * is the parser that says where the run belongs. Undefined means "parse each the plain way".
 */
export function parseRevisions(before: string, after: string): [unknown, unknown] | undefined {
  const cut = differingEntries(before, after);
  if (!cut || cut.start + cut.tail < MIN_SHARED_LENGTH) return undefined;
  if (!canBeCut(before) || !canBeCut(after)) return undefined;
  const margin = " ".repeat(cut.indent);
  // A block scalar is an error anywhere but in a block mapping, and a key only outside a string.
  const marker = `${margin}${HOLE}: |-\n${margin} ${HOLE}\n`;
  try {
    const frame = parseDocument(
      before.slice(0, cut.start) + marker + before.slice(before.length - cut.tail),
    );
    const keys = findHole(frame);
    if (!keys) return undefined;
    const [old, next] = [before, after].map((text) => {
      const entries = parseDocument(text.slice(cut.start, text.length - cut.tail)) ?? {};
      // Anything near the depth limit is left to the plain way, which enforces it exactly.
      if (!isObject(entries) || keys.length + depthOf(entries) > MAX_DEPTH / 2) return undefined;
      return fillHole(frame, keys, entries);
    });
    return old && next ? [old, next] : undefined;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

function canBeCut(text: string): boolean {
  return !UNSAFE.some((part) => text.includes(part)) && !mayHaveAliases(text);
}

interface Cut {
  start: number;
  /** The length of the shared text after the run. */
  tail: number;
  indent: number;
}

function differingEntries(before: string, after: string): Cut | undefined {
  const shortest = Math.min(before.length, after.length);
  const prefix = sharedLength(
    shortest,
    (from, to) => before.slice(from, to) === after.slice(from, to),
  );
  const fromEnd = (text: string, from: number, to: number): string =>
    text.slice(text.length - to, text.length - from);
  const suffix = sharedLength(
    shortest - prefix,
    (from, to) => fromEnd(before, from, to) === fromEnd(after, from, to),
  );
  if (prefix + suffix < MIN_SHARED_LENGTH) return undefined;
  const firstLine = before.lastIndexOf("\n", prefix - 1) + 1;
  const endOfLine = before.indexOf("\n", before.length - suffix);
  if (endOfLine < 0) return undefined;
  const shared = before.length - endOfLine - 1;
  const indent = Math.min(
    ...[before, after].map((text) => leastIndent(text.slice(firstLine, text.length - shared))),
  );
  return enclosingEntries(before, firstLine, endOfLine + 1, indent);
}

/** Widens whole lines, backwards to a key that is indented no more, and on to the next such line. */
function enclosingEntries(text: string, from: number, to: number, most: number): Cut | undefined {
  const key = /( *)[\w./][\w./-]*:\s/y;
  for (let start = from; start > 0;) {
    const end = start;
    start = end < 2 ? 0 : text.lastIndexOf("\n", end - 2) + 1;
    most = Math.min(most, leastIndent(text.slice(start, end)));
    key.lastIndex = start;
    if (key.exec(text)?.[1]?.length !== most) continue;
    const next = new RegExp(`^(?! {${most}}-\\s) {0,${most}}[^\\s#:]`, "gm");
    next.lastIndex = to;
    return { start, tail: text.length - (next.exec(text)?.index ?? text.length), indent: most };
  }
  return undefined;
}

function leastIndent(lines: string): number {
  let least = Infinity;
  for (const [margin] of lines.matchAll(/^ *[^\s#]/gm)) least = Math.min(least, margin.length - 1);
  return least;
}

/** Compares in shrinking blocks, which is far quicker than a loop over characters. */
function sharedLength(most: number, matches: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let block = 1 << 16; block > 0; block >>= 4) {
    while (length + block <= most && matches(length, length + block)) length += block;
  }
  return length;
}

function findHole(node: unknown): string[] | undefined {
  if (typeof node !== "object" || node === null) return undefined;
  if ((node as JsonObject)[HOLE] === HOLE) return [];
  for (const key in node) {
    const keys = findHole((node as JsonObject)[key]);
    if (keys) return [key, ...keys];
  }
  return undefined;
}

function depthOf(node: unknown): number {
  if (typeof node !== "object" || node === null) return 0;
  return 1 + Object.values(node).reduce((most: number, child) => Math.max(most, depthOf(child)), 0);
}

/** Copies only the nodes above the hole, so the two revisions share all others. */
function fillHole(node: unknown, [key, ...rest]: string[], entries: JsonObject): unknown {
  const object = node as JsonObject;
  if (key !== undefined) {
    const filled = fillHole(object[key], rest, entries);
    return Array.isArray(node) ? node.with(Number(key), filled) : { ...object, [key]: filled };
  }
  if (Object.keys(entries).some((name) => Object.hasOwn(object, name))) {
    throw new Unreadable("duplicated mapping key");
  }
  return Object.fromEntries(
    Object.entries(object).flatMap((entry) =>
      entry[0] === HOLE ? Object.entries(entries) : [entry],
    ),
  );
}
