/** Every change to a row keeps what it replaced, so that a lagging read can see the past. */
interface Change {
  at: number;
  /** Undefined if the row did not exist before. */
  before: object | undefined;
}

export interface Row {
  readonly deleted?: boolean;
}

const changes = new WeakMap<Row, Change[]>();

export function created<T extends Row>(row: T): T {
  changes.set(row, [{ at: performance.now(), before: undefined }]);
  return row;
}

export function change<T extends Row>(row: T, patch: Partial<NoInfer<T>>): void {
  const before = Object.fromEntries(Object.keys(patch).map((key) => [key, row[key as keyof T]]));
  changes.get(row)?.push({ at: performance.now(), before });
  Object.assign(row, patch);
}

/** A value, and since when it held, in milliseconds on the sandbox's own steady clock. */
export interface Dated<T> {
  at: number;
  value: T;
}

/** Every value that a field has had, oldest first. */
export function valuesOf<T extends Row, Key extends keyof T>(row: T, key: Key): Dated<T[Key]>[] {
  const values: Dated<T[Key]>[] = [];
  let value = row[key];
  for (const { at, before } of (changes.get(row) ?? []).toReversed()) {
    if (before && (!(key in before) || (before as T)[key] === value)) continue;
    values.unshift({ at, value });
    if (before) value = (before as T)[key];
  }
  return values;
}

/** The world at one moment. */
export class View {
  readonly #at: number;

  constructor(at: number) {
    this.#at = at;
  }

  earlier(ms: number): View {
    return ms > 0 ? new View(Math.min(this.#at, performance.now()) - ms) : this;
  }

  /** The row itself if it has not changed since, or else a copy that must not be written to. */
  see<T extends Row>(row: T | undefined): T | undefined {
    if (!row) return undefined;
    const history = changes.get(row) ?? [];
    const undone = history.slice(history.findLastIndex(({ at }) => at <= this.#at) + 1).reverse();
    if (undone.some(({ before }) => !before)) return undefined;
    const seen =
      undone.length > 0
        ? (Object.assign({}, row, ...undone.map(({ before }) => before)) as T)
        : row;
    return seen.deleted ? undefined : seen;
  }

  all<T extends Row>(rows: Iterable<T>): T[] {
    if (this.#at === Infinity) return [...rows].filter((row) => !row.deleted);
    return [...rows].map((row) => this.see(row)).filter((row) => row !== undefined);
  }
}

export const present = new View(Infinity);
