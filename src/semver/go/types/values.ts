import { fingerprint } from "../../report.ts";
import type { LiteralForm } from "../model.ts";

/** Go's constants are exact. The denominator is positive, and the two share no factor. */
interface Ratio {
  numerator: bigint;
  denominator: bigint;
}

/** A string is held as its bytes, one a character. A formula is a value that is not worked out. */
export type Value = Ratio | string | boolean | { formula: string };

const MAX_BITS = 4096;
const TOO_LARGE = 1n << BigInt(MAX_BITS);
const MAX_STRING_BYTES = 20_000_000;
const MAX_FORMULA_LENGTH = 1000;
const ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

export function formula(text: string): Value {
  return { formula: text.length > MAX_FORMULA_LENGTH ? fingerprint([text]) : text };
}

export function isFormula(value: Value): value is { formula: string } {
  return typeof value === "object" && "formula" in value;
}

function isRatio(value: Value): value is Ratio {
  return typeof value === "object" && "numerator" in value;
}

export function integerOf(value: Value): bigint | undefined {
  return isRatio(value) && value.denominator === 1n ? value.numerator : undefined;
}

export function ratio(numerator: bigint, denominator = 1n): Value {
  const magnitude = (n: bigint): bigint => (n < 0n ? -n : n);
  let [divisor, rest] = [magnitude(numerator), magnitude(denominator)];
  if (rest === 0n || divisor > TOO_LARGE || rest > TOO_LARGE)
    return formula(`${numerator.toString(16)}/${denominator.toString(16)}`);
  while (rest > 0n) [divisor, rest] = [rest, divisor % rest];
  if (denominator < 0n) divisor = -divisor;
  return { numerator: numerator / divisor, denominator: denominator / divisor };
}

/** Equal values, and only those, have equal text. */
export function showValue(value: Value): string {
  if (typeof value === "boolean") return String(value);
  if (typeof value === "string") {
    const text = Buffer.from(value, "latin1").toString();
    if (!text.includes("\ufffd")) return JSON.stringify(text);
    return `0x${Buffer.from(value, "latin1").toString("hex")} as a string`;
  }
  if (isFormula(value)) return value.formula;
  return value.denominator === 1n
    ? `${value.numerator}`
    : `${value.numerator}/${value.denominator}`;
}

export function bytesOf(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function character(codePoint: number): string {
  return codePoint >= 0 && codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : "\ufffd";
}

export function readLiteral(form: LiteralForm, text: string): Value {
  if (form === "bool") return text === "true";
  if (form === "complex") return formula(text);
  if (form === "int") return ratio(BigInt(text.replaceAll("_", "").replace(/^0(?=[0-7]+$)/, "0o")));
  if (form === "float") return readFloat(text.replaceAll("_", "").toLowerCase());
  const inside = text.slice(1, -1);
  if (form === "rune") return ratio(BigInt(unescape(inside, String).codePointAt(0) ?? 0));
  return text.startsWith("`") ? bytesOf(inside.replaceAll("\r", "")) : unescape(inside, bytesOf);
}

function unescape(text: string, encode: (text: string) => string): string {
  const sequence = /\\(x\p{AHex}{2}|[0-7]{3}|u\p{AHex}{4}|U\p{AHex}{8}|.)/gu;
  return encode(text).replace(sequence, (_, escaped: string) => {
    if (escaped.length === 1) return String.fromCharCode(ESCAPES[escaped] ?? escaped.charCodeAt(0));
    if (/^\d/.test(escaped)) return String.fromCharCode(Number.parseInt(escaped, 8));
    const code = Number.parseInt(escaped.slice(1), 16);
    return escaped.startsWith("x") ? String.fromCharCode(code) : encode(character(code));
  });
}

function readFloat(text: string): Value {
  const isHex = text.startsWith("0x");
  const [mantissa = "", exponent = "0"] = text.split(isHex ? "p" : "e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  const power = Number(exponent) - fraction.length * (isHex ? 4 : 1);
  if (!(Math.abs(power) <= MAX_BITS)) return formula(text);
  const [digits, scale] = [BigInt(whole + fraction), (isHex ? 2n : 10n) ** BigInt(Math.abs(power))];
  return power < 0 ? ratio(digits, scale) : ratio(digits * scale);
}

export function operate(operator: string, left: Value, right: Value, isInteger: boolean): Value {
  return (
    calculate(operator, left, right, isInteger) ??
    formula(`(${showValue(left)} ${operator} ${showValue(right)})`)
  );
}

function calculate(op: string, left: Value, right: Value, isInteger: boolean): Value | undefined {
  if (isFormula(left) || isFormula(right)) return undefined;
  if (op === "==" || op === "!=") return (showValue(left) === showValue(right)) === (op === "==");
  if (typeof left === "boolean") return op === "&&" ? left && right : left || right;
  if (typeof left === "string" && typeof right === "string")
    return op === "+" && left.length + right.length < MAX_STRING_BYTES ? left + right : undefined;
  if (!isRatio(left) || !isRatio(right)) return undefined;
  const [a, b] = [left.numerator * right.denominator, right.numerator * left.denominator];
  const common = left.denominator * right.denominator;
  const isShift = common === 1n && b >= 0n && b <= MAX_BITS;
  // biome-ignore format: one operator a line reads as a table
  switch (op) {
    case "+": return ratio(a + b, common);
    case "-": return ratio(a - b, common);
    case "*": return ratio(left.numerator * right.numerator, common);
    case "/": return isInteger && b !== 0n ? ratio(a / b) : ratio(a, b);
    case "%": return b === 0n ? undefined : ratio(a % b);
    case "&": return ratio(a & b);
    case "|": return ratio(a | b);
    case "^": return ratio(a ^ b);
    case "&^": return ratio(a & ~b);
    case "<<": return isShift ? ratio(a << b) : undefined;
    case ">>": return isShift ? ratio(a >> b) : undefined;
    case "<": return a < b;
    case "<=": return a <= b;
    case ">": return a > b;
    case ">=": return a >= b;
    default: return undefined;
  }
}
