import { childOf, fieldPath, ITEM, MAP_VALUE, type Schema, type Step } from "../model.ts";
import type { Keys } from "../read/lines.ts";
import type { CrdRuleId } from "../rules.ts";
import { canonical, same, without } from "../values.ts";

export interface Detail {
  before?: unknown;
  after?: unknown;
  /** What identifies the change, where `before` and `after` say too little or too much. */
  meaning?: unknown;
  /** Settles a rule that is otherwise unproven. */
  proven?: boolean;
  /** Values of the field that the change may refuse. */
  suspects?: unknown[];
  /** Names the check that would refuse them, as `example/validate.ts` does. */
  check?: string;
}

export interface Finding extends Detail {
  rule: CrdRuleId;
  path: string;
  /** Where it is in the head's CRD. */
  keys: Keys;
  version?: string;
  /** Where it is in an object, for a change to a schema. */
  steps?: readonly Step[];
}

/** A finding outside the schemas, whose path is that of the key in the CRD. */
export function finding(rule: CrdRuleId, keys: Keys, detail: Detail = {}): Finding {
  const path = keys.filter((key) => typeof key === "string").join(".") || ".";
  return { rule, keys, path, ...detail };
}

/** One place in the schemas of both sides. */
export class Site {
  readonly old: Schema;
  readonly next: Schema;
  readonly steps: readonly Step[];
  readonly #keys: Keys;
  readonly #findings: Finding[];

  constructor(old: Schema, next: Schema, steps: readonly Step[], keys: Keys, findings: Finding[]) {
    this.old = old;
    this.next = next;
    this.steps = steps;
    this.#keys = keys;
    this.#findings = findings;
  }

  child(step: Step): Site {
    const keys =
      step === ITEM
        ? ["items"]
        : step === MAP_VALUE
          ? ["additionalProperties"]
          : ["properties", step];
    return new Site(
      childOf(this.old, step) ?? {},
      childOf(this.next, step) ?? {},
      [...this.steps, step],
      [...this.#keys, ...keys],
      this.#findings,
    );
  }

  map(change: (schema: Schema) => Schema): Site {
    return new Site(change(this.old), change(this.next), this.steps, this.#keys, this.#findings);
  }

  report(rule: CrdRuleId, at: Keys, detail: Detail): void {
    const { steps } = this;
    const keys = [...this.#keys, ...at];
    this.#findings.push({ rule, path: fieldPath(steps), keys, steps, ...detail });
  }

  /** Reports a keyword with its value on each side. */
  reportKeyword(rule: CrdRuleId, keyword: string, detail: Detail = {}): void {
    const [before, after] = [this.old, this.next].map((schema) => {
      const value = schema[keyword as keyof Schema];
      return value === undefined ? undefined : `${keyword}: ${canonical(value)}`;
    });
    this.report(rule, [keyword], { before, after, check: keyword, ...detail });
  }
}

/** For lists that are sets: whether they hold the same and are only written differently. */
export function onlyReordered<T>(
  old: readonly T[],
  next: readonly T[],
  identify: (item: T) => string = canonical,
): boolean {
  const [before, after] = [old.map((item) => identify(item)), next.map((item) => identify(item))];
  return (
    !same(before, after) && without(before, after).length + without(after, before).length === 0
  );
}
