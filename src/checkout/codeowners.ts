import { RE2JS } from "re2js";
import { compilePattern } from "../text/regex.ts";

/** GitHub uses the first that exists. */
export const CODEOWNERS_PATHS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/** A path's parts in turn, where `**` stands for any number of them. */
type Glob = readonly string[];

export interface CodeOwnersRule {
  line: number;
  /** It matches a file if one of these does. */
  globs: Glob[];
  /** The path that it names outright, which may be a folder's. */
  literal: string | undefined;
  /** As written: `@login`, `@org/team` or an address. */
  owners: string[];
}

const OWNER = /^(@[\w-]+(\/[\w.-]+)?|[^@\s]+@[^@\s]+)$/;

/** `skipped` are the lines that GitHub takes for errors and leaves out. */
export function parseCodeOwners(text: string): { rules: CodeOwnersRule[]; skipped: number[] } {
  const rules: CodeOwnersRule[] = [];
  const skipped: number[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [pattern, ...owners] = line.replace(/(^|\s)#.*/, "").match(/(\\.|\S)+/g) ?? [];
    if (pattern === undefined) continue;
    if (/^!|^\\#|(?<!\\)\[/.test(pattern) || !owners.every((owner) => OWNER.test(owner))) {
      skipped.push(index + 1);
    } else {
      rules.push({ line: index + 1, owners, ...readPattern(pattern.replace(/\\(.)/g, "$1")) });
    }
  }
  return { rules, skipped };
}

/** As in .gitignore, except that `docs/*` stops at the files directly in `docs`. */
function readPattern(pattern: string): Pick<CodeOwnersRule, "globs" | "literal"> {
  const parts = pattern.split("/").filter(Boolean);
  const isAnchored = pattern.slice(0, -1).includes("/");
  const glob = isAnchored ? parts : ["**", ...parts];
  const named = parts.join("/").replace(/\/\*\*(\/\*)?$/, "");
  const literal = /[*?]/.test(named) ? undefined : named;
  if (pattern.endsWith("/")) return { globs: [[...glob, "**"]], literal };
  return { globs: /^\*\*?$/.test(parts.at(-1) ?? "") ? [glob] : [glob, [...glob, "**"]], literal };
}

/** What a rule means for the paths in a folder, as an OWNERS filter there. `.*` is all of them. */
export function filterIn(folder: string, { globs }: CodeOwnersRule): string | undefined {
  const rests = folder
    .split("/")
    .filter(Boolean)
    .reduce((left, name) => left.flatMap((glob) => descend(glob, name)), globs)
    .filter((glob) => glob.length > 0);
  if (rests.some((glob) => /^\*\*(\/\*\*?)?$/.test(glob.join("/")))) return ".*";
  const sources = new Set(rests.map(toRegex));
  const joined = [...sources].flatMap((source) => {
    if (source.endsWith("/") && sources.has(`${source.slice(0, -1)}$`)) return [];
    const stem = source.slice(0, -1);
    return source.endsWith("$") && sources.has(`${stem}/`) ? `${stem}($|/)` : source;
  });
  return joined.join("|") || undefined;
}

export function matcher(filter: string | undefined): (path: string) => boolean {
  const compiled = filter === undefined ? undefined : compilePattern(filter);
  return (path) => compiled !== undefined && "pattern" in compiled && compiled.pattern.test(path);
}

/** What may be left of a glob below a folder of this name. */
function descend(glob: Glob, name: string): Glob[] {
  const [first, ...rest] = glob;
  if (first === undefined) return [];
  if (first === "**") return [glob, ...descend(rest, name)];
  return matcher(toRegex([first]))(name) ? [rest] : [];
}

function toRegex(glob: Glob): string {
  const parts = glob.map((part, index) => {
    const isLast = index === glob.length - 1;
    if (part === "**") return isLast ? "" : "(.*/)?";
    const name = part.replace(/\*+|\?|[^*?\w-]+/g, (token) => {
      if (token === "?") return "[^/]";
      return token.startsWith("*") ? "[^/]*" : RE2JS.quote(token);
    });
    return name + (isLast ? "$" : "/");
  });
  return `^${parts.join("")}`.replace("^(.*/)?[^/]*", "");
}
