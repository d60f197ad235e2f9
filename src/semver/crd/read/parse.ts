import yaml from "js-yaml";

export const MAX_DEPTH = 200;
/** How much larger than its text a document may be once its aliases are written out. */
const MAX_ALIAS_GROWTH = 2_000_000;

/** Why a document cannot be read. `line` counts from 0, within the document. */
export class Unreadable extends Error {
  readonly line: number;

  constructor(cause: string, line = 0) {
    super(cause);
    this.line = line;
  }
}

function scalar(tag: string, form: RegExp, construct: (text: string) => unknown): yaml.Type {
  const resolve = (text: string | null): boolean => form.test(text ?? "");
  return new yaml.Type(`tag:yaml.org,2002:${tag}`, { kind: "scalar", resolve, construct });
}

/** YAML 1.1 as kubectl reads it: `on` is true, `0644` is octal, and a date stays a string. */
const KUBERNETES_YAML = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar("null", /^(~|null|Null|NULL|)$/, () => null),
    scalar(
      "bool",
      /^([yYnN]|[yY]es|YES|[nN]o|NO|[tT]rue|TRUE|[fF]alse|FALSE|[oO]n|ON|[oO]ff|OFF)$/,
      (text) => /^(y|t|on)/i.test(text),
    ),
    scalar("int", /^[-+]?(0o?[0-7]+|0x[\da-fA-F]+|0b[01]+|\d[\d_]*)$/, (text) => {
      const digits = text.replace(/[-+_]/g, "").replace(/^0(?=[0-7]+$)/, "0o");
      return text.startsWith("-") ? -Number(digits) : Number(digits);
    }),
    scalar("float", /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/, Number),
    scalar("merge", /^<<$/, (text) => text),
  ],
});

export function parseDocument(text: string): unknown {
  const options = { schema: KUBERNETES_YAML, maxDepth: MAX_DEPTH };
  try {
    const value = yaml.load(text, options);
    if (mayHaveAliases(text)) refuseAliasBomb(value, text.length + MAX_ALIAS_GROWTH);
    return value;
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const line = error.mark?.line ?? 0;
    const hasNoBreakSpace = text
      .split("\n", line + 1)
      .slice(-2)
      .join("")
      .includes("\u00a0");
    throw new Unreadable(error.reason + (hasNoBreakSpace ? ", near a no-break space" : ""), line);
  }
}

export function mayHaveAliases(text: string): boolean {
  const anchors = namesAfter("&", text);
  return anchors.size > 0 && [...namesAfter("*", text)].some((alias) => anchors.has(alias));
}

/** Their first characters only. Over megabytes, indexOf is far quicker than a regular expression. */
function namesAfter(sign: string, text: string): Set<string> {
  const names = new Set<string>();
  for (let at = text.indexOf(sign); at >= 0; at = text.indexOf(sign, at + 1)) {
    const name = /^[^ \t\r\n,[\]{}]+/.exec(text.slice(at + 1, at + 20))?.[0];
    if (name) names.add(name);
  }
  return names;
}

function refuseAliasBomb(root: unknown, room: number): void {
  const visit = (value: unknown, depth: number): void => {
    room -= typeof value === "string" ? value.length + 1 : 1;
    if (room < 0) throw new Unreadable("its YAML aliases expand to too large a document");
    if (depth > MAX_DEPTH) throw new Unreadable(`its YAML aliases nest over ${MAX_DEPTH} deep`);
    if (typeof value !== "object" || value === null) return;
    for (const [key, child] of Object.entries(value)) {
      if (!Array.isArray(value)) room -= key.length;
      visit(child, depth + 1);
    }
  };
  visit(root, 0);
}
