import yaml from "js-yaml";
import { plural, shorten } from "../text/markdown.ts";
import { type KeyPath, lineFinder } from "../text/yaml-lines.ts";
import { type FileProblem, parseYaml } from "../text/yaml.ts";

const MAX_CHARACTERS = 250_000;
/** Counted with anchors expanded, so that a small file cannot stand for a huge one. */
const MAX_ENTRIES = 20_000;
const MAX_NAME_LENGTH = 1000;
const MAX_PROBLEMS = 20;

/** Every scalar is text, so `007`, `1e3` and `no` stay the logins that they are. */
const SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    new yaml.Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" }),
  ],
});
/** YAML forbids `- @name`, which people write. This stands in for `@` while the text is parsed. */
const AT_SIGN = "\ue000";
const CONFLICT_MARKER = /^(<{7}( |$)|={7}$|>{7}( |$))/;

/** A value in the file, and where it is. */
export interface Field {
  key: string;
  value: unknown;
  path: KeyPath;
}

export interface Entry {
  text: string;
  path: KeyPath;
}

/** An OWNERS or OWNERS_ALIASES file's YAML. Reading a wrong shape records a problem. */
export class OwnersDocument {
  readonly problems: FileProblem[] = [];
  readonly root: Field;
  readonly #file: string;
  readonly #text: string;
  #entries = 0;
  #findLine: ((path: KeyPath) => number) | undefined;

  constructor(file: string, text: string) {
    this.#file = file;
    this.#text = text.replaceAll("@", AT_SIGN).replaceAll("\u00a0", " ").replace(/\r\n?/g, "\n");
    this.root = { key: "the file", value: this.#load(), path: [] };
  }

  /** The names and keys read so far, with anchors expanded. */
  get entryCount(): number {
    return this.#entries;
  }

  /** The fields of a map. `example` shows the writer what one looks like. */
  fields({ key, value, path }: Field, example: string): Field[] {
    if (isEmpty(value)) return [];
    if (typeof value !== "object" || Array.isArray(value)) {
      this.report(path, `${key} must hold keys such as "${example}:", not ${describe(value)}`);
      return [];
    }
    return this.#counted(Object.entries(value)).map(([name, child]) => ({
      key: restore(name),
      value: child,
      path: [...path, name],
    }));
  }

  /** The entries of a list, without the blank ones. */
  entries({ key, value, path }: Field): Entry[] {
    if (isEmpty(value)) return [];
    if (!Array.isArray(value)) {
      this.report(
        path,
        `${key} must be a list with "- " before each entry, not ${describe(value)}`,
      );
      return [];
    }
    return this.#counted<unknown>(value).flatMap((item, index) => {
      if (item === null || item === "~") return [];
      if (typeof item !== "string") {
        this.report([...path, index], `an entry of ${key} must be a name, not ${describe(item)}`);
        return [];
      }
      if (item.length > MAX_NAME_LENGTH) {
        this.report([...path, index], `a name can have ${plural(MAX_NAME_LENGTH, "character")}`);
        return [];
      }
      const text = restore(item).trim();
      return text === "" ? [] : { text, path: [...path, index] };
    });
  }

  /** YAML 1.1's booleans, which are the ones that Prow reads. */
  flag({ key, value, path }: Field): boolean {
    if (typeof value === "string" && /^(true|yes|on|y)$/i.test(value)) return true;
    if (!isEmpty(value) && !(typeof value === "string" && /^(false|no|off|n)$/i.test(value))) {
      this.report(path, `${key} must be true or false, not ${describe(value)}`);
    }
    return false;
  }

  report(path: KeyPath, cause: string): void {
    if (this.problems.length < MAX_PROBLEMS) this.problems.push(this.problemAt(path, cause));
  }

  problemAt(path: KeyPath, cause: string): FileProblem {
    return { file: this.#file, line: this.lineOf(path), cause };
  }

  lineOf(path: KeyPath): number {
    if (path.length === 0) return 1;
    this.#findLine ??= lineFinder(this.#text);
    return this.#findLine(path);
  }

  /** The first key that repeats an earlier one, which it then replaces, as in Prow. */
  repeatedKeyLine(): number | undefined {
    const strict = parseYaml(this.#file, this.#text, SCHEMA);
    const repeats = "problem" in strict && strict.problem.cause === "duplicated mapping key";
    return repeats ? strict.problem.line : undefined;
  }

  #load(): unknown {
    if (this.#text.length > MAX_CHARACTERS) {
      return this.#refuse(1, `the file is longer than ${plural(MAX_CHARACTERS, "character")}`);
    }
    if (this.#text.includes("\0")) return this.#refuse(1, "the file must be saved as UTF-8 text");
    const lines = this.#text.split("\n");
    const conflict = lines.findIndex((line) => CONFLICT_MARKER.test(line));
    if (conflict !== -1) return this.#refuse(conflict + 1, "a merge conflict marker was left in");
    const fence = lines.findIndex((line) => line.startsWith("```"));
    if (fence !== -1) return this.#refuse(fence + 1, "a Markdown code fence was pasted in");
    try {
      const documents = yaml.loadAll(this.#text, null, { schema: SCHEMA, json: true });
      const [first, second] = documents.filter((document) => document !== null);
      if (second === undefined) return first;
      const separator = lines.findLastIndex((line) => line.startsWith("---"));
      return this.#refuse(Math.max(1, separator + 1), '"---" starts a second YAML document');
    } catch (error) {
      if (!(error instanceof yaml.YAMLException)) throw error;
      const tab = lines.findIndex((line) => /^ *\t\s*[^\s#]/.test(line));
      if (tab !== -1) return this.#refuse(tab + 1, "indent with spaces, not tabs");
      const line = Math.min(lines.length, (error.mark?.line ?? 0) + 1);
      return this.#refuse(line, `not valid YAML: ${restore(error.reason)}`);
    }
  }

  #refuse(line: number, cause: string): undefined {
    this.problems.push({ file: this.#file, line, cause });
  }

  #counted<Item>(items: Item[]): Item[] {
    if (this.#entries > MAX_ENTRIES) return [];
    this.#entries += items.length;
    if (this.#entries <= MAX_ENTRIES) return items;
    this.#refuse(1, `the file has more than ${plural(MAX_ENTRIES, "name")} and keys`);
    return [];
  }
}

export function quote(text: string): string {
  return `"${shorten(text.replace(/\p{C}/gu, "?"), 60)}"`;
}

function describe(value: unknown): string {
  if (typeof value === "string")
    return `the text ${quote(restore(value.slice(0, MAX_NAME_LENGTH)))}`;
  return Array.isArray(value) ? "a list" : "a map";
}

function isEmpty(value: unknown): value is null | undefined {
  return value == null || (typeof value === "string" && /^(~|null|)$/i.test(value));
}

function restore(text: string): string {
  return text.replaceAll(AT_SIGN, "@");
}
