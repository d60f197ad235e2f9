import { childOf, childrenOf, ITEM, type Schema } from "../model.ts";
import { canonical } from "../values.ts";
import { type Expression, parseCel } from "./parse.ts";

/** The schemas of a value that exists on both sides. */
interface Place {
  old: Schema;
  next: Schema;
}

type Scope = ReadonlyMap<string, Place | undefined>;

/** Whether a rule is true of every object that lacks the fields which `next` adds to `old`. */
export function holdsWithoutNewFields(rule: string, old: Schema, next: Schema): boolean {
  const expression = parseCel(rule);
  const scope: Scope = new Map(["self", "oldSelf"].map((name) => [name, { old, next }]));
  if (!expression || !addsField(old, next)) return false;
  return truthOf(expression, scope, testedFields(expression)) === true;
}

function addsField(old: Schema, next: Schema): boolean {
  return childrenOf(next).some(([step, child]) => {
    const earlier = childOf(old, step);
    return !earlier || (earlier !== child && addsField(earlier, child));
  });
}

/** Undefined when it depends on the object. */
function truthOf(node: Expression, scope: Scope, tested: Set<string>): boolean | undefined {
  if (node.kind === "literal") return typeof node.value === "boolean" ? node.value : undefined;
  if (node.kind !== "call") return undefined;
  const [first, second, third] = node.args;
  if (!first) return undefined;
  if (node.name === "has" || node.name === "hasValue") {
    if (isNewField(first, scope)) return false;
    return (first.kind === "select" && wasAlwaysSet(first, scope)) || undefined;
  }
  const isSafe = (): boolean => !readsUntestedField(first, scope, tested);
  if (node.name === "all" && second?.kind === "variable" && third && node.args.length === 3) {
    const inner = new Map(scope).set(second.name, descend(placeOf(first, scope), ITEM));
    return truthOf(third, inner, tested) && isSafe() ? true : undefined;
  }
  const [a, b, c] = node.args.map((argument) => truthOf(argument, scope, tested));
  switch (node.name) {
    case "!":
      return a === undefined ? undefined : !a;
    // In CEL the deciding side wins even if the other raises an error.
    case "||":
      return a || b ? true : a === b ? a : undefined;
    case "&&":
      return a === false || b === false ? false : a && b;
    case "==":
    case "!=":
      return a === undefined || b === undefined ? undefined : (a === b) === (node.name === "==");
    case "?:":
      if (a !== undefined) return a ? b : c;
      return b === c && isSafe() ? b : undefined;
    default:
      return undefined;
  }
}

function descend(place: Place | undefined, step: string | typeof ITEM): Place | undefined {
  const [old, next] = place ? [childOf(place.old, step), childOf(place.next, step)] : [];
  return old && next && { old, next };
}

function placeOf(node: Expression, scope: Scope): Place | undefined {
  if (node.kind === "variable") return scope.get(node.name);
  return node.kind === "select" ? descend(placeOf(node.from, scope), node.field) : undefined;
}

function isNewField(node: Expression, scope: Scope): boolean {
  if (node.kind !== "select") return false;
  const parent = placeOf(node.from, scope);
  if (!parent)
    return node.from.kind === "select" && node.from.optional && isNewField(node.from, scope);
  const { old, next } = parent;
  if (old["x-kubernetes-preserve-unknown-fields"] || old.additionalProperties) return false;
  const field = childOf(next, node.field);
  return field !== undefined && field.default === undefined && !childOf(old, node.field);
}

function wasAlwaysSet(node: Expression, scope: Scope): boolean {
  if (node.kind !== "select") return node.kind === "variable";
  const field = placeOf(node, scope);
  const wasRequired = placeOf(node.from, scope)?.old.required?.includes(node.field) ?? false;
  return (
    wasRequired && field !== undefined && !field.old.nullable && wasAlwaysSet(node.from, scope)
  );
}

function nodesIn(node: Expression): Expression[] {
  const inside = node.kind === "call" ? node.args : node.kind === "select" ? [node.from] : [];
  return [node, ...inside.flatMap(nodesIn)];
}

function testedFields(rule: Expression): Set<string> {
  return new Set(
    nodesIn(rule).flatMap((node) =>
      node.kind === "call" && node.name === "has" ? node.args.map(canonical) : [],
    ),
  );
}

/** Reading an optional field that the rule never tests with `has` fails on objects without it. */
function readsUntestedField(expression: Expression, scope: Scope, tested: Set<string>): boolean {
  return nodesIn(expression).some((node) => {
    if (node.kind !== "select" || node.optional || tested.has(canonical(node))) return false;
    const parent = placeOf(node.from, scope)?.next;
    const field = parent && childOf(parent, node.field);
    return field && field.default === undefined && !parent.required?.includes(node.field);
  });
}
