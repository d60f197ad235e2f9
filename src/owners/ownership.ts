import type { FileProblem } from "../text/yaml.ts";
import type { Entry } from "./document.ts";
import type { PeopleKey, Rule } from "./read.ts";

/** One OWNERS file. A broken one has problems and no rules. */
export interface Level {
  directory: string;
  rules: readonly Rule[];
  noParentOwners: boolean;
  problems: readonly FileProblem[];
}

export interface Aliases {
  members: ReadonlyMap<string, readonly Entry[]>;
  problems: readonly FileProblem[];
}

/** What the OWNERS files say about a path. Paths that match the same rules share one. */
export class Ownership {
  readonly area: string;
  readonly problems: readonly FileProblem[];
  readonly approvers: ReadonlySet<string>;
  readonly #levels: readonly Level[];
  readonly #governing: readonly Level[];
  readonly #aliases: Aliases;

  /** `levels` run from the nearest file to the root, and hold only the rules that match. */
  constructor(levels: readonly Level[], aliases: Aliases) {
    const stop = levels.find((level) => level.noParentOwners);
    this.#levels = levels;
    this.#governing = stop ? levels.slice(0, levels.indexOf(stop) + 1) : levels;
    this.#aliases = aliases;
    this.problems = [...aliases.problems, ...this.#governing.flatMap((level) => level.problems)];
    this.approvers = new Set(this.tiers("approvers").flat());
    const nearest =
      this.#governing.find((level) => level.problems.length > 0) ??
      this.#governing.find((level) => this.#people(level, "approvers").length > 0);
    this.area = (nearest ?? stop)?.directory ?? "";
  }

  /** The people whom each governing file names, nearest first, without files that name nobody. */
  tiers(key: PeopleKey): string[][] {
    if (this.problems.length > 0) return [];
    return this.#governing
      .map((level) => this.#people(level, key))
      .filter(({ length }) => length > 0);
  }

  /** As in Prow, `no_parent_owners` stops labels only once some have been found. */
  labels(): string[] {
    const labels: string[] = [];
    for (const { rules, noParentOwners } of this.#levels) {
      for (const rule of rules) labels.push(...rule.labels.map(({ text }) => text));
      if (noParentOwners && labels.length > 0) break;
    }
    return labels;
  }

  #people({ rules }: Level, key: PeopleKey): string[] {
    const names = new Set<string>();
    for (const rule of rules) for (const { text } of rule[key]) names.add(text);
    const people = new Set<string>();
    for (const name of names) {
      for (const { text } of this.#aliases.members.get(name) ?? [{ text: name }]) people.add(text);
    }
    return [...people];
  }
}
