import { posix } from "node:path";
import { compilePattern } from "../../text/regex.ts";

interface Rule {
  matches(path: string): boolean;
  isGenerated: boolean;
}

const MAX_RULES_PER_FILE = 200;
const MAX_GLOB_LENGTH = 1000;

const GLOB_PART = /(?<=^|\/)\*\*(?:\/|$)|\*+|\?|\[[^\]]+\]|\\?./gsu;

/** Tells generated files by the root's `.generated_files` and `.gitattributes`. */
export function generatedBy(rootFiles: ReadonlyMap<string, string>): (path: string) => boolean {
  const rulesIn = (file: string, toRule: (fields: string[]) => Rule | undefined): Rule[] =>
    (rootFiles.get(file) ?? "")
      .split(/[\r\n]+/)
      .map((line) => line.trim())
      .filter((line) => !line.startsWith("#"))
      .flatMap((line) => toRule(line.match(/"[^"]*"|\S+/g) ?? []) ?? [])
      .slice(0, MAX_RULES_PER_FILE);
  const rules = [
    ...rulesIn(".generated_files", listedRule),
    ...rulesIn(".gitattributes", attributeRule),
  ];
  // As in git, the last line that matches decides.
  return (path) => rules.findLast((rule) => rule.matches(path))?.isGenerated ?? false;
}

function listedRule([kind, value]: string[]): Rule | undefined {
  if (!value) return undefined;
  const matches = new Map<string | undefined, Rule["matches"]>([
    ["path", (path) => path === value],
    ["path-prefix", (path) => path.startsWith(value)],
    ["file-name", (path) => posix.basename(path) === value],
    ["file-prefix", (path) => posix.basename(path).startsWith(value)],
  ]).get(kind);
  return matches && { matches, isGenerated: true };
}

function attributeRule([glob = "", ...attributes]: string[]): Rule | undefined {
  const attribute = attributes.findLast((name) => /^[-!]?linguist-generated(=|$)/.test(name));
  if (!attribute || glob.length > MAX_GLOB_LENGTH) return undefined;
  let compiled: ReturnType<typeof compilePattern> | undefined;
  return {
    matches(path): boolean {
      compiled ??= compilePattern(toExpression(glob.replace(/^"|"$/g, "")));
      return "pattern" in compiled && compiled.pattern.test(path);
    },
    isGenerated: !/^[-!]|=false$/.test(attribute),
  };
}

/** For RE2, as the usual glob libraries backtrack, and anyone can choose the paths. */
function toExpression(glob: string): string {
  const body = glob.replace(/^\//, "").replace(GLOB_PART, (part, at: number, whole: string) => {
    if (part === "**/") return "(?:.*/)?";
    if (part === "**" && at + 2 === whole.length && /(^|\/)$/.test(whole.slice(0, at))) return ".*";
    if (part.startsWith("*")) return "[^/]*";
    if (part === "?") return "[^/]";
    if (/^\[.+\]$/.test(part)) return part.replace(/^\[!/, "[^");
    return part.replace(/^\\/, "").replace(/[!-/:-@[-^{-~]/, "\\$&");
  });
  return `${glob.includes("/") ? "^" : "(?:^|/)"}${body}$`;
}
