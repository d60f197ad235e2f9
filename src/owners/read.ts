import { asOneFile, compilePattern, type Pattern } from "../text/regex.ts";
import { type Entry, type Field, type OwnersDocument, quote } from "./document.ts";

const MAX_FILTERS = 200;

export const PEOPLE_KEYS = ["approvers", "reviewers", "required_reviewers"] as const;
export type PeopleKey = (typeof PEOPLE_KEYS)[number];

/** A file's top-level lists, or one filter's. With no pattern it applies to every path. */
export type Rule = Record<PeopleKey | "labels", Entry[]> & { pattern?: Pattern };

export interface OwnersFile {
  rules: Rule[];
  noParentOwners: boolean;
  /** The keys that have no effect. */
  ignored: Field[];
}

export interface AliasesFile {
  aliases: Map<string, Entry[]>;
  ignored: Field[];
}

export function readOwnersFile(document: OwnersDocument): OwnersFile {
  return asOneFile(() => readRules(document));
}

function readRules(document: OwnersDocument): OwnersFile {
  const ignored: Field[] = [];
  const section = (field: Field | undefined, keys: readonly string[]): Map<string, Field> =>
    readSection(document, field, keys, ignored);
  const top = section(document.root, [...PEOPLE_KEYS, "labels", "options", "filters"]);
  const stop = section(top.get("options"), ["no_parent_owners"]).get("no_parent_owners");
  const filters = readFilters(document, top.get("filters")).map(({ field, pattern }) => ({
    ...readRule(document, section(field, [...PEOPLE_KEYS, "labels"])),
    pattern,
  }));
  return {
    rules: [readRule(document, top), ...filters],
    noParentOwners: stop !== undefined && document.flag(stop),
    ignored,
  };
}

export function readAliasesFile(document: OwnersDocument): AliasesFile {
  const ignored: Field[] = [];
  const field = readSection(document, document.root, ["aliases"], ignored).get("aliases");
  const aliases = (field ? document.fields(field, "team-name") : []).map(
    (alias) => [normalizeLogin(alias.key), readMembers(document, alias)] as const,
  );
  return { aliases: new Map(aliases), ignored };
}

export function normalizeLogin(name: string): string {
  return name.trim().replace(/^@/, "").toLowerCase();
}

/** Whether a normalized name could be a GitHub account, as `org/team` cannot. */
export function isLogin(name: string): boolean {
  return /^[a-z\d][\w-]*(\[bot\])?$/.test(name);
}

/** The fields with these keys, in any case as in Prow. The others are added to `ignored`. */
function readSection(
  document: OwnersDocument,
  section: Field | undefined,
  keys: readonly string[],
  ignored: Field[],
): Map<string, Field> {
  const known = new Map<string, Field>();
  for (const field of section ? document.fields(section, keys[0] ?? "") : []) {
    const key = field.key.toLowerCase();
    if (keys.includes(key)) known.set(key, field);
    else ignored.push(field);
  }
  return known;
}

function readFilters(
  document: OwnersDocument,
  filters: Field | undefined,
): { field: Field; pattern?: Pattern }[] {
  if (!filters) return [];
  const fields = document.fields(filters, "'.*'");
  if (fields.length > MAX_FILTERS) {
    document.report(filters.path, `the file has more than ${MAX_FILTERS} filters`);
    return [];
  }
  return fields.map(({ key: source, value, path }) => {
    const field = { key: `the filter ${quote(source)}`, value, path };
    if (source === ".*") return { field };
    const compiled = compilePattern(source);
    if ("pattern" in compiled) return { field, pattern: compiled.pattern };
    document.report(path, `${field.key} ${compiled.problem}`);
    return { field };
  });
}

function readRule(document: OwnersDocument, fields: ReadonlyMap<string, Field>): Rule {
  const list = (key: string): Entry[] => {
    const field = fields.get(key);
    return field ? document.entries(field) : [];
  };
  return {
    approvers: asLogins(document, list("approvers")),
    reviewers: asLogins(document, list("reviewers")),
    required_reviewers: asLogins(document, list("required_reviewers")),
    labels: list("labels"),
  };
}

/** Prow also takes an alias written as the set `{a, b}`, which YAML reads as a map. */
function readMembers(document: OwnersDocument, alias: Field): Entry[] {
  const field = { ...alias, key: `the alias ${quote(alias.key)}` };
  const { value } = alias;
  if (typeof value !== "object" || Array.isArray(value)) {
    return asLogins(document, document.entries(field));
  }
  const members = document.fields(field, "login").map((member) => {
    if (member.value && Object.keys(member.value).length > 0) {
      document.report(member.path, `${field.key} must be a list of logins; aliases do not nest`);
    }
    return { text: member.key, path: member.path };
  });
  return asLogins(document, members);
}

function asLogins(document: OwnersDocument, entries: readonly Entry[]): Entry[] {
  return entries.map(({ text, path }) => {
    if (/[\s,\p{C}]/u.test(text)) {
      document.report(
        path,
        `${quote(text)} is not one name; give each login a "- " line, evenly indented`,
      );
    }
    return { text: normalizeLogin(text), path };
  });
}
