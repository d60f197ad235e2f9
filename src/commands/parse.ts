import { type ProseLine, readProse } from "./prose.ts";

export interface CommandLine {
  /** In lower case, without the slash. */
  name: string;
  /** Zuul's `recheck`, typed without a slash. */
  bare: boolean;
  /** Split on spaces and commas, except inside double quotes; without closing punctuation. */
  words: string[];
  /** The text after the name, trimmed, without HTML comments. */
  rest: string;
  /** The line as typed. */
  source: string;
}

const INDENT = String.raw`[ \u00a0\u202f\u200b]{0,3}`;
const END_OF_NAME = String.raw`(?:,|[.!:;]*(?=\s|$))`;
const COMMAND = new RegExp(
  String.raw`^${INDENT}(?:/(?<name>[a-z][\w-]*)|recheck)${END_OF_NAME}`,
  "i",
);
const MAY_HOLD_COMMAND = new RegExp(String.raw`(?:^\ufeff?|-->)${INDENT}(?:/[a-z]|recheck)`, "im");
const WORD = /["“](?<quoted>[^"“”]*)["”]|[^\s,]+/g;
const CLOSING_PUNCTUATION = /(?<![.!:;])[.!:;]+$/;

/** Editors and mail programs wrap at 72 columns or so, less the word that did not fit. */
const WRAPPED_LINE_LENGTH = 60;
const LEADS_INTO_A_VERB =
  /\s(a|the|to|and|or|not|i|we|you|can|could|may|might|must|should|will|would)$/i;

/** Every command in a comment, review or description, in the order typed. */
export function parseCommands(markdown: string): CommandLine[] {
  if (!MAY_HOLD_COMMAND.test(markdown)) return [];
  return readProse(markdown).flatMap((line, index, lines) => {
    const match = COMMAND.exec(line.text);
    if (!match) return [];
    const name = match.groups?.name?.toLowerCase();
    if (!name && continuesSentence(line, lines[index - 1])) return [];
    const rest = line.text.slice(match[0].length).trim();
    return { name: name ?? "recheck", bare: !name, words: words(rest), rest, source: line.source };
  });
}

/** The lines outside code, quotations and HTML comments. Blank lines are left out. */
export function proseLines(markdown: string): string[] {
  return readProse(markdown).map(({ text }) => text);
}

function words(text: string): string[] {
  return [...text.matchAll(WORD)]
    .map((match) => match.groups?.quoted ?? match[0].replace(CLOSING_PUNCTUATION, ""))
    .filter((word) => word !== "");
}

/** Whether "recheck" starts this line only because a sentence was wrapped before it. */
function continuesSentence(line: ProseLine, previous: ProseLine | undefined): boolean {
  if (previous?.number !== line.number - 1 || COMMAND.test(previous.text)) return false;
  if (!/^recheck./.test(line.text.trim())) return false;
  const before = previous.text.trimEnd();
  if (LEADS_INTO_A_VERB.test(before)) return true;
  return before.length >= WRAPPED_LINE_LENGTH && /\s[a-z']+,?$/i.test(before);
}
