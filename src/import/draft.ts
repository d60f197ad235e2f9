import { isDeepStrictEqual } from "node:util";
import { isSameEntry, type Mapping } from "../config/layers.ts";
import type { ConfigReader } from "../config/reader.ts";
import type { JobEntry } from "../features/jobs/settings.ts";
import { Findings } from "./report.ts";
import type { Node } from "./source.ts";

const MAX_NAME_LENGTH = 90;

/** The config as it grows, and what there is to say about it. */
export class Draft {
  readonly findings = new Findings();
  readonly jobs: JobEntry[] = [];
  /** By section, or by the job that it stands above. */
  readonly comments = new Map<string | JobEntry, string>();
  readonly #reader: ConfigReader;
  readonly #values = new Map<string, unknown>();
  readonly #jobNames = new Map<string, string>();

  constructor(reader: ConfigReader) {
    this.#reader = reader;
  }

  /** `path` is dotted. A value that the App would refuse is reported instead. */
  set(path: string, value: unknown, from?: Node): void {
    if (value === undefined) return;
    const earlier = this.#values.get(path);
    if (earlier === undefined || isDeepStrictEqual(earlier, value)) this.#put(path, value, from);
    else this.findings.add("dropped", `An earlier file already sets ${path}.`, from);
  }

  /** Adds to a list. Returns whether every item could be added. */
  add(path: string, items: readonly unknown[], from?: Node): boolean {
    const results = items.map((item) => {
      const list = (this.#values.get(path) ?? []) as unknown[];
      const isKnown = list.some((other) => isDeepStrictEqual(other, item));
      return isKnown || this.#put(path, [...list, item], from);
    });
    return results.every(Boolean);
  }

  /** For a condition that is lost, where going live would merge what was not merged before. */
  holdBack(message: string, from: Node): void {
    this.set("shadow", true);
    this.comments.set("shadow", "Some conditions for merging were lost. See the import's report.");
    this.findings.add(
      "todo",
      `${message} Until you remove shadow: true, nothing is written.`,
      from,
    );
  }

  /** A valid name that only jobs of the same `identity` share: the first free one of those wanted. */
  jobName(identity: string, ...wanted: [string, ...string[]]): string {
    const known = this.#jobNames.get(identity);
    if (known) return known;
    const taken = new Set([...this.#jobNames.values()].map((name) => name.toLowerCase()));
    const name =
      wanted.map(validName).find((each) => !taken.has(each.toLowerCase())) ??
      `${validName(wanted[0])}-${taken.size + 1}`;
    this.#jobNames.set(identity, name);
    return name;
  }

  addJob(job: JobEntry, from: Node): void {
    if (!this.jobs.some((other) => isSameEntry(other, job))) this.jobs.push(job);
    else this.findings.add("dropped", "An earlier job has the same name and branches.", from);
  }

  /** The sections in the order of the reference, with only what differs from the defaults. */
  settings(): Mapping {
    const defaults = this.#reader.parse([]).settings ?? {};
    const changed = [...this.#values].filter(([path, value]) => {
      const usual = path.split(".").reduce<unknown>((map, key) => Object(map)[key], defaults);
      return !isDeepStrictEqual(value, usual);
    });
    const sections = nest(changed);
    const order = ["shadow", ...Object.keys(defaults)].filter((key) => key in sections);
    return {
      ...Object.fromEntries(order.map((key) => [key, sections[key]])),
      ...(this.jobs.length > 0 && { jobs: this.jobs }),
    };
  }

  #put(path: string, value: unknown, from: Node | undefined): boolean {
    const text = JSON.stringify(nest([[path, value]]));
    const [problem] = this.#reader.parse([{ name: "", text }]).problems;
    if (problem) this.findings.add("dropped", `Bowsprit would refuse ${problem.cause}`, from);
    else this.#values.set(path, value);
    return !problem;
  }
}

function nest(entries: readonly (readonly [string, unknown])[]): Mapping {
  const root: Mapping = {};
  for (const [path, value] of entries) {
    const keys = path.split(".");
    const last = keys.pop() as string;
    keys.reduce((map, key) => (map[key] ??= {}) as Mapping, root)[last] = value;
  }
  return root;
}

function validName(text: string): string {
  const name = text
    .replace(/[^\w./-]+/g, "-")
    .slice(0, MAX_NAME_LENGTH)
    .replace(/^\W+|\W+$/g, "");
  return /^(all|cancel|tide|bowsprit\/.*|)$/i.test(name) ? `job-${name || "unnamed"}` : name;
}
