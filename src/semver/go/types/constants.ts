import { basicName, type Call, type Expression, named, type Type, unknown } from "../model.ts";
import { KNOWN_INTEGERS } from "./known.ts";
import { idOf, remembering, type Scope } from "./scope.ts";
import {
  bytesOf,
  character,
  formula,
  integerOf,
  operate,
  ratio,
  readLiteral,
  showValue,
  type Value,
} from "./values.ts";

export interface Constant {
  type: Type;
  value: Value;
}

/** Of two untyped operands, the later kind wins. Each has the type that a variable gets from it. */
const UNTYPED = new Map([
  ["untyped bool", "bool"],
  ["untyped string", "string"],
  ["untyped int", "int"],
  ["untyped rune", "int32"],
  ["untyped float", "float64"],
  ["untyped complex", "complex128"],
]);

export const constantOf = remembering((scope, declaration): Constant => {
  const { type, value } = evaluate(scope, declaration.value, declaration.position);
  return { type: declaration.type ?? type, value };
});

export function untyped(form: string): Type {
  return named("", `untyped ${form}`);
}

export function defaultType(type: Type): Type {
  const name = UNTYPED.get(basicName(type) ?? "");
  return name ? named("", name) : type;
}

export function typeOfOperation(operator: string, left: Type, right: Type): Type {
  if (/^([=!<>]=|[<>])$/.test(operator)) return untyped("bool");
  if (/^(<<|>>)$/.test(operator))
    return basicName(left) === "untyped float" ? untyped("int") : left;
  const rank = (type: Type): number => {
    const index = [...UNTYPED.keys()].indexOf(basicName(type) ?? "");
    return index >= 0 ? index : UNTYPED.size + Number(type.kind !== "unknown");
  };
  return rank(right) > rank(left) ? right : left;
}

function nameOf(scope: Scope, type: Type): string {
  return type.kind === "named" ? idOf(scope.qualify(type)) : type.kind;
}

function opaque(origin: string): Constant {
  return { type: unknown(origin), value: formula(origin) };
}

export function evaluate(scope: Scope, written: Expression, iota = 0): Constant {
  const expression = scope.disambiguate(written);
  const inner = (operand: Expression): Constant => evaluate(scope, operand, iota);
  switch (expression.kind) {
    case "literal":
      return {
        type: untyped(expression.form),
        value: readLiteral(expression.form, expression.text),
      };
    case "iota":
      return { type: untyped("int"), value: ratio(BigInt(iota)) };
    case "name": {
      const declaration = expression.type.kind === "named" && scope.lookup(expression.type);
      if (declaration && declaration.kind === "const") return constantOf(scope, declaration);
      return opaque(nameOf(scope, expression.type));
    }
    case "value":
      return opaque(`${nameOf(scope, expression.type)}{}`);
    case "select":
      return opaque(`${showValue(inner(expression.operand).value)}.${expression.name}`);
    case "unary":
      return negate(scope, expression.operator, inner(expression.operand));
    case "binary":
      return expression.rest.reduce((left, [operator, operand]) => {
        const right = inner(operand);
        const type = typeOfOperation(operator, left.type, right.type);
        return { type, value: operate(operator, left.value, right.value, isInteger(scope, type)) };
      }, inner(expression.first));
    case "call":
      return (
        measure(scope, expression) ??
        call(scope, scope.disambiguate(expression.callee), expression.args.map(inner))
      );
    default:
      return opaque(expression.kind === "other" ? expression.text : "an element");
  }
}

function isInteger(scope: Scope, type: Type): boolean {
  const underlying = scope.underlying(type);
  if (underlying.kind !== "named") return false;
  const id = idOf(underlying);
  return KNOWN_INTEGERS.has(id) || /^(u?int(\d*|ptr)|untyped (int|rune))$/.test(id);
}

function negate(scope: Scope, operator: string, { type, value }: Constant): Constant {
  if (operator === "!") return { type, value: operate("==", value, false, false) };
  if (operator !== "^") return { type, value: operate(operator, ratio(0n), value, false) };
  const unsigned = /^uint(\d*)/.exec(basicName(scope.underlying(type)) ?? "");
  const allOnes = unsigned ? (1n << BigInt(unsigned[1] || 64)) - 1n : -1n;
  return { type, value: operate("^", ratio(allOnes), value, true) };
}

/** For the built-in functions whose constant result comes from their operand's type. */
function measure(scope: Scope, { callee, args: [operand] }: Call): Constant | undefined {
  if (callee.kind !== "name" || callee.type.kind !== "named" || !operand) return undefined;
  const { pkg, name } = callee.type;
  if (pkg === "unsafe") {
    const [owner, field] =
      operand.kind === "select" ? [operand.operand, `.${operand.name}`] : [operand, ""];
    const value = formula(`${name}(${layoutOf(scope, statedType(scope, owner))}${field})`);
    return { type: named("", "uintptr"), value };
  }
  if ((name !== "len" && name !== "cap") || scope.lookup(callee.type)) return undefined;
  const type = scope.underlying(statedType(scope, operand));
  if (type.kind !== "array") return undefined;
  return { type: named("", "int"), value: evaluate(scope, type.length).value };
}

/** The type of a literal, a conversion, or a variable that is declared with one of those. */
function statedType(scope: Scope, expression: Expression): Type {
  if (expression.kind === "value") return expression.type;
  const type = expression.kind === "name" && expression.type;
  const declaration = type && type.kind === "named" ? scope.lookup(type) : undefined;
  if (declaration?.kind !== "var") return evaluate(scope, expression).type;
  return declaration.type ?? statedType(scope, declaration.value);
}

/** Changes whenever a type's size may. */
function layoutOf(scope: Scope, written: Type): string {
  const type = scope.underlying(written);
  if (type.kind === "struct")
    return showValue(formula(`{${type.fields.map((each) => layoutOf(scope, each.type)).join()}}`));
  if (type.kind === "array")
    return `[${showValue(evaluate(scope, type.length).value)}]${layoutOf(scope, type.element)}`;
  if (type.kind === "unknown") return type.origin;
  return type.kind === "composite" ? type.form : nameOf(scope, type);
}

function call(scope: Scope, callee: Expression, args: Constant[]): Constant {
  const [first] = args;
  const written = `(${args.map(({ value }) => showValue(value)).join(", ")})`;
  if (callee.kind !== "name" || callee.type.kind !== "named" || !first)
    return opaque(showValue(evaluate(scope, callee).value) + written);
  const { name } = callee.type;
  const value = formula(name + written);
  if (!/^(len|cap|min|max|real|imag|complex)$/.test(name) || scope.lookup(callee.type)) {
    const code = integerOf(first.value);
    const isText = code !== undefined && basicName(scope.underlying(callee.type)) === "string";
    return { type: callee.type, value: isText ? bytesOf(character(Number(code))) : first.value };
  }
  if (name === "min" || name === "max") return args.reduce((a, b) => extreme(name, a, b));
  if (name !== "len" && name !== "cap") return { type: unknown(name), value };
  const length = typeof first.value === "string" ? ratio(BigInt(first.value.length)) : value;
  return { type: named("", "int"), value: length };
}

function extreme(name: "min" | "max", one: Constant, other: Constant): Constant {
  const type = typeOfOperation(name, one.type, other.type);
  const isFirst = operate(name === "min" ? "<" : ">", one.value, other.value, false);
  if (typeof isFirst === "boolean") return { type, value: (isFirst ? one : other).value };
  return { type, value: formula(`${name}(${showValue(one.value)}, ${showValue(other.value)})`) };
}
