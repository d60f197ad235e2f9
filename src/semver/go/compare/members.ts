import { isExported, type Type } from "../model.ts";
import type { Member, Members } from "../types/members.ts";
import type { Comparison, Subject } from "./comparison.ts";

export function isSealed({ byName }: Members): boolean {
  return [...byName.keys()].some((name) => !isExported(name));
}

function exported({ byName }: Members): Member[] {
  return [...byName.values()].filter(({ name }) => isExported(name));
}

/** The opaque embedded types that `other` lacks. */
function opaqueOnlyIn({ opaque }: Members, other: Members): { type: Type; via?: string }[] {
  return [...opaque].flatMap(([id, embedded]) => (other.opaque.has(id) ? [] : embedded));
}

/** A member that comes or goes with its embedded type is the doing of the type that embeds it. */
function subjectOf(owner: Subject, side: "old" | "next", member: Member, other: Members): Subject {
  const path = `${owner.path}.${member.name}`;
  const { via } = member;
  if (via && !other.routes.has(via)) return { ...owner, path };
  return { path, [side]: member.at, isPromoted: via !== undefined };
}

function compareShared(comparison: Comparison, owner: Subject, old: Member, next: Member): void {
  const path = `${owner.path}.${old.name}`;
  const isPromoted = old.via !== undefined && next.via !== undefined;
  const subject = { path, old: old.at, next: next.at, isPromoted };
  if (old.kind === "field") {
    comparison.compareTypes(subject, old.type, next.type);
    // A promoted field can be selected, but is no key of a literal.
    if (!old.via && next.via) comparison.report("go-field-removed", subject);
    if (old.via && !next.via) comparison.report("go-field-added", subject);
    return;
  }
  comparison.compareSignatures(subject, old.type, next.type);
  if (!old.needsPointer && next.needsPointer) comparison.report("go-method-needs-pointer", subject);
  if (old.needsPointer && !next.needsPointer) comparison.report("go-method-added", subject);
}

/** For any defined type but an interface. */
export function compareMembers(
  comparison: Comparison,
  owner: Subject,
  old: Members,
  next: Members,
): void {
  // An exported embedded field that comes or goes is reported, and stands for all that it brings.
  const goesWithField = ({ via = "" }: { via?: string }, other: Members): boolean =>
    via.split("\n").some((field) => isExported(field) && !other.byName.has(field));
  for (const member of exported(old)) {
    const counterpart = next.byName.get(member.name);
    if (counterpart?.kind === member.kind) compareShared(comparison, owner, member, counterpart);
    else if (!goesWithField(member, next)) {
      const isKey = member.kind === "field" && !member.via;
      comparison.report(`go-${member.kind}-removed`, subjectOf(owner, "old", member, next), {
        ...comparison.describe(member.type, undefined),
        unproven: !isKey && !counterpart && next.opaque.size > 0,
      });
    }
  }
  for (const member of exported(next)) {
    if (old.byName.get(member.name)?.kind === member.kind || goesWithField(member, old)) continue;
    const details = comparison.describe(undefined, member.type);
    comparison.report(`go-${member.kind}-added`, subjectOf(owner, "next", member, old), details);
  }
  for (const { type } of opaqueOnlyIn(old, next).filter((each) => !goesWithField(each, next)))
    comparison.report("go-embedding-removed", owner, comparison.describe(type, undefined));
  for (const { type } of opaqueOnlyIn(next, old).filter((each) => !goesWithField(each, old)))
    comparison.report("go-embedding-added", owner, comparison.describe(undefined, type));
}

export function compareInterfaces(
  comparison: Comparison,
  owner: Subject,
  old: Members,
  next: Members,
  written: [Type, Type],
): void {
  const [lost, gained] = [opaqueOnlyIn(old, next), opaqueOnlyIn(next, old)];
  const mayGrow = isSealed(old);
  for (const member of exported(old)) {
    const counterpart = next.byName.get(member.name);
    if (counterpart) compareShared(comparison, owner, member, counterpart);
    else {
      comparison.report("go-method-removed", subjectOf(owner, "old", member, next), {
        ...comparison.describe(member.type, undefined),
        unproven: next.opaque.size > 0,
      });
    }
  }
  for (const member of exported(next).filter(({ name }) => !old.byName.has(name))) {
    const rule = mayGrow ? "go-method-added" : "go-interface-grew";
    comparison.report(rule, subjectOf(owner, "next", member, old), {
      ...comparison.describe(undefined, member.type),
      unproven: !mayGrow && lost.length > 0,
    });
  }
  if (!mayGrow && isSealed(next)) comparison.report("go-interface-sealed", owner);
  for (const { type } of lost)
    comparison.report("go-embedding-removed", owner, comparison.describe(type, undefined));
  for (const { type } of gained) {
    const details = { ...comparison.describe(undefined, type), unproven: !mayGrow };
    comparison.report(mayGrow ? "go-embedding-added" : "go-interface-grew", owner, details);
  }
  const admits = comparison.types.stillAdmits(old, next);
  comparison.require(admits, "go-constraint-tightened", owner, written);
  if (admits === "yes" && comparison.types.admitsNoMore(old, next) !== "yes")
    comparison.report("go-constraint-loosened", owner, comparison.describe(...written));
}
