import { compilePattern } from "../text/regex.ts";
import type { Node } from "./source.ts";

/** Whether Bowsprit can use the pattern. If not, its node is reported with the `effect`. */
export function isUsable(source: string, node: Node, effect: string): boolean {
  const compiled = compilePattern(source);
  if ("problem" in compiled) node.drop(`The pattern ${compiled.problem}, so ${effect}.`);
  return "pattern" in compiled;
}

/** Zuul's patterns match from the start. This one matches the same when searched for anywhere. */
export function fromStart(source: string): string {
  if (hasChoice(source)) return `^(?:${source})`;
  return /^(\^(?![*?{])|\.\*)/.test(source) ? source : `^${source}`;
}

/** A pattern that matches a whole name exactly when `source` is found somewhere in it. */
export function wholeName(source: string): string {
  if (hasChoice(source)) return `.*(?:${source}).*`;
  const start = /^\^(?![*+?{])/.test(source) ? source.slice(1) : source.replace(/^(?!\.\*)/, ".*");
  const plain = start.replace(/\\./g, "x");
  if (plain.endsWith("$")) return start.slice(0, -1);
  return plain.endsWith(".*") ? start : `${start}.*`;
}

/** Whether it has a `|` outside all brackets, which an anchor at one end would not reach across. */
function hasChoice(source: string): boolean {
  let depth = 0;
  for (const character of source.replace(/\\Q.*?\\E|\\.|\[\^?\]?(\[:\w+:\]|\\.|[^\]\\])*\]/g, "")) {
    if (character === "|" && depth === 0) return true;
    depth += Number(character === "(") - Number(character === ")");
  }
  return false;
}

/** The shortest way to write a job's filter. */
export function filterOf(sources: readonly string[]): string | string[] | undefined {
  const unique = [...new Set(sources)];
  return unique.length > 1 ? unique : unique[0];
}
