import { isMapping } from "../../config/layers.ts";
import { compilePattern } from "../../text/regex.ts";
import { fromStart, isUsable } from "../patterns.ts";
import type { Node } from "../source.ts";

export interface Matcher {
  source: string;
  isNegated: boolean;
}

/** The branches that one pattern stands for, and every pattern that they match. */
export interface BranchGroup {
  source: string;
  matching: string[];
}

/** How "all but" was written before Zuul had `negate`. Go has no look-ahead. */
const ALL_BUT = /^\^?\(\?!(.+)\)(?:\.[*+]\$?)?$/;

/** Undefined if it cannot be used, which is reported with the `effect`. */
export function matcherOf(item: Node, effect: string): Matcher | undefined {
  const text = (isMapping(item.raw) ? item.get("regex") : item).text();
  const inner = ALL_BUT.exec(text ?? "")?.[1];
  const source = inner ?? text;
  const isNegated = Boolean(item.get("negate").flag()) !== (inner !== undefined);
  return source !== undefined && isUsable(source, item, effect) ? { source, isNegated } : undefined;
}

/** None if any cannot be used, as the rest alone would select too little. */
function branchMatchers(variant: Node): Matcher[] {
  const items = variant.get("branches").items();
  const matchers = items.map((item) => matcherOf(item, "it applies to every branch"));
  return matchers.every((matcher) => matcher !== undefined) ? matchers : [];
}

/** `matching` has the patterns that the branch matches. */
export function appliesTo(variant: Node, matching: readonly string[]): boolean {
  const matchers = branchMatchers(variant);
  return (
    matchers.length === 0 ||
    matchers.some(({ source, isNegated }) => matching.includes(source) !== isNegated)
  );
}

/**
 * Zuul adds up all the variants that match, and Bowsprit takes one. A name made up from each
 * pattern tells which others hold along with it. The narrowest group comes last, and so wins.
 */
export function branchGroups(variants: readonly Node[]): BranchGroup[] {
  const sources = [...new Set(variants.flatMap(branchMatchers).map(({ source }) => source))];
  const groups = sources.map((source) => {
    const example = source
      .replace(/\((?:\?:)?([^|()]*)[^()]*\)/g, "$1")
      .replace(/\|.*|\.\*|[$^?*+]/g, "")
      .replace(/\\d|\[0-9\]/g, "0")
      .replaceAll("\\", "");
    const matching = sources.filter((other) => matches(other, example));
    return { source, matching: matching.includes(source) ? matching : [source] };
  });
  return groups.sort((a, b) => a.matching.length - b.matching.length);
}

function matches(source: string, branch: string): boolean {
  const compiled = compilePattern(fromStart(source));
  return "pattern" in compiled && compiled.pattern.test(branch);
}
