import { posix } from "node:path";
import { globExpression } from "../../text/glob.ts";
import { compilePattern } from "../../text/regex.ts";

interface Rule {
  matches(path: string): boolean;
  isGenerated: boolean;
}

const MAX_RULES_PER_FILE = 200;
const MAX_GLOB_LENGTH = 1000;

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

function toExpression(glob: string): string {
  return `${glob.includes("/") ? "^" : "(?:^|/)"}${globExpression(glob.replace(/^\//, ""))}$`;
}
