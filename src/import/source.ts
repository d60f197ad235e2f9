import yaml from "js-yaml";
import { CONFIG_YAML, isMapping, sizeProblem } from "../config/layers.ts";
import { describeProblem, syntaxProblem } from "../text/yaml.ts";
import { type KeyPath, lineFinder } from "../text/yaml-lines.ts";

export interface Place {
  file: string;
  line: number;
  key: string;
}

export interface Leftover {
  reason: string;
  node: Node;
}

/** A value with a tag of Zuul's, such as `!inherit`. */
class Tagged {
  readonly tag: string | undefined;
  readonly value: unknown;

  constructor(tag: string | undefined, value: unknown) {
    this.tag = tag;
    this.value = value;
  }
}

const SCHEMA = CONFIG_YAML.extend(
  (["scalar", "sequence", "mapping"] as const).map(
    (kind) =>
      new yaml.Type("!", { kind, multi: true, construct: (data, tag) => new Tagged(tag, data) }),
  ),
);

const UNKNOWN = "Bowsprit has no such setting.";

/** A parsed file. Throws if it is not YAML. */
export class Source {
  readonly name: string;
  readonly root: Node;
  /** Prow and Zuul take the last of a repeated key. This is the line of the first repeat. */
  readonly repeatedKeyLine: number | undefined;
  readonly #text: string;
  #findLine: ((path: KeyPath) => number) | undefined;

  constructor(name: string, text: string) {
    this.name = name;
    this.#text = text;
    const strict = this.#load(false);
    const isRepeat = "cause" in strict && strict.cause === "duplicated mapping key";
    this.repeatedKeyLine = isRepeat ? strict.line : undefined;
    const loaded = isRepeat ? this.#load(true) : strict;
    if ("cause" in loaded) throw new Error(describeProblem({ file: name, ...loaded }));
    this.root = new Node(this, [], loaded.value);
  }

  lineOf(path: KeyPath): number {
    this.#findLine ??= lineFinder(this.#text);
    return this.#findLine(path);
  }

  #load(json: boolean): { value: unknown } | { line: number; cause: string } {
    try {
      const documents = yaml.loadAll(this.#text, null, { schema: SCHEMA, json });
      const [value, second] = documents.filter((document) => document !== null);
      const cause = second === undefined ? sizeProblem(value) : '"---" starts a second document';
      return cause ? { line: 1, cause } : { value };
    } catch (error) {
      return syntaxProblem(this.name, this.#text, error);
    }
  }
}

/**
 * A value in a file that remembers whether it was read. All that was not is reported, so an
 * importer cannot lose a key by not knowing it. A key that is absent is a node with no value.
 */
export class Node {
  readonly source: Source;
  readonly tag: string | undefined;
  /** Looking at this does not count as reading it. */
  readonly raw: unknown;
  readonly #path: KeyPath;
  #children: Map<string, Node> | undefined;
  #isRead = false;
  #dropped: string | undefined;
  #restReason: string | undefined;

  constructor(source: Source, path: KeyPath, value: unknown) {
    this.source = source;
    this.#path = path;
    this.tag = value instanceof Tagged ? value.tag : undefined;
    this.raw = (value instanceof Tagged ? value.value : value) ?? undefined;
  }

  get key(): string {
    return String(this.#path.at(-1) ?? "");
  }

  get isSet(): boolean {
    return this.raw !== undefined;
  }

  /** An item of a list goes by its text, or else by the list's key. */
  get place(): Place {
    const isItem = typeof this.#path.at(-1) === "number";
    const listKey = String(this.#path.findLast((step) => typeof step === "string") ?? "");
    const key = isItem && typeof this.raw === "string" ? this.raw : listKey;
    return { file: this.source.name, line: this.source.lineOf(this.#path), key };
  }

  get(key: string): Node {
    const found = isMapping(this.raw) ? this.#open().get(key) : undefined;
    return found ?? new Node(this.source, [...this.#path, key], undefined);
  }

  fields(): Node[] {
    return isMapping(this.raw) ? [...this.#open().values()] : [];
  }

  /** A single value counts as a list of one. */
  items(): Node[] {
    if (Array.isArray(this.raw)) return [...this.#open().values()];
    return this.isSet ? [this] : [];
  }

  text(): string | undefined {
    const { raw } = this;
    const isText = typeof raw === "string" || typeof raw === "number";
    return this.#read(isText ? String(raw) : undefined, "text");
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.text() ?? []);
  }

  number(): number | undefined {
    const value = typeof this.raw === "string" && this.raw.trim() ? Number(this.raw) : this.raw;
    return this.#read(Number.isFinite(value) ? Number(value) : undefined, "a number");
  }

  /** Prow and Zuul read YAML 1.1, where `yes` and `off` are booleans. */
  flag(): boolean | undefined {
    const text = typeof this.raw === "string" || typeof this.raw === "boolean" ? `${this.raw}` : "";
    const isTrue = /^(true|yes|on)$/i.test(text);
    return this.#read(isTrue || /^(false|no|off)$/i.test(text) ? isTrue : undefined, "a boolean");
  }

  /** Counts all of it as read: it is carried over, or is no concern of this repository. */
  accept(): void {
    this.#isRead = true;
  }

  /** Bowsprit always behaves as this value says. Any other is reported. */
  expect(value: boolean | string, otherwise = UNKNOWN): void {
    const actual = typeof value === "boolean" ? this.flag() : this.text();
    if (actual !== value) this.drop(otherwise);
  }

  drop(reason: string): void {
    this.#dropped ??= reason;
  }

  /** What to say of whatever is left unread below this. */
  explainRest(reason: string): this {
    this.#restReason = reason;
    return this;
  }

  leftovers(inherited = UNKNOWN): Leftover[] {
    const isEmpty = typeof this.raw === "object" && Object.keys(this.raw ?? {}).length === 0;
    if (!this.isSet || isEmpty || this.raw === "") return [];
    if (this.#dropped) return [{ reason: this.#dropped, node: this }];
    if (this.#isRead) return [];
    const reason = this.#restReason ?? inherited;
    if (!this.#children) return [{ reason, node: this }];
    return [...this.#children.values()].flatMap((child) => child.leftovers(reason));
  }

  #read<Value>(value: Value | undefined, wanted: string): Value | undefined {
    if (value === undefined) this.drop(`This is not ${wanted}, so it could not be read.`);
    else this.accept();
    return value;
  }

  #open(): Map<string, Node> {
    this.#children ??= new Map(
      Object.entries(Object(this.raw)).map(([key, value]) => {
        const step = Array.isArray(this.raw) ? Number(key) : key;
        return [key, new Node(this.source, [...this.#path, step], value)];
      }),
    );
    return this.#children;
  }
}
