import { basicName, elementOf, named, type Type, type TypeDeclaration } from "../model.ts";
import { comparability, membersOf } from "../types/members.ts";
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
  const isInstance = next.kind === "named" && next.args.length > 0;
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
    compareComparability(comparison, subject, before, after);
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
  old: Type,
  next: Type,
): void {
  const { sides } = comparison;
  const before = comparability(sides.old, old);
  if (!before) return;
  const after = comparability(sides.next, next);
  if (!after) {
    comparison.report("go-comparability-lost", subject, { unproven: before.size > 0 });
    return;
  }
  const added = [...after].filter(([id]) => !before.has(id));
  if (added.length === 0) return;
  comparison.report("go-comparability-unknown", subject, {
    after: added.map(([, type]) => display(sides.next, type, sides.home)).join(", "),
  });
}
