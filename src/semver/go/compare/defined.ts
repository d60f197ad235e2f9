import { basicName, elementOf, named, type Type, type TypeDeclaration } from "../model.ts";
import { comparability, membersOf, typeSetOf } from "../types/members.ts";
import { display } from "../types/print.ts";
import type { Comparison, Subject } from "./comparison.ts";
import type { Pair } from "./correspondence.ts";
import { compareInterfaces, compareMembers } from "./members.ts";

/** In each family, a type holds all the values of those before it, on 32 and 64 bits alike. */
const NUMBERS = [
  ["int8", "int16", "int32", "int", "int64"],
  ["uint8", "uint16", "uint32", "uint", "uint64"],
  ["float32", "float64"],
  ["complex64", "complex128"],
];

/** A declared type, with its own parameters as arguments. */
export function generic({ pkg, name, constraints }: TypeDeclaration): Type {
  const parameter = (_: Type, index: number): Type => ({
    kind: "param",
    index,
    name: `T${index + 1}`,
  });
  return named(pkg, name, constraints.map(parameter));
}

/** Compares what a defined type is made of, and its methods. */
export function compareDefined(comparison: Comparison, path: string, pair: Pair): void {
  const { sides } = comparison;
  const next = sides.next.resolve(pair.next);
  const [written, declaration] = [pair.next, next].map((type) => sides.next.declarationOf(type));
  const subject = { path, old: pair.old.at, next: (declaration ?? written)?.at };
  if (sides.next.isOpaque(next)) {
    comparison.report("go-type-moved-out", subject, comparison.describe(undefined, next));
    return;
  }
  if (next.kind !== "named") {
    comparison.require("no", "go-type-changed", subject, [generic(pair.old), next]);
    return;
  }
  const isInstance = next.args.length > 0;
  const constraints = (isInstance ? written : declaration)?.constraints ?? [];
  if (!written?.isAlias || written.constraints.length === pair.old.constraints.length)
    comparison.compareConstraints(subject, pair.old.constraints, constraints);
  const old = named(pair.old.pkg, pair.old.name);
  const [before, after] = [sides.old.underlying(old), sides.next.underlying(next)];
  const members = [membersOf(sides.old, old), membersOf(sides.next, next)] as const;
  if (before.kind === "interface" && after.kind === "interface") {
    compareInterfaces(comparison, subject, ...members, [before, after]);
    return;
  }
  if (before.kind === "struct" && after.kind === "struct")
    compareComparability(comparison, subject, [before, after], constraints);
  else if (
    !compareUnderlying(
      comparison,
      subject,
      [pair.old.type, before],
      [declaration?.type ?? next, after],
    )
  )
    return;
  compareMembers(comparison, subject, ...members);
}

/** Whether the two are alike enough for their members to be worth comparing. */
function compareUnderlying(
  comparison: Comparison,
  subject: Subject,
  [oldWritten, old]: [Type, Type],
  [nextWritten, next]: [Type, Type],
): boolean {
  const { sides, types } = comparison;
  const details = (): object => comparison.describe(old, next);
  const isWider = NUMBERS.some((family) => {
    const from = family.indexOf(basicName(old) ?? "");
    return from >= 0 && family.indexOf(basicName(next) ?? "") > from;
  });
  const [directed, undirected] = [elementOf(old, "<-chan", "chan<-"), elementOf(next, "chan")];
  if (isWider) comparison.report("go-number-widened", subject, details());
  else if (directed && undirected && types.match(directed, undirected) === "yes")
    comparison.report("go-channel-widened", subject, details());
  else {
    const answer = types.match(old, next);
    // Two different names may still have the same underlying type.
    const isOpen = answer === "no" && (sides.old.isOpaque(old) || sides.next.isOpaque(next));
    const shown: [Type, Type] = old.kind === next.kind ? [old, next] : [oldWritten, nextWritten];
    comparison.require(isOpen ? "maybe" : answer, "go-type-changed", subject, shown);
    return answer === "yes" || old.kind === next.kind;
  }
  return true;
}

function compareComparability(
  comparison: Comparison,
  subject: Subject,
  [old, next]: [Type, Type],
  constraints: Type[],
): void {
  const { sides } = comparison;
  const before = comparability(sides.old, old);
  if (!before) return;
  const after = comparability(sides.next, next);
  const added = [...(after || [])].flatMap(([id, type]) => (before.has(id) ? [] : type));
  const mayBeAnything = (type: Type): boolean => {
    const constraint = type.kind === "param" && constraints[type.index];
    return constraint ? typeSetOf(sides.next, constraint).unions.length === 0 : false;
  };
  const foreign = added.filter(({ kind }) => kind !== "param");
  if (!after || added.some(mayBeAnything)) {
    const unproven = [...before.values()].some(({ kind }) => kind !== "param");
    comparison.report("go-comparability-lost", subject, { unproven });
  } else if (foreign.length > 0) {
    const after = foreign.map((type) => display(sides.next, type, sides.home)).join(", ");
    comparison.report("go-comparability-unknown", subject, { after });
  }
}
