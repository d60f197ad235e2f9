import type { FileProblem } from "../text/yaml.ts";
import { OwnersDocument } from "./document.ts";
import { type Aliases, type Level, Ownership } from "./ownership.ts";
import { ALIASES_FILE, isOwnersFile, ownersFileIn, parentOf } from "./paths.ts";
import { normalizeLogin, readAliasesFile, readOwnersFile } from "./read.ts";

/** A file's text, or why it could not be had. */
export type OwnersSource = string | { unreadable: string };

/** A login, or one whose approval holds only for the areas with these directories. */
export type Approval = string | { login: string; areas?: readonly string[] };

export interface Area {
  directory: string;
  ownersFile: string;
  paths: string[];
  uncovered: string[];
  /** Those whose approval counts for at least one of the paths. */
  coveredBy: string[];
}

export interface Evaluation {
  /** There is at least one path, and each is covered by one of its own approvers. */
  approved: boolean;
  areas: Area[];
  /** The directories of the areas that have uncovered paths. */
  unapproved: string[];
}

/** A repository's OWNERS files, each parsed when first needed. Paths are relative to its root. */
export class Owners {
  readonly #files: ReadonlyMap<string, OwnersSource>;
  readonly #levelsByDirectory = new Map<string, readonly Level[]>();
  readonly #ownershipByPath = new Map<string, Ownership>();
  readonly #ownershipByRules = new Map<string, Ownership>();
  #aliases: Aliases | undefined;

  constructor(files: ReadonlyMap<string, OwnersSource>) {
    this.#files = files;
  }

  /** Whether any of the given files is an OWNERS file that counts. */
  hasOwnersFile(): boolean {
    return [...this.#files.keys()].some((path) => path !== ALIASES_FILE && isOwnersFile(path));
  }

  approversOf(path: string): string[] {
    return sorted(this.#ownershipOf(path).approvers);
  }

  /** The approvers that each governing file names, nearest file first. */
  approverTiersOf(path: string): string[][] {
    return this.#ownershipOf(path).tiers("approvers");
  }

  leafApproversOf(path: string): string[] {
    return sorted(this.approverTiersOf(path)[0] ?? []);
  }

  reviewersOf(path: string): string[] {
    return sorted(this.#ownershipOf(path).tiers("reviewers").flat());
  }

  leafReviewersOf(path: string): string[] {
    return sorted(this.#ownershipOf(path).tiers("reviewers")[0] ?? []);
  }

  requiredReviewersOf(path: string): string[] {
    return sorted(this.#ownershipOf(path).tiers("required_reviewers").flat());
  }

  labelsOf(path: string): string[] {
    return sorted(this.#ownershipOf(path).labels());
  }

  /** The directory of the nearest file that gives the path an approver, or that denies it any. */
  areaOf(path: string): string {
    return this.#ownershipOf(path).area;
  }

  /** What is wrong in the files that govern the path. With any problem, nobody can approve it. */
  problemsOf(path: string): FileProblem[] {
    return [...this.#ownershipOf(path).problems];
  }

  evaluate(paths: Iterable<string>, approvals: Iterable<Approval>): Evaluation {
    const given = [...approvals].map((approval) => {
      const { login, areas } = typeof approval === "string" ? { login: approval } : approval;
      return { login: normalizeLogin(login), areas: areas && new Set(areas) };
    });
    const byDirectory = new Map<string, Area>();
    for (const path of sorted(paths)) {
      const { area: directory, approvers } = this.#ownershipOf(path);
      const area = remember(byDirectory, directory, () => emptyArea(directory));
      const covering = given
        .filter(({ login, areas }) => approvers.has(login) && (areas?.has(directory) ?? true))
        .map(({ login }) => login);
      area.paths.push(path);
      if (covering.length === 0) area.uncovered.push(path);
      else area.coveredBy = sorted([...area.coveredBy, ...covering]);
    }
    const areas = [...byDirectory.values()].sort((a, b) => (a.directory < b.directory ? -1 : 1));
    const unapproved = areas
      .filter((area) => area.uncovered.length > 0)
      .map((area) => area.directory);
    return { approved: areas.length > 0 && unapproved.length === 0, areas, unapproved };
  }

  #ownershipOf(path: string): Ownership {
    return remember(this.#ownershipByPath, path, () => {
      const above = this.#levelsOf(parentOf(path));
      const matches = above.map(({ directory, rules }) => {
        const relative = directory === "" ? path : path.slice(directory.length + 1);
        return rules.map(({ pattern }) => pattern?.test(relative) ?? true);
      });
      const key = `${matches.join()}:${above[0]?.directory}`;
      return remember(this.#ownershipByRules, key, () => {
        const levels = above.map((level, height) => ({
          ...level,
          rules: level.rules.filter((_, index) => matches[height]?.[index]),
        }));
        this.#aliases ??= this.#readAliases();
        return new Ownership(levels, this.#aliases);
      });
    });
  }

  /** The OWNERS files from this directory up to the root. */
  #levelsOf(directory: string): readonly Level[] {
    return remember(this.#levelsByDirectory, directory, () => {
      const above = directory === "" ? [] : this.#levelsOf(parentOf(directory));
      const file = ownersFileIn(directory);
      if (!this.#files.has(file) || !isOwnersFile(file)) return above;
      const { content, problems } = this.#read(file, readOwnersFile);
      const { rules = [], noParentOwners = false } = content ?? {};
      return [{ directory, rules, noParentOwners, problems }, ...above];
    });
  }

  #readAliases(): Aliases {
    const { content, problems } = this.#read(ALIASES_FILE, readAliasesFile);
    return { members: content?.aliases ?? new Map(), problems };
  }

  #read<Content>(
    file: string,
    reader: (document: OwnersDocument) => Content,
  ): { content?: Content; problems: FileProblem[] } {
    const source = this.#files.get(file) ?? "";
    if (typeof source !== "string")
      return { problems: [{ file, line: 1, cause: source.unreadable }] };
    const document = new OwnersDocument(file, source);
    const content = reader(document);
    const { problems } = document;
    return problems.length > 0 ? { problems } : { content, problems };
  }
}

function emptyArea(directory: string): Area {
  return {
    directory,
    ownersFile: ownersFileIn(directory),
    paths: [],
    uncovered: [],
    coveredBy: [],
  };
}

function remember<Value>(cache: Map<string, Value>, key: string, compute: () => Value): Value {
  const value = cache.get(key) ?? compute();
  cache.set(key, value);
  return value;
}

function sorted(items: Iterable<string>): string[] {
  return [...new Set(items)].sort();
}
