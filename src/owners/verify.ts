import { isOneSlip } from "../commands/near-miss.ts";
import type { KeyPath } from "../text/yaml-lines.ts";
import type { FileProblem } from "../text/yaml.ts";
import { type Entry, type Field, OwnersDocument, quote } from "./document.ts";
import { ALIASES_FILE, ownersFileIn } from "./paths.ts";
import { isLogin, PEOPLE_KEYS, readAliasesFile, readOwnersFile } from "./read.ts";

const GATE_LABELS = new Set(["approved", "lgtm", "ok-to-test"]);
const OWNERS_KEYS = [...PEOPLE_KEYS, "labels", "options", "filters", "no_parent_owners"];

export interface Verification {
  problems: FileProblem[];
  warnings: FileProblem[];
  /** Every name where it is written, in lower case. In an OWNERS file some may be aliases. */
  people: { login: string; line: number }[];
  /** The aliases that the file defines. */
  aliases: string[];
  /** What it took to check, which the length of a file does not tell. */
  work: { entries: number; filters: number };
}

interface Findings {
  names: Entry[];
  aliases?: string[];
  filters?: number;
  warnings: { path: KeyPath; cause: string }[];
}

/** Checks a changed OWNERS or OWNERS_ALIASES file, more strictly than it would be read. */
export function verifyOwnersFile(path: string, text: string): Verification {
  const document = new OwnersDocument(path, text);
  const findings = path === ALIASES_FILE ? checkAliases(document) : checkOwners(document, path);
  const warnings = [...findings.warnings, ...findings.names.flatMap(checkName)].map((warning) =>
    document.problemAt(warning.path, warning.cause),
  );
  const repeated = document.problems.length === 0 && document.repeatedKeyLine();
  if (repeated) {
    warnings.push({
      file: path,
      line: repeated,
      cause: "this key is repeated; only the last counts",
    });
  }
  const people = findings.names
    .filter((name) => isLogin(name.text))
    .map((name) => ({ login: name.text, line: document.lineOf(name.path) }));
  return {
    problems: byLine(document.problems),
    warnings: byLine(warnings),
    people: byLine(people),
    aliases: findings.aliases ?? [],
    work: { entries: document.entryCount, filters: findings.filters ?? 0 },
  };
}

function checkOwners(document: OwnersDocument, path: string): Findings {
  const { rules, noParentOwners, ignored } = readOwnersFile(document);
  for (const field of ignored) checkKey(document, field, OWNERS_KEYS);
  const nobodyApproves = rules.every((rule) => rule.approvers.length === 0);
  if (nobodyApproves && document.problems.length === 0) {
    if (path === ownersFileIn("")) document.report([], "the root OWNERS file names no approvers");
    else if (noParentOwners) {
      document.report(
        ["options"],
        "with no_parent_owners and no approvers, nobody can approve here",
      );
    }
  }
  for (const label of rules.flatMap((rule) => rule.labels)) {
    if (!GATE_LABELS.has(label.text.toLowerCase())) continue;
    document.report(label.path, `the label ${quote(label.text)} is given only by its command`);
  }
  const warnings = ignored
    .filter(({ key }) => key === "auto_approve_unowned_subfolders")
    .map((field) => ({
      ...field,
      cause: `${field.key} has no effect: every path needs an approver`,
    }));
  const names = rules.flatMap((rule) => PEOPLE_KEYS.flatMap((key) => rule[key]));
  return { names, warnings, filters: rules.length - 1 };
}

function checkAliases(document: OwnersDocument): Findings {
  const { aliases, ignored } = readAliasesFile(document);
  for (const field of ignored) checkKey(document, field, ["aliases"]);
  const names = [...aliases.values()].flat();
  const nested = names
    .filter(({ text }) => aliases.has(text))
    .map(({ text, path }) => ({
      path,
      cause: `aliases do not nest, so ${quote(text)} is read as a login here`,
    }));
  const outside = ignored
    .filter(({ value }) => Array.isArray(value))
    .map(({ key, path }) => ({
      path,
      cause: `${quote(key)} is no alias unless it is indented under "aliases:"`,
    }));
  return { names, aliases: [...aliases.keys()], warnings: [...nested, ...outside] };
}

/** Other tools keep their own keys in these files, so only a slip for a real key is a problem. */
function checkKey(document: OwnersDocument, { key, path }: Field, keys: readonly string[]): void {
  const bare = (name: string): string => name.toLowerCase().replace(/[-_ ]|e?s$/g, "");
  const meant = keys.find((name) => isOneSlip(bare(key), bare(name)));
  if (!meant) return;
  if (meant !== key.toLowerCase()) {
    document.report(path, `${quote(key)} is not a key; did you mean "${meant}"?`);
  } else {
    const place = meant === "no_parent_owners" ? 'under "options:"' : "at the top level";
    document.report(path, `${key} has no effect here; it belongs ${place}`);
  }
}

function checkName({ text, path }: Entry): Findings["warnings"] {
  if (isLogin(text)) return [];
  const cause = text.includes("/")
    ? `GitHub teams are not expanded; unless ${quote(text)} is an alias, it names nobody`
    : `${quote(text)} is not a GitHub login; unless it is an alias, it names nobody`;
  return [{ path, cause }];
}

function byLine<Item extends { line: number }>(items: readonly Item[]): Item[] {
  return items.toSorted((a, b) => a.line - b.line);
}
