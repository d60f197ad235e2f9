import {
  basicName,
  type Call,
  composite,
  type Declaration,
  type Expression,
  elementOf,
  instantiate,
  named,
  type Signature,
  type Type,
  unknown,
} from "../model.ts";
import { NEW_VALUE } from "../read/parser.ts";
import { constantOf, defaultType, typeOfOperation, untyped } from "./constants.ts";
import { IS_COMPARABLE } from "./known.ts";
import { membersOf } from "./members.ts";
import { identity } from "./print.ts";
import { idOf, remembering, type Scope } from "./scope.ts";

/** Declared, or inferred from the initial value. */
export function typeOf(scope: Scope, declaration: Declaration): Type {
  if (declaration.kind === "type" || declaration.kind === "func") return declaration.type;
  if (declaration.kind === "const") return constantOf(scope, declaration).type;
  return declaration.type ?? initialType(scope, declaration);
}

const initialType = remembering((scope, { value, position }): Type => {
  if (value.kind === "call") return resultOf(scope, value, position);
  return position > 0 ? named("", "bool") : defaultType(infer(scope, value));
});

function infer(scope: Scope, written: Expression): Type {
  const expression = scope.disambiguate(written);
  switch (expression.kind) {
    case "literal":
      return untyped(expression.form);
    case "value":
      return expression.type;
    case "name":
      return typeOfName(scope, expression.type);
    case "slice":
      return sliceOf(scope, defaultType(infer(scope, expression.operand)));
    case "select":
      return select(scope, expression.operand, expression.name);
    case "index": {
      const instance = asType(scope, expression, "func");
      if (instance) return typeOfName(scope, instance);
      return contentOf(scope, defaultType(infer(scope, expression.operand)));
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

function typeOfName(scope: Scope, name: Type): Type {
  const declaration = name.kind === "named" && scope.lookup(name);
  if (!declaration) return unknown(identity(scope, name));
  if (declaration.kind === "type") return name;
  if (declaration.kind !== "func" || name.args.length === 0) return typeOf(scope, declaration);
  const constraints = declaration.type.constraints.slice(name.args.length);
  return instantiate({ ...declaration.type, constraints }, name.args);
}

function sliceOf(scope: Scope, operand: Type): Type {
  const type = scope.underlying(elementOf(scope.underlying(operand), "*") ?? operand);
  return type.kind === "array" ? composite("[]", type.element) : operand;
}

function originOf(scope: Scope, type: Type): string {
  return type.kind === "unknown" ? type.origin : identity(scope, type);
}

function contentOf(scope: Scope, container: Type): Type {
  const type = scope.underlying(container);
  if (type.kind === "array") return type.element;
  if (basicName(type) === "string") return named("", "byte");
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
  const name = scope.disambiguate(expression);
  if (name.kind !== "name") return undefined;
  const { type } = name;
  if (!expected) return type;
  const isPlainType =
    type.kind !== "named" || scope.qualify(type).pkg === "" || IS_COMPARABLE.has(idOf(type));
  return (isPlainType ? "type" : scope.lookup(type)?.kind) === expected ? type : undefined;
}

function resultOf(scope: Scope, call: Call, position: number): Type {
  const { callee, args } = call;
  const direct = asType(scope, callee, "type") ?? resultOfBuiltin(scope, call);
  if (direct) return direct;
  // Nobody calls through a pointer to a function here, so `(*other.T)(nil)` converts.
  const pointer = callee.kind === "unary" && asType(scope, callee);
  if (pointer) return pointer;
  // With no source, `other.F[T]` is likelier a generic function than an element of a table.
  const name = asType(scope, callee);
  const isForeign = name?.kind === "named" && !scope.lookup(name);
  const called = isForeign ? typeOfName(scope, name) : infer(scope, callee);
  const signature = scope.underlying(called);
  const result = signature.kind === "func" ? signature.results[position] : undefined;
  const types = (): Type[] => args.map((argument) => infer(scope, argument));
  if (result && signature.kind === "func") {
    const isGeneric = signature.constraints.length > 0;
    return isGeneric ? instantiate(result, inferArguments(scope, signature, types())) : result;
  }
  const outcome = unknown(`${originOf(scope, called)}()${position > 0 ? `[${position}]` : ""}`);
  if (!isForeign) return outcome;
  const spell = (type: Type): string | undefined =>
    (elementOf(type, "*") ?? type).kind === "unknown"
      ? undefined
      : identity(scope, defaultType(type));
  return { ...outcome, given: types().map(spell) };
}

/** In Go's order: from typed arguments, then through constraints, then from untyped constants. */
function inferArguments(scope: Scope, { params, constraints }: Signature, args: Type[]): Type[] {
  const inferred: Type[] = [];
  const learn = (fromUntyped: boolean): void => {
    for (const [index, type] of args.entries()) {
      const parameter = params[index] ?? params.at(-1);
      if (parameter && fromUntyped === (defaultType(type) !== type))
        unify(scope, elementOf(parameter, "...") ?? parameter, defaultType(type), inferred);
    }
  };
  learn(false);
  for (const [index, constraint] of constraints.entries())
    if (inferred[index])
      unify(scope, elementOf(constraint, "~") ?? constraint, inferred[index], inferred);
  learn(true);
  return inferred;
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

function resultOfBuiltin(scope: Scope, { callee, args }: Call): Type | undefined {
  const [first] = args;
  if (callee.kind !== "name" || callee.type.kind !== "named" || !first) return undefined;
  const { name } = callee.type;
  if (scope.lookup(callee.type)) return undefined;
  if (name === "len" || name === "cap") return named("", "int");
  if (name === "make") return asType(scope, first);
  if (name === "append") return infer(scope, first);
  if (name === "min" || name === "max") {
    const types = args.map((argument) => infer(scope, argument));
    return defaultType(types.reduce((left, right) => typeOfOperation(name, left, right)));
  }
  if (name !== "new" && name !== NEW_VALUE) return undefined;
  const value = defaultType(infer(scope, first));
  const type = asType(scope, first, value.kind === "unknown" ? undefined : "type");
  return composite("*", type ?? value);
}
