import { remembered } from "../values.ts";

/** A string may lack its closing quote. Otherwise each later quote would scan to the end again. */
const TOKEN = new RegExp(
  [
    /\/\/.*/,
    /[bB]?[rR](?<raw>"""|'''|"|')[^]*?(?:\k<raw>|$)/,
    /[bB]?(?<quote>"""|'''|"|')(?:\\[^]?|[^\\])*?(?:\k<quote>|$)/,
    /\d+\.\d+(?:[eE][-+]?\d+)?|\w+/,
    /[=!<>]=|&&|\|\||\S/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

function tokenize(expression: string): string[] {
  return (expression.match(TOKEN) ?? []).filter((token) => !token.startsWith("//"));
}

/** The same text for expressions that differ only in comments and in spaces outside strings. */
export const normalizeCel = remembered((expression: string) => tokenize(expression).join(" "));

export function readsOldSelf(expression: string): boolean {
  return tokenize(expression).some((token, i, all) => token === "oldSelf" && all[i - 1] !== ".");
}

const ESCAPED_CHARACTERS = new Map([
  ["underscores", "__"],
  ["dot", "."],
  ["dash", "-"],
  ["slash", "/"],
]);

/** The property that a CEL identifier stands for: `__namespace__`, `x__dash__y`. */
export function propertyName(identifier: string): string {
  return identifier.replace(
    /__([a-z]+)__/g,
    (_, word: string) => ESCAPED_CHARACTERS.get(word) ?? word,
  );
}
