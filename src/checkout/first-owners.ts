import yaml from "js-yaml";
import { Owners } from "../owners/owners.ts";
import { ALIASES_FILE, isIgnoredDirectory, ownersFileIn } from "../owners/paths.ts";
import { plural, series } from "../text/markdown.ts";
import { type CodeOwnersRule, filterIn, matcher, parseCodeOwners } from "./codeowners.ts";

/** Files to write, by path, and what a person must know about them. */
export interface Draft {
  files: Map<string, string>;
  notes: string[];
}

const MAX_FROM_HISTORY = 5;
const NOREPLY = /^(?:\d+\+)?([a-z\d][\w-]*)@users\.noreply\.github\.com$/i;

export const NO_OWNERS =
  "Without OWNERS, people with write access approve. To narrow that, write an OWNERS file with `approvers: [LOGIN]`.";

/** A name is no login, and neither is the start of any other address. */
function loginAt(address: string): string | undefined {
  return NOREPLY.exec(address)?.[1]?.toLowerCase();
}

/** `addresses` has each commit's author. `unknown` are the busiest whose login is not certain. */
function busiestAuthors(addresses: readonly string[]): { logins: string[]; unknown: string[] } {
  const commits = new Map<string, number>();
  for (const address of addresses.filter((each) => !each.includes("[bot]"))) {
    const author = loginAt(address) ?? address.toLowerCase();
    commits.set(author, (commits.get(author) ?? 0) + 1);
  }
  const most = Math.max(...commits.values());
  const busiest = [...commits]
    .filter(([, count]) => count >= most / 10)
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_FROM_HISTORY)
    .map(([author]) => author);
  const known = new Set(addresses.map(loginAt));
  const logins = busiest.filter((author) => known.has(author));
  const unknown = busiest.filter((author) => !known.has(author));
  return { logins, unknown };
}

export function ownersFromHistory(addresses: readonly string[]): Draft {
  const { logins, unknown } = busiestAuthors(addresses);
  const notes = unknown.length > 0 ? [`Git does not know the login of ${series(unknown)}.`] : [];
  if (logins.length === 0) return { files: new Map(), notes: [...notes, NO_OWNERS] };
  const text = toYaml("The busiest authors of recent commits.", people(logins));
  return {
    files: new Map([["OWNERS", text]]),
    notes: [
      "OWNERS names the busiest recent authors. Only they can approve, so check it.",
      ...notes,
    ],
  };
}

/**
 * A rule for a folder becomes that folder's OWNERS, and any other rule a filter. What nobody owns
 * also goes to the busiest `authors`, or one corner's owner would alone approve everything.
 */
export function ownersFromCodeOwners(
  file: string,
  text: string,
  paths: readonly string[],
  authors: readonly string[],
): Draft {
  const { rules, skipped } = parseCodeOwners(text);
  const everyone = [...new Set(rules.flatMap(namesOf))];
  const notes = [
    ...skipped.map(
      (line) => `${file}:${line}: GitHub does not accept this line, so it is left out.`,
    ),
    ...rules.flatMap(({ line, owners }) =>
      owners
        .filter((owner) => nameOf(owner) === undefined)
        .map(
          (owner) => `${file}:${line}: git does not know the login of ${owner}. Add it by hand.`,
        ),
    ),
  ];
  if (everyone.length === 0) return { files: new Map(), notes: [...notes, NO_OWNERS] };
  const fallback = [...new Set([...busiestAuthors(authors).logins, ...everyone])];
  const folders = foldersOf(rules, paths);
  const rulesIn = (folder: string): CodeOwnersRule[] =>
    rules.filter(({ literal }) => !literal || literal === folder || !folders.includes(literal));
  const files = new Map(
    folders.map((folder) => [
      ownersFileIn(folder),
      toYaml(`From ${file}.`, ownersIn(folder, rulesIn(folder), fallback)),
    ]),
  );
  notes.push(...differences(file, rules, new Owners(files), paths));
  const teams = [...new Set(rules.flatMap(({ owners }) => owners))].filter(isTeam);
  if (teams.length > 0) {
    files.set(ALIASES_FILE, aliasesFor(teams));
    notes.push(
      `OWNERS cannot name a team. Fill in ${series(teams)} in ${ALIASES_FILE}: until then, nobody approves for them.`,
    );
  }
  return { files, notes };
}

function isTeam(owner: string): boolean {
  return owner.startsWith("@") && owner.includes("/");
}

function nameOf(owner: string): string | undefined {
  return owner.startsWith("@")
    ? owner.slice(1).toLowerCase().replace(/[/.]/g, "-")
    : loginAt(owner);
}

function namesOf({ owners }: CodeOwnersRule): string[] {
  return [...new Set(owners.flatMap((owner) => nameOf(owner) ?? []))];
}

/** The root, and each folder whose own rule no later one replaces. */
function foldersOf(rules: readonly CodeOwnersRule[], paths: readonly string[]): string[] {
  const folders = rules.flatMap((rule) => {
    const { literal: folder } = rule;
    if (!folder || isIgnoredDirectory(folder) || namesOf(rule).length === 0) return [];
    if (!paths.some((path) => path.startsWith(`${folder}/`))) return [];
    return rules.findLast((other) => filterIn(folder, other) === ".*") === rule ? folder : [];
  });
  return ["", ...folders];
}

function ownersIn(folder: string, rules: readonly CodeOwnersRule[], fallback: string[]): object {
  const start = rules.findLastIndex((rule) => filterIn(folder, rule) === ".*");
  const general = rules[start] ? namesOf(rules[start]) : [];
  const filters = new Map([[".*", general.length > 0 ? general : fallback]]);
  for (const rule of rules.slice(start + 1)) {
    const filter = filterIn(folder, rule);
    if (filter !== undefined && namesOf(rule).length > 0) filters.set(filter, namesOf(rule));
  }
  const sections = [...filters].map(([filter, names]) => [filter, people(names)] as const);
  return {
    ...(folder !== "" && { options: { no_parent_owners: true } }),
    ...(sections.length > 1 ? { filters: Object.fromEntries(sections) } : sections[0]?.[1]),
  };
}

/** Compares, for every file there is, who owns it on GitHub and who can approve it now. */
function differences(
  file: string,
  rules: readonly CodeOwnersRule[],
  owners: Owners,
  paths: readonly string[],
): string[] {
  const tests = rules.map((rule) => ({ rule, matches: matcher(filterIn("", rule)) }));
  const changed = new Map<CodeOwnersRule | undefined, { paths: string[]; extra: Set<string> }>();
  for (const path of paths) {
    const rule = tests.findLast(({ matches }) => matches(path))?.rule;
    const before = rule ? namesOf(rule) : [];
    const extra = owners.approversOf(path).filter((name) => !before.includes(name));
    if (extra.length === 0) continue;
    const group = changed.get(rule) ?? { paths: [], extra: new Set() };
    group.paths.push(path);
    for (const name of extra) group.extra.add(name);
    changed.set(rule, group);
  }
  return [...changed].map(([rule, group]) => {
    const what = `${plural(group.paths.length, "file")}, such as ${group.paths[0]}`;
    const who = series([...group.extra]);
    const place = rule ? `${file}:${rule.line}` : file;
    return rule?.owners.length
      ? `${place}: filters in OWNERS add up, so ${who} can also approve ${what}.`
      : `${place}: nobody owns ${what}. Every path needs an approver, so that is ${who}.`;
  });
}

function aliasesFor(teams: readonly string[]): string {
  const entries = new Map(
    teams.map((team) => [
      nameOf(team),
      `  # gh api --paginate orgs/${team.slice(1).replace("/", "/teams/")}/members --jq '.[].login'`,
    ]),
  );
  const lines = [...entries].map(([alias, comment]) => `${comment}\n  ${alias}: []\n`);
  return `# Each alias stands for a team. The command above it lists the logins to put in.\naliases:\n${lines.join("")}`;
}

function people(names: readonly string[]): object {
  return { approvers: names, reviewers: names };
}

function toYaml(comment: string, content: object): string {
  return `# ${comment}\n${yaml.dump(content, { noRefs: true, lineWidth: -1 })}`;
}
