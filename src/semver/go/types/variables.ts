import {
  composite,
  type Declaration,
  type Expression,
  elementOf,
  instantiate,
  named,
  type Type,
  unknown,
} from "../model.ts";
import { NEW_VALUE } from "../read/parser.ts";
import { constantOf, defaultType, typeOfOperation, untyped } from "./constants.ts";
import { membersOf } from "./members.ts";
import { identity } from "./print.ts";
import type { Scope } from "./scope.ts";

type Call = Extract<Expression, { kind: "call" }>;

/** Declared, or inferred from the initial value. */
export function typeOf(scope: Scope, declaration: Declaration): Type {
  if (declaration.kind === "type" || declaration.kind === "func") return declaration.type;
  if (declaration.kind === "const") return constantOf(scope, declaration).type;
  const { type, value, position } = declaration;
  if (type) return type;
  if (value.kind === "call") return resultOf(scope, value, position);
  return position > 0 ? named("", "bool") : defaultType(infer(scope, value));
}

function infer(scope: Scope, expression: Expression): Type {
  switch (expression.kind) {
    case "literal":
      return untyped(expression.form);
    case "value":
      return expression.type;
    case "name": {
      const { type } = expression;
      const declaration = type.kind === "named" && scope.lookup(type);
      if (!declaration) return unknown(identity(scope, type));
      if (declaration.kind === "type") return type;
      if (declaration.kind !== "func" || type.args.length === 0) return typeOf(scope, declaration);
      const constraints = declaration.type.constraints.slice(type.args.length);
      return instantiate({ ...declaration.type, constraints }, type.args);
    }
    case "select":
      return select(scope, expression.operand, expression.name);
    case "index": {
      const instance = asType(scope, expression, "func");
      if (instance) return infer(scope, { kind: "name", type: instance });
      return contentOf(scope, infer(scope, expression.operand));
    }
    case "unary": {
      const operand = infer(scope, expression.operand);
      if (expression.operator === "&") return composite("*", operand);
      return ["*", "<-"].includes(expression.operator) ? contentOf(scope, operand) : operand;
    }
    case "binary":
      return expression.rest.reduce(
        (left, [operator, right]) => typeOfOperation(operator, left, infer(scope, right)),
        infer(scope, expression.first),
      );
    case "call":
      return resultOf(scope, expression, 0);
    default:
      return unknown(expression.kind === "other" ? expression.text : "iota");
  }
}

function originOf(scope: Scope, type: Type): string {
  return type.kind === "unknown" ? type.origin : identity(scope, type);
}

function contentOf(scope: Scope, container: Type): Type {
  const type = scope.underlying(container);
  if (type.kind === "array") return type.element;
  const element = elementOf(type, "*", "[]", "map", "chan", "<-chan");
  return element ?? unknown(`${originOf(scope, container)}[]`);
}

function select(scope: Scope, operand: Expression, name: string): Type {
  const receiver = asType(scope, operand, "type");
  const owner = scope.resolve(receiver ?? infer(scope, operand));
  const type = membersOf(scope, elementOf(owner, "*") ?? owner).byName.get(name)?.type;
  if (!type) return unknown(`${originOf(scope, owner)}.${name}`);
  return receiver && type.kind === "func" ? { ...type, params: [receiver, ...type.params] } : type;
}

/** Reads an expression such as `*T` or `F[int]` as a type, if its name is of the `expected` kind. */
function asType(
  scope: Scope,
  expression: Expression,
  expected?: "type" | "func",
): Type | undefined {
  if (expression.kind === "unary" && expression.operator === "*") {
    const element = asType(scope, expression.operand, expected && "type");
    return element && composite("*", element);
  }
  if (expression.kind === "index") {
    const generic = asType(scope, expression.operand, expected);
    const argument = asType(scope, expression.index);
    return generic?.kind === "named" && argument ? { ...generic, args: [argument] } : undefined;
  }
  if (expression.kind !== "name") return undefined;
  const { type } = expression;
  if (!expected) return type;
  const isPlainType = type.kind !== "named" || scope.qualify(type).pkg === "";
  return (isPlainType ? "type" : scope.lookup(type)?.kind) === expected ? type : undefined;
}

function resultOf(scope: Scope, call: Call, position: number): Type {
  const { callee, args } = call;
  const direct = asType(scope, callee, "type") ?? resultOfBuiltin(scope, call);
  if (direct) return direct;
  // Nobody calls through a pointer to a function here, so `(*other.T)(nil)` converts.
  const pointer = callee.kind === "unary" && asType(scope, callee);
  if (pointer) return pointer;
  const called = infer(scope, callee);
  const signature = scope.underlying(called);
  const result = signature.kind === "func" ? signature.results[position] : undefined;
  // Arguments are left out: they seldom decide the type, and often change.
  if (!result || signature.kind !== "func")
    return unknown(`${originOf(scope, called)}()${position > 0 ? `[${position}]` : ""}`);
  const inferred: Type[] = [];
  if (signature.constraints.length === 0) return result;
  for (const [index, argument] of args.entries()) {
    const parameter = signature.params[index] ?? signature.params.at(-1);
    const type = defaultType(infer(scope, argument));
    if (parameter) unify(scope, elementOf(parameter, "...") ?? parameter, type, inferred);
  }
  return instantiate(result, inferred);
}

/** Notes what each type parameter in `pattern` stands for in `actual`. */
function unify(scope: Scope, pattern: Type, actual: Type, inferred: Type[]): void {
  if (pattern.kind === "param") inferred[pattern.index] ??= actual;
  const partsOf = (type: Type): Type[] => {
    if (type.kind === "func") return [...type.params, ...type.results];
    if (type.kind === "named") return type.args;
    return type.kind === "composite" ? type.parts : [];
  };
  const parts = partsOf(
    pattern.kind === "named" ? scope.resolve(actual) : scope.underlying(actual),
  );
  for (const [index, part] of partsOf(pattern).entries())
    if (parts[index]) unify(scope, part, parts[index], inferred);
}

function resultOfBuiltin(scope: Scope, { callee, args: [first] }: Call): Type | undefined {
  if (callee.kind !== "name" || callee.type.kind !== "named" || !first) return undefined;
  const { name } = callee.type;
  if (scope.lookup(callee.type)) return undefined;
  if (name === "len" || name === "cap") return named("", "int");
  if (name === "make") return asType(scope, first);
  if (/^(append|min|max)$/.test(name)) return defaultType(infer(scope, first));
  if (name !== "new" && name !== NEW_VALUE) return undefined;
  const value = defaultType(infer(scope, first));
  const type = asType(scope, first, value.kind === "unknown" ? undefined : "type");
  return composite("*", type ?? value);
}
