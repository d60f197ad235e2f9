import {
  basicName,
  elementOf,
  isExported,
  type Named,
  named,
  type Signature,
  type Struct,
  type Type,
  type TypeDeclaration,
  type Unknown,
} from "../model.ts";
import { evaluate } from "../types/constants.ts";
import { comparability, type Members, typeSetOf } from "../types/members.ts";
import { identity } from "../types/print.ts";
import { idOf, type Scope } from "../types/scope.ts";
import { isFormula, showValue, type Value } from "../types/values.ts";

/** "maybe" is for what another module's source would settle. */
export type Answer = "yes" | "maybe" | "no";

export interface Sides {
  old: Scope;
  next: Scope;
  /** The package whose API is compared. */
  home: string;
  /** Whether a package is one that clients cannot import. */
  isHidden: (pkg: string) => boolean;
  /** Whether the change may reach the types of a hidden package. */
  isAffected: (pkg: string) => boolean;
}

/** A defined type of the base, and what stands for it in the head. */
export interface Pair {
  old: TypeDeclaration;
  next: Type;
}

export function all(answers: Answer[]): Answer {
  return (["no", "maybe"] as const).find((answer) => answers.includes(answer)) ?? "yes";
}

export function some(answers: Answer[]): Answer {
  return (["yes", "maybe"] as const).find((answer) => answers.includes(answer)) ?? "no";
}

export function sameValue(old: Value, next: Value): Answer {
  if (showValue(old) === showValue(next)) return "yes";
  return isFormula(old) || isFormula(next) ? "maybe" : "no";
}

/** Values seldom decide a call's type, and often change. Their types do, if it is generic. */
function sameArguments({ given: old = [] }: Unknown, { given: next = [] }: Unknown): Answer {
  return old.some((type, index) => type && next[index] && type !== next[index]) ? "maybe" : "yes";
}

/**
 * Says whether a type of the base and one of the head are the same to a client. A type that clients
 * cannot name may be renamed or moved, so it is paired with the first type found in its place.
 */
export class Correspondence {
  /** Grows as types are matched. Each pair's contents have yet to be compared. */
  readonly pairs = new Map<string, Pair>();
  readonly #sides: Sides;
  readonly #open = new Set<string>();

  constructor(sides: Sides) {
    this.#sides = sides;
  }

  match(oldWritten: Type, nextWritten: Type): Answer {
    const sides = this.#sides;
    if (oldWritten.kind === "named" && nextWritten.kind === "named") {
      const [one, other] = [sides.old.qualify(oldWritten), sides.next.qualify(nextWritten)];
      if (idOf(one) === idOf(other) && this.#isJudgedElsewhere(one))
        return this.matchAll(one.args, other.args);
    }
    const [old, next] = [sides.old.resolve(oldWritten), sides.next.resolve(nextWritten)];
    if (old.kind === "named") return this.#matchNamed(old, next);
    if (old.kind === "composite" && next.kind === "composite")
      return old.form === next.form ? this.matchAll(old.parts, next.parts) : "no";
    if (old.kind === "func" && next.kind === "func")
      return all([this.matchAll(old.constraints, next.constraints), this.matchCalls(old, next)]);
    if (old.kind === "struct" && next.kind === "struct") return this.#matchStructs(old, next);
    if (old.kind === "interface" && next.kind === "interface")
      return this.#matchInterfaces(old, next);
    if (old.kind === "array" && next.kind === "array") {
      const lengths = [evaluate(sides.old, old.length), evaluate(sides.next, next.length)] as const;
      return all([
        sameValue(lengths[0].value, lengths[1].value),
        this.match(old.element, next.element),
      ]);
    }
    if (old.kind === "param" && next.kind === "param")
      return old.index === next.index ? "yes" : "no";
    if (old.kind === "unknown" && next.kind === "unknown" && old.origin === next.origin)
      return sameArguments(old, next);
    return this.#differ(old, next);
  }

  /** Lists of unequal length pair nothing, since their places no longer line up. */
  matchAll(old: Type[], next: Type[]): Answer {
    if (old.length !== next.length) return "no";
    return all(old.map((type, index) => this.match(type, next[index] as Type)));
  }

  matchCalls(old: Signature, next: Signature): Answer {
    return all([this.matchAll(old.params, next.params), this.matchAll(old.results, next.results)]);
  }

  /** Whether every type argument that the old unions admit, the new ones do. */
  stillAdmits(old: Members, next: Members): Answer {
    return this.#implies(old.unions, next.unions, this.#sides.old, (a, b) => this.match(a, b));
  }

  admitsNoMore(old: Members, next: Members): Answer {
    return this.#implies(next.unions, old.unions, this.#sides.next, (a, b) => this.match(b, a));
  }

  #implies(
    given: Type[][],
    wanted: Type[][],
    scope: Scope,
    same: (a: Type, b: Type) => Answer,
  ): Answer {
    const covers = (wide: Type, narrow: Type): Answer => {
      const [exact, approximate] = [elementOf(narrow, "~"), elementOf(wide, "~")];
      if (wide.kind === "named" && wide.name === "comparable")
        return comparability(scope, exact ?? narrow) ? "yes" : "no";
      if (approximate) return same(scope.underlying(exact ?? narrow), approximate);
      return same(narrow, wide);
    };
    const isWithin = (narrow: Type[], wide: Type[]): Answer =>
      all(narrow.map((term) => some(wide.map((each) => covers(each, term)))));
    return all(wanted.map((wide) => some(given.map((narrow) => isWithin(narrow, wide)))));
  }

  /** Only what such a constraint admits can matter to a client, so it is never paired. */
  isPrivate(constraint: Type): boolean {
    return constraint.kind === "named" && !this.#canBeNamed(this.#sides.old.qualify(constraint));
  }

  #canBeNamed({ pkg, name }: Named): boolean {
    return (
      pkg === "" || (isExported(name) && (pkg === this.#sides.home || !this.#sides.isHidden(pkg)))
    );
  }

  /** A change to such a type is reported where it is declared, and not at each use. */
  #isJudgedElsewhere(type: Named): boolean {
    const { home, isAffected } = this.#sides;
    return this.#canBeNamed(type) || (type.pkg !== home && !isAffected(type.pkg));
  }

  #matchNamed(old: Named, next: Type): Answer {
    const sides = this.#sides;
    const declaration = sides.old.declarationOf(old);
    const isSameName = next.kind === "named" && idOf(old) === idOf(next);
    if (isSameName && (!declaration || this.#isJudgedElsewhere(old)))
      return this.matchAll(old.args, next.args);
    if (!declaration) return this.#differ(old, next);
    const isGeneric = old.args.length > 0 && next.kind === "named";
    const origin = isGeneric ? named(next.pkg, next.name) : next;
    const id = idOf(old);
    let counterpart = this.pairs.get(id)?.next;
    if (this.#canBeNamed(old)) counterpart = sides.next.resolve(named(old.pkg, old.name));
    if (!counterpart) {
      // A type that stays was not renamed, and other packages of the API may still want it.
      const stayed = old.pkg !== sides.home && sides.next.declarationOf(old);
      if (stayed && !this.#isSame(sides.next.resolve(old), origin, isGeneric)) return "no";
      const isUnwrapped = basicName(next) && basicName(sides.old.underlying(old));
      if (!isUnwrapped && !sides.next.declarationOf(next)) return this.#differ(old, next);
      this.pairs.set(id, { old: declaration, next: origin });
    } else if (!this.#isSame(counterpart, origin, isGeneric)) {
      const hasMovedOut = sides.next.declarationOf(old) && sides.next.isOpaque(counterpart);
      return hasMovedOut && sides.next.isOpaque(next) ? "maybe" : "no";
    }
    return isGeneric ? this.matchAll(old.args, next.args) : "yes";
  }

  #isSame(one: Type, other: Type, ignoreArguments: boolean): boolean {
    const bare = ignoreArguments && one.kind === "named" ? named(one.pkg, one.name) : one;
    return identity(this.#sides.next, bare) === identity(this.#sides.next, other);
  }

  /** Types that look different are the same if another module declares one an alias of the other. */
  #differ(old: Type, next: Type): Answer {
    const sides = this.#sides;
    const mayStandFor = (scope: Scope, type: Type, otherScope: Scope, other: Type): boolean => {
      if (type.kind !== "named") return type.kind === "unknown";
      // The standard library's aliases are known, and no dependency can name a type of ours.
      if (!scope.isOpaque(type) || !/^[^/]*[.?]/.test(type.pkg)) return false;
      if (other.kind === "named")
        return !otherScope.declarationOf(other) || !other.pkg.includes(".");
      const isWrapper =
        other.kind === "composite" && identity(otherScope, other).includes(idOf(type));
      return other.kind !== "param" && !isWrapper;
    };
    const isOpen =
      mayStandFor(sides.old, old, sides.next, next) ||
      mayStandFor(sides.next, next, sides.old, old);
    return isOpen ? "maybe" : "no";
  }

  #matchStructs(old: Struct, next: Struct): Answer {
    const layout = ({ fields }: Struct): string =>
      JSON.stringify(
        fields.map(({ name, isEmbedded, tag }) => [
          isEmbedded && !isExported(name) ? "" : name,
          isEmbedded,
          tag,
        ]),
      );
    const types = ({ fields }: Struct): Type[] => fields.map(({ type }) => type);
    return layout(old) === layout(next) ? this.matchAll(types(old), types(next)) : "no";
  }

  #matchInterfaces(oldType: Type, nextType: Type): Answer {
    const sides = this.#sides;
    // A method may mention the very interface that embeds it.
    const id = `${identity(sides.old, oldType)} ${identity(sides.next, nextType)}`;
    if (this.#open.has(id)) return "yes";
    this.#open.add(id);
    const [old, next] = [typeSetOf(sides.old, oldType), typeSetOf(sides.next, nextType)];
    const keys = (map: Map<string, unknown>): string => [...map.keys()].sort().join();
    const methods = [...old.byName].flatMap(([name, { type }]) => {
      const other = next.byName.get(name);
      return other ? this.match(type, other.type) : [];
    });
    this.#open.delete(id);
    if (keys(old.opaque) !== keys(next.opaque)) return all([...methods, "maybe"]);
    if (keys(old.byName) !== keys(next.byName)) return "no";
    return all([...methods, this.stillAdmits(old, next), this.admitsNoMore(old, next)]);
  }
}
