import { remembered } from "../values.ts";

const TOKEN = new RegExp(
  [
    /\/\/.*/,
    /(?:[bB]?[rR])(?:"""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')/,
    /[bB]?(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*')/,
    /\d+\.\d+(?:[eE][-+]?\d+)?|\w+/,
    /[=!<>]=|&&|\|\||\S/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

export function tokenize(expression: string): string[] {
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

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** The value of a string literal. Undefined for other tokens, and for the rarer escapes. */
export function stringValue(token: string): string | undefined {
  const [, raw, , body] = /^([rR]?)("""|'''|"|')([^]*)\2$/.exec(token) ?? [];
  if (raw || body === undefined) return body;
  if (/\\/.test(body.replace(/\\[nrt\\"'`?]/g, ""))) return undefined;
  return body.replace(/\\(.)/g, (_, character: string) => ESCAPES[character] ?? character);
}
