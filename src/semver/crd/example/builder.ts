import { childOf, MAP_VALUE, type Schema } from "../model.ts";
import { canonical, distinct, isObject, type JsonObject, omit, same } from "../values.ts";
import { type Clues, cluesFor, mentions, scalars } from "./clues.ts";
import { ANYTHING, effective, type Path, schemaUnder, valueAt, withValueAt } from "./resource.ts";
import type { Failure, Validator } from "./validate.ts";

const MAX_TRIES = 400;
const MAX_CHOICES = 12;
/** For each field, where the clues name none. */
const MAX_BLIND_EDITS = 2;
const MAX_LIST_LENGTH = 70;

interface Candidate {
  value: unknown;
  failures: Failure[];
  /** The lowest is edited first. */
  rank: number;
}

/** Makes values that a schema accepts, by editing a minimal one along the clues of its failures. */
export class Builder {
  readonly #validator: Validator;
  readonly #verdicts = new Map<Schema, Map<unknown, boolean>>();
  readonly #smallest = new Map<Schema, unknown>();

  constructor(validator: Validator) {
    this.#validator = validator;
  }

  /** A small value that is valid, or as near as could be found. */
  smallest(schema: Schema): unknown {
    if (!this.#smallest.has(schema)) {
      const seed = this.#seed(effective(schema));
      const isValid = this.#validator.failures(schema, seed).length === 0;
      const [valid = seed] = isValid ? [] : this.validValues(schema, seed, []);
      this.#smallest.set(schema, valid);
    }
    return this.#smallest.get(schema);
  }

  #seed(schema: Schema): unknown {
    if (schema.type === "array") return this.#extended(schema, [], schema.minItems ?? 0);
    if (schema.type !== "object" && !schema.properties)
      return this.#choices(schema, [], 1).next().value ?? "";
    const fields = (schema.required ?? []).flatMap((name): [string, unknown][] => {
      const child = schemaUnder(schema, name) ?? ANYTHING;
      return child.default === undefined ? [[name, this.smallest(child)]] : [];
    });
    return Object.fromEntries(fields);
  }

  /** The valid values near `start`, nearest first, among those that are `allowed`. */
  *validValues(
    schema: Schema,
    start: unknown,
    clues: Clues,
    allowed: (value: unknown) => boolean = () => true,
  ): Generator {
    const seen = new Set<string>();
    const queue: Candidate[] = [];
    const timesFailed = new Map<string, number>();
    for (let batch: Iterable<unknown> = [start]; ;) {
      for (const value of batch) {
        this.#validator.spend();
        const text = canonical(value);
        if (seen.has(text) || !allowed(value)) continue;
        if (seen.add(text).size > MAX_TRIES) return;
        const failures = this.#validator.failures(schema, value);
        if (failures.length === 0) yield value;
        // A value that fails in a new way is more likely to lead somewhere.
        const way = failures.map(({ check }) => check).join();
        const repeats = timesFailed.get(way) ?? 0;
        if (way) timesFailed.set(way, repeats + 1);
        queue.push({ value, failures, rank: failures.length + repeats });
      }
      const best = queue.sort((a, b) => a.rank - b.rank).shift();
      if (!best) return;
      batch = this.edits(schema, best.value, [...best.failures.flatMap(cluesIn), ...clues]);
    }
  }

  /** Puts a value at a path, inside the least that its ancestors need to be valid. */
  enclose(schema: Schema, [key, ...rest]: Path, value: unknown): unknown {
    if (key === undefined) return value;
    const inner = this.enclose(schemaUnder(schema, key) ?? ANYTHING, rest, value);
    const start = withValueAt(this.smallest(schema), [key], inner);
    const holds = (parent: unknown): boolean => same(valueAt(parent, [key, ...rest]), value);
    const [valid = start] = this.validValues(schema, start, [], holds);
    return valid;
  }

  /** The values that are one step away. */
  *edits(declared: Schema, value: unknown, clues: Clues): Generator {
    const schema = effective(declared);
    if (Array.isArray(value)) yield* this.#listEdits(schema, value, clues);
    else if (isObject(value)) yield* this.#objectEdits(schema, value, clues);
    else yield* this.#choices(schema, clues, MAX_CHOICES);
  }

  *#choices(schema: Schema, clues: Clues, most: number): Generator {
    const verdicts = this.#verdicts.getOrInsert(schema, new Map());
    const chosen = new Set<unknown>();
    for (const value of scalars(schema, clues)) {
      if (!verdicts.has(value))
        verdicts.set(value, this.#validator.failures(schema, value).length === 0);
      if (!verdicts.get(value) || chosen.has(value)) continue;
      yield value;
      if (chosen.add(value).size >= most) return;
    }
  }

  *#objectEdits(schema: Schema, object: JsonObject, clues: Clues): Generator {
    const declared = Object.keys(schema.properties ?? {});
    const mentioned = declared.filter((name) => mentions(clues, name));
    const isMap = childOf(schema, MAP_VALUE) !== undefined;
    const freeKeys = isMap
      ? [
          "example",
          `key${Object.keys(object).length}`,
          ...clues.filter((clue) => typeof clue === "string"),
        ]
      : [];
    for (const size of isMap ? sizesIn(clues) : []) {
      const value = this.smallest(childOf(schema, MAP_VALUE) ?? ANYTHING);
      yield Object.fromEntries(Array.from({ length: size }, (_, index) => [`key${index}`, value]));
    }
    // A check that names no field, such as `self == oldSelf`, is about all of them.
    const names =
      mentioned.length > 0 ? mentioned : [...Object.keys(object), ...declared.slice(0, 3)];
    for (const name of distinct([...names, ...freeKeys])) {
      const child = schemaUnder(schema, name) ?? ANYTHING;
      const isSet = Object.hasOwn(object, name);
      const current = isSet ? object[name] : this.smallest(child);
      yield isSet ? omit(object, [name]) : { ...object, [name]: current };
      if (!isSet && typeof current === "object" && !Array.isArray(current)) continue;
      let editsLeft = mentioned.length > 0 || isMap ? Infinity : MAX_BLIND_EDITS;
      for (const edited of this.edits(child, current, clues)) {
        yield { ...object, [name]: edited };
        if (--editsLeft === 0) break;
      }
    }
  }

  *#listEdits(schema: Schema, list: unknown[], clues: Clues): Generator {
    const item = schemaUnder(schema, 0) ?? ANYTHING;
    const last = list.at(-1) ?? this.smallest(item);
    yield [...list, last];
    for (const length of sizesIn([list.length + 1, ...clues]))
      yield this.#extended(schema, list, length);
    if (list.length === 0) return;
    yield list.slice(0, -1);
    for (const edited of this.edits(item, last, clues)) {
      yield list.with(-1, edited);
      if (list.length === 1) yield [last, edited];
    }
  }

  /** Lengthens a list, with different items where its type needs them. */
  #extended(schema: Schema, list: unknown[], length: number): unknown[] {
    if (length <= list.length || length > MAX_LIST_LENGTH) return list;
    const item = schemaUnder(schema, 0) ?? ANYTHING;
    const first = this.smallest(item);
    const [key] = schema["x-kubernetes-list-map-keys"] ?? [];
    const path = key === undefined ? [] : [key];
    const identity = key === undefined ? item : (schemaUnder(item, key) ?? ANYTHING);
    const isUnique = (schema["x-kubernetes-list-type"] ?? "atomic") !== "atomic";
    const numbered = Array.from({ length }, (_, index) =>
      identity.type === "string" ? `a${index}` : index,
    );
    const taken = new Set(list.map((each) => valueAt(each, path)));
    const fresh = (isUnique ? [...this.#choices(identity, numbered, length)] : [])
      .filter((choice) => !taken.has(choice))
      .map((choice) => withValueAt(first, path, choice));
    return [...list, ...fresh, ...Array.from({ length }, () => first)].slice(0, length);
  }
}

function sizesIn(clues: Clues): number[] {
  const numbers = distinct(clues.filter((clue) => typeof clue === "number"));
  return numbers.filter((size) => Number.isInteger(size) && size > 0 && size <= MAX_LIST_LENGTH);
}

function cluesIn({ at, schema, check }: Failure): Clues {
  return [...at.filter((key) => typeof key === "string"), ...cluesFor(schema, check)];
}
