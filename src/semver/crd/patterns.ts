import type { RE2JS } from "re2js";
import { re2js } from "../lazy.ts";
import { distinct, remembered } from "./values.ts";

/** How many instructions one search may visit before it gives up. About a tenth of a second. */
const MAX_WORK = 1_000_000;
const MAX_WORK_PER_REPORT = 10 * MAX_WORK;
/** What a search still gets after that, which is enough for simple patterns. */
const MIN_WORK = 10_000;
const MAX_PATTERN_LENGTH = 10_000;

/** An instruction of a compiled pattern, as in Go's regexp/syntax. */
interface Instruction {
  op: number;
  out: number;
  arg: number;
  runes: ArrayLike<number>;
  matchRune(rune: number): boolean;
}

interface Program {
  start: number;
  inst: Instruction[];
}

const OP = { alt: 1, altMatch: 2, emptyWidth: 4, fail: 5, match: 6, firstRune: 8 };
const AT = { lineStart: 1, lineEnd: 2, textStart: 4, textEnd: 8, boundary: 16, noBoundary: 32 };
const EDGE = -1;
const NEWLINE = 10;
/** Tried first, so that the strings found are readable. */
const FAVOURITES = "aA0-._/: ";

const compile = remembered((pattern: string): RE2JS | undefined => {
  const { RE2JS, RE2JSException } = re2js();
  try {
    return pattern.length > MAX_PATTERN_LENGTH ? undefined : RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
});

/** As the API server does it: Go's syntax, anywhere in the text. Undefined for a bad pattern. */
export function matches(pattern: string, text: string): boolean | undefined {
  return compile(pattern)?.matcher(text).find();
}

/** The threads that are alive after some text, or the fact that the pattern has matched. */
type Threads = number[] | "matched";

interface State {
  text: string;
  length: number;
  last: number;
  threads: [Threads, Threads];
}

type Match = { text: string } | "none" | "unknown";

let searchOnce = newSearcher();

/** Gives a report its own budget of work, so that its result does not depend on earlier ones. */
export function renewPatternBudget(): void {
  searchOnce = newSearcher();
}

/**
 * Looks for the shortest string of at least `minLength` characters that `wanted` matches and
 * `unwanted` does not, by running both programs side by side on every kind of character. "none" is
 * a proof that `unwanted` covers `wanted`.
 */
export function findMatch(wanted: string, unwanted: string | null, minLength: number): Match {
  return searchOnce(wanted, unwanted ?? "[^\\s\\S]", minLength);
}

function newSearcher(): (wanted: string, unwanted: string, minLength: number) => Match {
  let budget = MAX_WORK_PER_REPORT;
  return remembered((wanted, unwanted, minLength) => {
    const [yes, no] = [wanted, unwanted].map(programOf);
    if (!yes || !no) return "unknown";
    const allowed = Math.max(Math.min(budget, MAX_WORK), MIN_WORK);
    const work = { left: allowed };
    const match = search(yes, no, minLength, work);
    budget -= allowed - work.left;
    return match;
  });
}

function programOf(pattern: string): Program | undefined {
  return compile(pattern)?.re2().prog as Program | undefined;
}

function search(yes: Program, no: Program, minLength: number, work: { left: number }): Match {
  const alphabet = alphabetOf([...yes.inst, ...no.inst]);
  const queue: State[] = [{ text: "", length: 0, last: EDGE, threads: [[], []] }];
  const seen = new Set<string>();
  for (const { text, length, last, threads } of queue) {
    const step = (rune: number): State["threads"] => [
      advance(yes, threads[0], last, rune, work),
      advance(no, threads[1], last, rune, work),
    ];
    const [isWanted, isUnwanted] = step(EDGE).map((result) => result === "matched");
    if (length >= minLength && isWanted && !isUnwanted) return { text };
    for (const rune of alphabet) {
      const next = step(rune);
      if (work.left < 0) return "unknown";
      const key = `${Math.min(length + 1, minLength)}|${contextOf(rune, EDGE)}|${next.join("|")}`;
      if (next[1] === "matched" || seen.has(key)) continue;
      seen.add(key);
      const longer = text + String.fromCodePoint(rune);
      queue.push({ text: longer, length: length + 1, last: rune, threads: next });
    }
  }
  return "none";
}

function advance(
  program: Program,
  threads: Threads,
  last: number,
  rune: number,
  work: { left: number },
): Threads {
  if (threads === "matched") return threads;
  const context = contextOf(last, rune);
  // A new thread starts at every position, because the search is not anchored.
  const reached = new Set([program.start, ...threads]);
  const next = new Set<number>();
  for (const index of reached) {
    const instruction = program.inst[index];
    work.left--;
    if (!instruction || instruction.op === OP.fail) continue;
    const { op, out, arg } = instruction;
    if (op === OP.match) return "matched";
    if (op >= OP.firstRune) {
      if (rune !== EDGE && instruction.matchRune(rune)) next.add(out);
    } else if (op !== OP.emptyWidth || (arg & ~context) === 0) {
      reached.add(out);
      if (op === OP.alt || op === OP.altMatch) reached.add(arg);
    }
  }
  return [...next].sort((a, b) => a - b);
}

/** The anchors that hold between two characters. */
function contextOf(before: number, after: number): number {
  let context = isWord(before) === isWord(after) ? AT.noBoundary : AT.boundary;
  if (before === EDGE) context |= AT.textStart;
  if (before === EDGE || before === NEWLINE) context |= AT.lineStart;
  if (after === EDGE) context |= AT.textEnd;
  if (after === EDGE || after === NEWLINE) context |= AT.lineEnd;
  return context;
}

function isWord(rune: number): boolean {
  return rune > 0 && rune < 128 && /\w/.test(String.fromCharCode(rune));
}

/** One character for each group of characters that no instruction or anchor tells apart. */
function alphabetOf(instructions: Instruction[]): number[] {
  const tests = distinct(
    instructions.filter(({ op }) => op >= OP.firstRune),
    ({ arg, runes }) => `${arg} ${Array.from(runes).join()}`,
  );
  const edges = tests.flatMap(rangesOf).flatMap((rune) => [rune, rune + 1]);
  const printable = Array.from({ length: 95 }, (_, index) => 32 + index);
  const favourites = Array.from(FAVOURITES, (character) => character.charCodeAt(0));
  const runes = [...favourites, ...printable, NEWLINE, NEWLINE + 1, 0, 0x80, 0xe000, ...edges];
  const possible = [...new Set(runes)].filter(
    (rune) => rune <= 0x10ffff && (rune < 0xd800 || rune > 0xdfff),
  );
  return distinct(possible, (rune) =>
    [contextOf(rune, EDGE), ...tests.map((test) => Number(test.matchRune(rune)))].join(),
  );
}

function rangesOf({ runes, arg }: Instruction): number[] {
  const [first] = Array.from(runes);
  if (first === undefined || runes.length > 1 || arg === 0) return Array.from(runes);
  // One letter under (?i). Inside a class, the compiler lists its other cases.
  const folded = programOf(`(?i)[\\x{${first.toString(16)}}\\x{10FFFF}]`);
  return folded?.inst.flatMap((instruction) => Array.from(instruction.runes)) ?? [first];
}
