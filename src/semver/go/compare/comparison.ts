import type { Place, Type } from "../model.ts";
import type { GoRuleId } from "../rules.ts";
import { type Members, typeSetOf } from "../types/members.ts";
import { display, identity } from "../types/print.ts";
import { type Answer, all, Correspondence, type Sides } from "./correspondence.ts";

/** Something in the API, and where each side declares it. */
export interface Subject {
  path: string;
  old?: Place;
  next?: Place;
  /** Set for a promoted member, whose change the type that declares it may report too. */
  isPromoted?: boolean;
}

export interface Details {
  unproven?: boolean;
  before?: string;
  after?: string;
  /** What identifies the change, where `before` and `after` depend on spelling. */
  meaning?: unknown;
}

export interface Finding extends Subject, Details {
  rule: GoRuleId;
  pkg: string;
}

/** The comparison of one package on one platform. */
export class Comparison {
  readonly findings: Finding[] = [];
  readonly sides: Sides;
  readonly types: Correspondence;

  constructor(sides: Sides) {
    this.sides = sides;
    this.types = new Correspondence(sides);
  }

  report(rule: GoRuleId, subject: Subject, details: Details = {}): void {
    this.findings.push({ rule, pkg: this.sides.home, ...subject, ...details });
  }

  /** As written, unless that would not show the difference. */
  describe(old: Type | undefined, next: Type | undefined): Details {
    const { sides } = this;
    const meaning = [old && identity(sides.old, old), next && identity(sides.next, next)];
    const written = [
      old && display(sides.old, old, sides.home),
      next && display(sides.next, next, sides.home),
    ];
    const [before, after] = written[0] === written[1] ? meaning : written;
    return { before, after, meaning };
  }

  /** Reports a change unless the answer is yes. */
  require(answer: Answer, rule: GoRuleId, subject: Subject, [old, next]: [Type, Type]): void {
    if (answer === "yes") return;
    this.report(rule, subject, { ...this.describe(old, next), unproven: answer === "maybe" });
  }

  compareTypes(subject: Subject, old: Type, next: Type): void {
    this.require(this.types.match(old, next), "go-type-changed", subject, [old, next]);
  }

  compareSignatures(subject: Subject, old: Type, next: Type): void {
    const isPlain = old.kind !== "func" || next.kind !== "func";
    const answer = isPlain ? this.types.match(old, next) : this.types.matchCalls(old, next);
    this.require(answer, "go-signature-changed", subject, [old, next]);
    if (!isPlain && answer !== "no")
      this.compareConstraints(subject, old.constraints, next.constraints);
  }

  compareConstraints(subject: Subject, old: Type[], next: Type[]): void {
    if (old.length !== next.length) {
      const details = { before: String(old.length), after: String(next.length) };
      this.report("go-type-parameters-changed", subject, details);
      return;
    }
    for (const [index, before] of old.entries()) {
      const after = next[index] as Type;
      if (!this.types.isPrivate(before) && this.types.match(before, after) === "yes") continue;
      const [one, other] = [typeSetOf(this.sides.old, before), typeSetOf(this.sides.next, after)];
      const admits = this.#asksNoMore(one, other);
      this.require(admits, "go-constraint-tightened", subject, [before, after]);
      const isLooser =
        one.byName.size + one.opaque.size > other.byName.size + other.opaque.size ||
        this.types.admitsNoMore(one, other) !== "yes";
      if (admits === "yes" && isLooser)
        this.report("go-constraint-loosened", subject, this.describe(before, after));
    }
  }

  #asksNoMore(old: Members, next: Members): Answer {
    const methods = [...next.byName].map(([name, { type }]) => {
      const earlier = old.byName.get(name);
      return earlier ? this.types.match(earlier.type, type) : "no";
    });
    const answer = all([...methods, this.types.stillAdmits(old, next)]);
    if (answer === "no") return old.opaque.size > 0 ? "maybe" : "no";
    return [...next.opaque.keys()].every((id) => old.opaque.has(id)) ? answer : "maybe";
  }
}
