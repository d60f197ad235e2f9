import { basicName, elementOf, type Method, type Place, type Type } from "../model.ts";
import { IS_COMPARABLE } from "./known.ts";
import { identity } from "./print.ts";
import { idOf, type Scope } from "./scope.ts";

export interface Member {
  kind: "field" | "method";
  name: string;
  type: Type;
  at: Place;
  /** The route of embedded fields or interfaces that it is promoted through, one a line. */
  via?: string;
  needsPointer?: boolean;
}

/** All that can be selected on a value, unexported names included. */
export interface Members {
  byName: Map<string, Member>;
  /** Embedded types whose members we cannot see, by identity. */
  opaque: Map<string, { type: Type; via?: string }>;
  /** Every route to an embedded type, whether or not it has members. */
  routes: Set<string>;
  /** For a constraint: a type argument must be in each of these unions. */
  unions: Type[][];
}

interface Embedded {
  type: Type;
  via?: string;
  isBehindPointer: boolean;
}

function noMembers(): Members {
  return { byName: new Map(), opaque: new Map(), routes: new Set(), unions: [] };
}

function extend(route: string | undefined, step: string): string {
  return route === undefined ? step : `${route}\n${step}`;
}

/** Level by level, as a shallower name hides a deeper one and two on one level hide each other. */
export function membersOf(scope: Scope, type: Type): Members {
  const members: Members = noMembers();
  const [taken, seen] = [new Set<string>(), new Set<string>()];
  let level: Embedded[] = [{ type: scope.resolve(type), isBehindPointer: false }];
  while (level.length > 0) {
    const found = new Map<string, Member | undefined>();
    const next: Embedded[] = [];
    const visits = new Map<string, number>();
    for (const embedded of level) {
      const id =
        embedded.type.kind === "named" ? idOf(embedded.type) : identity(scope, embedded.type);
      visits.set(id, (visits.get(id) ?? 0) + 1);
      // A second visit makes every name ambiguous, and a third adds nothing.
      if (seen.has(id) || Number(visits.get(id)) > 2) continue;
      for (const member of ownMembers(scope, embedded, members, next))
        found.set(member.name, found.has(member.name) ? undefined : member);
    }
    for (const [name, member] of found) {
      if (member && !taken.has(name)) members.byName.set(name, member);
      taken.add(name);
    }
    for (const id of visits.keys()) seen.add(id);
    level = next;
  }
  return members;
}

function ownMembers(scope: Scope, embedded: Embedded, into: Members, next: Embedded[]): Member[] {
  const { type, via, isBehindPointer } = embedded;
  const underlying = scope.underlying(type);
  const methods = scope.methodsOf(type).map(
    (method): Member => ({
      ...method,
      kind: "method",
      via,
      needsPointer: method.needsPointer && !isBehindPointer,
    }),
  );
  if (via) into.routes.add(via);
  if (underlying.kind === "interface") {
    const inner = typeSetOf(scope, type, via);
    for (const [id, each] of inner.opaque) into.opaque.set(id, each);
    for (const route of inner.routes) into.routes.add(route);
    into.unions.push(...inner.unions);
    return [...inner.byName.values()];
  }
  if (via && scope.isOpaque(underlying))
    into.opaque.set(identity(scope, underlying), { type: underlying, via });
  if (underlying.kind !== "struct") return methods;
  for (const field of underlying.fields.filter(({ isEmbedded }) => isEmbedded)) {
    const resolved = scope.resolve(field.type);
    const target = elementOf(resolved, "*");
    next.push({
      type: target ? scope.resolve(target) : resolved,
      via: extend(via, field.name),
      isBehindPointer: isBehindPointer || target !== undefined,
    });
  }
  return [...methods, ...underlying.fields.map((f): Member => ({ ...f, kind: "field", via }))];
}

/** Flattens an interface, or anything else that can be a constraint. */
export function typeSetOf(scope: Scope, constraint: Type, start?: string): Members {
  const members: Members = noMembers();
  const seen = new Set<string>();
  const addMethod = (method: Method, via: string | undefined): void => {
    if (!members.byName.has(method.name))
      members.byName.set(method.name, { ...method, kind: "method", via });
  };
  const add = (written: Type, via: string | undefined): void => {
    const [type, id] = [scope.underlying(written), identity(scope, written)];
    if (seen.has(id)) return;
    seen.add(id);
    if (via) members.routes.add(via);
    if (type.kind === "interface") {
      for (const method of type.methods) addMethod(method, via);
      for (const each of type.embedded) add(each, extend(via, identity(scope, each)));
    } else if (scope.isOpaque(type)) {
      members.opaque.set(identity(scope, type), { type, via });
    } else {
      members.unions.push(termsOf(scope, written));
    }
  };
  add(constraint, start);
  return members;
}

function termsOf(scope: Scope, written: Type): Type[] {
  const type = scope.underlying(written);
  if (type.kind === "composite" && type.form === "|")
    return type.parts.flatMap((part) => termsOf(scope, part));
  const [only, another] = type.kind === "interface" ? typeSetOf(scope, type).unions : [];
  return only && !another ? only : [written];
}

/** False, or the opaque types and type parameters that must all be comparable for this one to be. */
export function comparability(scope: Scope, written: Type): Map<string, Type> | false {
  const depends = new Map<string, Type>();
  const seen = new Set<string>();
  const holds = (each: Type): boolean => {
    const id = each.kind === "named" ? identity(scope, each) : undefined;
    if (id && seen.has(id)) return true;
    if (id) seen.add(id);
    const type = scope.underlying(each);
    if (type.kind === "struct") return type.fields.every((field) => holds(field.type));
    if (type.kind === "array") return holds(type.element);
    if (type.kind === "param") depends.set(identity(scope, type), type);
    if (type.kind !== "named") return type.kind !== "func" && !elementOf(type, "[]", "map");
    const known = basicName(type) ? true : IS_COMPARABLE.get(idOf(type));
    if (known === undefined) depends.set(identity(scope, type), type);
    return known ?? true;
  };
  return holds(written) && depends;
}
