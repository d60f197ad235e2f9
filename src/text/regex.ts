import { RE2JS, RE2JSException } from "re2js";
import { checkTime } from "./time-check.ts";

const MAX_PATTERN_LENGTH = 4096;
/** Matching costs up to this many steps a character, and `x{1000}` alone takes a thousand. */
const MAX_PROGRAM_SIZE = 10_000;
/** For all of a file's patterns. An ordinary one takes about a hundred. */
const MAX_WORK_PER_FILE = 500_000;

export interface Pattern {
  /** Unanchored, as in Go. */
  test(text: string): boolean;
  /** Against the whole text. */
  matches(text: string): boolean;
}

export type CompiledPattern = { pattern: Pattern } | { problem: string };

let workLeft: number | undefined;

/** Anyone can propose a file, so the patterns that `read` compiles share one allowance. */
export function asOneFile<Result>(read: () => Result): Result {
  workLeft = MAX_WORK_PER_FILE;
  try {
    return read();
  } finally {
    workLeft = undefined;
  }
}

function spend(work: number): boolean {
  return workLeft === undefined || (workLeft -= work) >= 0;
}

/** Unicode classes, and wide ranges that ignore case, compile slowly into few steps. */
function parsingWork(source: string): number {
  const count = (part: RegExp): number => source.match(part)?.length ?? 0;
  const ranges = /\(\?[a-zA-Z]*i/.test(source) ? count(/-(?:\\x\{|[^ -~])/g) : 0;
  return 20 + source.length + 500 * count(/\\p/gi) + 20_000 * ranges;
}

/**
 * Compiles a user's regular expression: Go's syntax, matched in linear time. Keep the result, as
 * compiling costs far more than matching. A problem reads on from the pattern's name.
 */
export function compilePattern(source: string): CompiledPattern {
  if (source.length > MAX_PATTERN_LENGTH) {
    return { problem: `is longer than ${MAX_PATTERN_LENGTH} characters` };
  }
  const tooMany = { problem: "is one too many: together, this file's patterns are too large" };
  if (!spend(parsingWork(source))) return tooMany;
  try {
    const compiled = RE2JS.compile(source);
    const isWithinFile = spend(compiled.programSize());
    if (compiled.programSize() > MAX_PROGRAM_SIZE) {
      return { problem: "repeats too much; use smaller {n} counts" };
    }
    return isWithinFile ? { pattern: timed(compiled) } : tooMany;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const reason = error.message.replace("error parsing regexp: ", "");
    const hint = source.startsWith("*") ? '; for any text write ".*", not "*"' : "";
    return { problem: `is not a Go regular expression (${reason})${hint}` };
  }
}

function timed(pattern: Pattern): Pattern {
  const match = (how: keyof Pattern) => (text: string) => {
    checkTime();
    return pattern[how](text);
  };
  return { test: match("test"), matches: match("matches") };
}
