import type { Node } from "../source.ts";

const EVERYWHERE = ["*", ""];

/** Picks out of Prow's config what holds for one repository. The rest counts as read. */
export class Scope {
  readonly owner: string | undefined;
  readonly repository: string | undefined;

  constructor(repository: string | undefined) {
    this.repository = repository;
    this.owner = repository?.split("/")[0];
  }

  covers(name: string): boolean {
    return this.#rank(name) >= 0;
  }

  /** The values of maps keyed by `*`, organization or repository, the most specific first. */
  keyed(maps: readonly Node[]): Node[] {
    return this.#choose(
      maps.flatMap((map) => map.fields()),
      ({ key }) => this.#rank(key),
    );
  }

  /** The entries whose `repos` name the repository, and then those that name its organization. */
  listed(lists: readonly Node[]): Node[] {
    return this.#choose(
      lists.flatMap((list) => list.items()),
      (entry) => Math.max(...namesOf(entry).map((name) => this.#rank(name))),
    );
  }

  /** As in Prow, only the most specific counts, and inherits nothing. */
  first([chosen, ...others]: readonly Node[]): Node | undefined {
    for (const other of others) other.accept();
    return chosen;
  }

  #choose(nodes: readonly Node[], rank: (node: Node) => number): Node[] {
    for (const node of nodes) if (rank(node) < 0) node.accept();
    return nodes.filter((node) => rank(node) >= 0).sort((a, b) => rank(b) - rank(a));
  }

  #rank(name: string): number {
    if (EVERYWHERE.includes(name)) return 0;
    return [this.owner, this.repository].indexOf(name.toLowerCase()) + 1 || -1;
  }
}

/** An entry has `repos` and perhaps `orgs`, or `org` and perhaps `repo`. */
function namesOf(entry: Node): string[] {
  const single = ["org", "repo"].flatMap((key) => entry.get(key).texts()).join("/");
  return [...entry.get("repos").texts(), ...entry.get("orgs").texts(), ...(single ? [single] : [])];
}
