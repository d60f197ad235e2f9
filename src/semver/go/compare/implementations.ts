import { named } from "../model.ts";
import { type Members, membersOf } from "../types/members.ts";
import { identity, shortName } from "../types/print.ts";
import type { Scope } from "../types/scope.ts";
import type { Comparison } from "./comparison.ts";
import { isSealed } from "./members.ts";

/**
 * A type can stop implementing a sealed interface while both change compatibly. With any other
 * interface, an exported method must have come, gone or changed, which is reported already.
 */
export function compareImplementations(comparison: Comparison): void {
  const { sides, types } = comparison;
  const pairs = [...types.pairs.values()].filter(
    ({ next }) => !sides.next.isOpaque(sides.next.resolve(next)),
  );
  const exposed = pairs.map(({ old, next }) => ({
    old,
    next,
    before: membersOf(sides.old, named(old.pkg, old.name)),
    after: membersOf(sides.next, next),
  }));
  const sealed = exposed.filter(
    ({ old, next, before }) =>
      sides.old.underlying(old.type).kind === "interface" &&
      sides.next.underlying(next).kind === "interface" &&
      isSealed(before),
  );
  for (const contract of sealed) {
    for (const { old, next, before, after } of exposed) {
      const isLost = [false, true].some(
        (isPointer) =>
          implementsAll(sides.old, before, contract.before, isPointer) &&
          !implementsAll(sides.next, after, contract.after, isPointer),
      );
      if (!isLost) continue;
      comparison.report(
        "go-implementation-lost",
        { path: shortName(old, sides.home), old: old.at, next: sides.next.declarationOf(next)?.at },
        { before: shortName(contract.old, sides.home), unproven: after.opaque.size > 0 },
      );
    }
  }
}

function implementsAll(
  scope: Scope,
  type: Members,
  contract: Members,
  isPointer: boolean,
): boolean {
  for (const [name, wanted] of contract.byName) {
    const method = type.byName.get(name);
    if (method?.kind !== "method" || (method.needsPointer && !isPointer)) return false;
    if (identity(scope, method.type) !== identity(scope, wanted.type)) return false;
  }
  return true;
}
