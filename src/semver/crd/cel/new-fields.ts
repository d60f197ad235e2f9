import { type CelRule, childOf, childrenOf, type Schema } from "../model.ts";
import { canonical } from "../values.ts";
import { type Expression, nodesIn, parseCel } from "./parse.ts";

/** The schemas of a value that exists on both sides. */
interface Place {
  old: Schema;
  next: Schema;
}

/** The rules that are true of every object that lacks the fields which `next` adds to `old`. */
export function holdingWithoutNewFields(rules: CelRule[], self: Place): CelRule[] {
  if (rules.length === 0 || !addsField(self.old, self.next)) return [];
  return rules.filter(({ rule }) => {
    const expression = parseCel(rule);
    return expression && truthOf(expression, self, testedFields(expression));
  });
}

function addsField(old: Schema, next: Schema): boolean {
  return childrenOf(next).some(([step, child]) => {
    const earlier = childOf(old, step);
    return !earlier || (earlier !== child && addsField(earlier, child));
  });
}

/** Undefined when it depends on the object. */
function truthOf(node: Expression, self: Place, tested: Set<string>): boolean | undefined {
  if (node.kind === "literal") return typeof node.value === "boolean" ? node.value : undefined;
  if (node.kind !== "call") return undefined;
  const [first] = node.args;
  if (!first) return undefined;
  const isSafe = (): boolean => !readsUntestedField(first, self, tested);
  if (node.name === "has" || node.name === "hasValue") {
    return isNewField(first, self) && isSafe() ? false : undefined;
  }
  const [a, b, c] = node.args.map((argument) => truthOf(argument, self, tested));
  switch (node.name) {
    case "!_":
      return a === undefined ? undefined : !a;
    // In CEL the deciding side wins even if the other raises an error.
    case "||":
      return a || b ? true : a === b ? a : undefined;
    case "&&":
      return a === false || b === false ? false : a && b;
    case "?:":
      if (a !== undefined) return a ? b : c;
      return b === c && isSafe() ? b : undefined;
    default:
      return undefined;
  }
}

function placeOf(node: Expression, self: Place): Place | undefined {
  if (node.kind === "variable") return ["self", "oldSelf"].includes(node.name) ? self : undefined;
  if (node.kind !== "select") return undefined;
  const parent = placeOf(node.from, self);
  if (!parent) return undefined;
  const [old, next] = [childOf(parent.old, node.field), childOf(parent.next, node.field)];
  return old && next && { old, next };
}

function isNewField(node: Expression, self: Place): boolean {
  if (node.kind !== "select") return false;
  const parent = placeOf(node.from, self);
  if (!parent) return isOptional(node.from) && isNewField(node.from, self);
  const { old, next } = parent;
  if (old["x-kubernetes-preserve-unknown-fields"] || old.additionalProperties) return false;
  const field = childOf(next, node.field);
  return field !== undefined && field.default === undefined && !childOf(old, node.field);
}

/** After one `.?`, a missing field is no error anywhere further along. */
function isOptional(node: Expression): boolean {
  return node.kind === "select" && (node.optional || isOptional(node.from));
}

function testedFields(rule: Expression): Set<string> {
  return new Set(
    nodesIn(rule).flatMap((node) =>
      node.kind === "call" && node.name === "has" ? node.args.map(canonical) : [],
    ),
  );
}

/** Reading an optional field that the rule never tests with `has` fails on objects without it. */
function readsUntestedField(expression: Expression, self: Place, tested: Set<string>): boolean {
  return nodesIn(expression).some((node) => {
    if (node.kind !== "select") return false;
    const parent = placeOf(node.from, self)?.next;
    const field = parent && childOf(parent, node.field);
    const mayLack = field && field.default === undefined && !parent.required?.includes(node.field);
    return mayLack && !isOptional(node) && !tested.has(canonical(node));
  });
}
