import {
  type Declaration,
  isExported,
  named,
  type Package,
  type Place,
  type TypeDeclaration,
} from "../model.ts";
import { constantOf } from "../types/constants.ts";
import { shortName } from "../types/print.ts";
import { idOf } from "../types/scope.ts";
import { showValue } from "../types/values.ts";
import { typeOf } from "../types/variables.ts";
import { Comparison, type Finding, type Subject } from "./comparison.ts";
import { type Sides, sameValue } from "./correspondence.ts";
import { compareDefined, generic } from "./defined.ts";
import { compareImplementations } from "./implementations.ts";

export function comparePackage(sides: Sides): Finding[] {
  const comparison = new Comparison(sides);
  const [old, next] = [sides.old.packageAt(sides.home), sides.next.packageAt(sides.home)];
  if (old && next) compareContents(comparison, old, next);
  else if (old && isOfUse(old))
    comparison.report("go-package-removed", { path: ".", old: placeOf(old) });
  else if (next && isOfUse(next))
    comparison.report("go-package-added", { path: ".", next: placeOf(next) });
  return comparison.findings;
}

function exportsOf({ declarations }: Package): Declaration[] {
  return [...declarations.values()].filter(({ name }) => isExported(name));
}

/** A folder of tests with a `doc.go` is no API, but a driver that only registers itself is. */
function isOfUse(pkg: Package): boolean {
  return exportsOf(pkg).length > 0 || pkg.declarations.has("init");
}

/** A package counts as generated when all that it exports is. */
function placeOf(pkg: Package): Place {
  const exported = exportsOf(pkg);
  return (exported.find(({ at }) => !at.generated) ?? exported[0] ?? pkg).at;
}

function compareContents(comparison: Comparison, old: Package, next: Package): void {
  if (old.name !== next.name && isOfUse(old)) {
    const subject = { path: ".", old: old.at, next: next.at };
    comparison.report("go-package-renamed", subject, { before: old.name, after: next.name });
  }
  // Types go first, so that an exported alias decides what its target is paired with and called.
  const labels = new Map<string, string>();
  const isType = ({ kind }: Declaration): number => Number(kind === "type");
  for (const before of exportsOf(old).sort((one, other) => isType(other) - isType(one))) {
    const after = next.declarations.get(before.name);
    const subject = { path: before.name, old: before.at, next: after?.at };
    if (!after) comparison.report("go-name-removed", subject, { before: before.kind });
    else if (before.kind === "type" && after.kind === "type")
      pairTypes(comparison, subject, [before, after], labels);
    else compareValues(comparison, subject, before, after);
  }
  for (const after of exportsOf(next).filter(({ name }) => !old.declarations.has(name))) {
    const type = after.kind === "type" ? undefined : typeOf(comparison.sides.next, after);
    const { meaning } = comparison.describe(undefined, type);
    comparison.report(
      "go-name-added",
      { path: after.name, next: after.at },
      { after: after.kind, meaning },
    );
  }
  for (const [id, pair] of comparison.types.pairs)
    compareDefined(comparison, labels.get(id) ?? shortName(pair.old, comparison.sides.home), pair);
  compareImplementations(comparison);
}

function pairTypes(
  comparison: Comparison,
  subject: Subject,
  [old, next]: [TypeDeclaration, TypeDeclaration],
  labels: Map<string, string>,
): void {
  const { sides, types } = comparison;
  if (old.isAlias || next.isAlias) {
    const isAliasGeneric = old.isAlias || old.constraints.length !== next.constraints.length;
    if (isAliasGeneric) comparison.compareConstraints(subject, old.constraints, next.constraints);
  }
  if (!old.isAlias) {
    types.pairs.set(idOf(old), { old, next: named(next.pkg, next.name) });
    labels.set(idOf(old), old.name);
    return;
  }
  comparison.compareTypes(subject, old.type, next.isAlias ? next.type : generic(next));
  const target = sides.old.resolve(old.type);
  if (target.kind === "named" && !labels.has(idOf(target))) labels.set(idOf(target), old.name);
}

function compareValues(
  comparison: Comparison,
  subject: Subject,
  old: Declaration,
  next: Declaration,
): void {
  const { sides } = comparison;
  if (old.kind === "func" && next.kind === "var") comparison.report("go-func-became-var", subject);
  else if (old.kind !== next.kind) {
    comparison.report("go-kind-changed", subject, { before: old.kind, after: next.kind });
    return;
  }
  const types = [typeOf(sides.old, old), typeOf(sides.next, next)] as const;
  const earlier = comparison.findings.length;
  if (old.kind === "func") comparison.compareSignatures(subject, ...types);
  else comparison.compareTypes(subject, ...types);
  if (old.kind !== "const" || next.kind !== "const") return;
  const [before, after] = [constantOf(sides.old, old).value, constantOf(sides.next, next).value];
  const answer = sameValue(before, after);
  if (answer === "yes" || (answer === "maybe" && comparison.findings.length > earlier)) return;
  comparison.report("go-const-value-changed", subject, {
    before: showValue(before),
    after: showValue(after),
    unproven: answer === "maybe",
  });
}
