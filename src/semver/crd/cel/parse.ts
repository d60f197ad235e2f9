import { remembered } from "../values.ts";
import { propertyName, stringValue, tokenize } from "./tokens.ts";

/**
 * Operators, indexing and lists are calls too, and a method's receiver is its first argument. A CEL
 * library would take longer to load than most comparisons take.
 */
export type Expression =
  | { kind: "literal"; value: unknown }
  | { kind: "variable"; name: string }
  | { kind: "select"; from: Expression; field: string; optional: boolean }
  | { kind: "call"; name: string; args: Expression[] };

/** Also bounds the depth of the tree, and so the stack of everything that walks it. */
const MAX_TOKENS = 1500;
const PRECEDENCE = [
  ["||"],
  ["&&"],
  ["==", "!=", "<", "<=", ">", ">=", "in"],
  ["+", "-"],
  ["*", "/", "%"],
];
const CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

/** Undefined for what is not CEL, or uses a part of it that this parser lacks. */
export const parseCel = remembered((source: string): Expression | undefined => {
  const tokens = tokenize(source);
  if (tokens.length > MAX_TOKENS) return undefined;
  try {
    return new Parser(tokens).whole();
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
});

function call(name: string, ...args: Expression[]): Expression {
  return { kind: "call", name, args };
}

class Parser {
  readonly #tokens: string[];

  constructor(tokens: string[]) {
    this.#tokens = tokens.toReversed();
  }

  whole(): Expression {
    const expression = this.#conditional();
    if (this.#tokens.length > 0) throw new SyntaxError("Text after the expression");
    return expression;
  }

  #take(...options: string[]): string | undefined {
    return options.includes(this.#tokens.at(-1) ?? "") ? this.#tokens.pop() : undefined;
  }

  #expect(token: string): void {
    if (!this.#take(token)) throw new SyntaxError(`Expected ${token}`);
  }

  #conditional(): Expression {
    const condition = this.#binary(0);
    if (!this.#take("?")) return condition;
    const whenTrue = this.#binary(0);
    this.#expect(":");
    return call("?:", condition, whenTrue, this.#conditional());
  }

  #binary(level: number): Expression {
    const operators = PRECEDENCE[level];
    if (!operators) return this.#unary();
    let left = this.#binary(level + 1);
    for (let operator; (operator = this.#take(...operators)); ) {
      left = call(operator, left, this.#binary(level + 1));
    }
    return left;
  }

  #unary(): Expression {
    if (this.#take("!")) return call("!", this.#unary());
    if (this.#take("-")) return call("-", { kind: "literal", value: 0 }, this.#unary());
    let target = this.#primary();
    for (let opener; (opener = this.#take(".", "[")); ) {
      const optional = this.#take("?") !== undefined;
      if (opener === "[") {
        target = call(optional ? "[?]" : "[]", target, ...this.#listUntil("]"));
        continue;
      }
      const name = this.#identifier();
      target = this.#take("(")
        ? call(name, target, ...this.#listUntil(")"))
        : { kind: "select", from: target, field: propertyName(name), optional };
    }
    return target;
  }

  #primary(): Expression {
    if (this.#take("[")) return call("[list]", ...this.#listUntil("]"));
    if (this.#take("(")) {
      const inner = this.#conditional();
      this.#expect(")");
      return inner;
    }
    const token = this.#tokens.at(-1) ?? "";
    const value = /^\d/.test(token) ? Number(token.replace(/u$/i, "")) : stringValue(token);
    if (value !== undefined || CONSTANTS.has(token)) {
      this.#tokens.pop();
      return { kind: "literal", value: value ?? CONSTANTS.get(token) };
    }
    const name = this.#identifier();
    return this.#take("(") ? call(name, ...this.#listUntil(")")) : { kind: "variable", name };
  }

  #identifier(): string {
    const token = this.#tokens.pop() ?? "";
    if (!/^[a-z_]\w*$/i.test(token)) throw new SyntaxError("Expected a name");
    return token;
  }

  #listUntil(closer: string): Expression[] {
    const items: Expression[] = [];
    while (!this.#take(closer)) {
      items.push(this.#conditional());
      if (this.#tokens.at(-1) !== closer) this.#expect(",");
    }
    return items;
  }
}
