import { RE2JS, RE2JSException } from "re2js";

const MAX_PATTERN_LENGTH = 4096;
/** Matching costs up to this many steps a character, and `x{1000}` alone takes a thousand. */
const MAX_PROGRAM_SIZE = 10_000;

export interface Pattern {
  /** Unanchored, as in Go. */
  test(text: string): boolean;
  /** Against the whole text. */
  matches(text: string): boolean;
}

export type CompiledPattern = { pattern: Pattern } | { problem: string };

/**
 * Compiles a user's regular expression: Go's syntax, matched in linear time. Keep the result, as
 * compiling costs far more than matching. A problem reads on from the pattern's name.
 */
export function compilePattern(source: string): CompiledPattern {
  if (source.length > MAX_PATTERN_LENGTH) {
    return { problem: `is longer than ${MAX_PATTERN_LENGTH} characters` };
  }
  try {
    const pattern = RE2JS.compile(source);
    return pattern.programSize() > MAX_PROGRAM_SIZE
      ? { problem: "repeats too much; use smaller {n} counts" }
      : { pattern };
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const reason = error.message.replace("error parsing regexp: ", "");
    const hint = source.startsWith("*") ? '; for any text write ".*", not "*"' : "";
    return { problem: `is not a Go regular expression (${reason})${hint}` };
  }
}
