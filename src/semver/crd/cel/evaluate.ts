import { CelError, FUNCTIONS, Optional, Undecided } from "./functions.ts";
import { type Expression, parseCel } from "./parse.ts";

type Variables = ReadonlyMap<string, unknown>;
type Call = Extract<Expression, { kind: "call" }>;

const MAX_STEPS = 20_000;
const TYPE_NAMES = new Set(["int", "string"]);

/**
 * Whether the API server would let a rule pass. Undefined whenever that is in any doubt. Objects
 * are `Map`s, and durations are numbers of seconds. The library's own evaluator has no limit on
 * steps, and its `matches` takes JavaScript's patterns, not Go's.
 */
export function evaluateRule(
  rule: string,
  variables: Variables,
  spend: () => void,
): boolean | undefined {
  const expression = parseCel(rule);
  if (!expression) return undefined;
  const result = new Evaluation(spend).attempt(expression, variables);
  if (result instanceof CelError) return false;
  return typeof result === "boolean" ? result : undefined;
}

class Evaluation {
  #steps = 0;
  readonly #spend: () => void;

  constructor(spend: () => void) {
    this.#spend = spend;
  }

  /** Returns an error instead of throwing it, for the operators that can absorb one. */
  attempt(node: Expression, variables: Variables): unknown {
    try {
      return this.#value(node, variables);
    } catch (error) {
      if (error instanceof CelError || error instanceof Undecided) return error;
      throw error;
    }
  }

  #value(node: Expression | undefined, variables: Variables): unknown {
    this.#spend();
    if (!node || ++this.#steps > MAX_STEPS) throw new Undecided();
    if (node.kind === "literal") return node.value;
    if (node.kind === "call") return this.#call(node, variables);
    if (node.kind === "select") {
      return select(this.#value(node.from, variables), node.field, node.optional);
    }
    if (variables.has(node.name)) return variables.get(node.name);
    if (TYPE_NAMES.has(node.name)) return `type ${node.name}`;
    throw new Undecided();
  }

  #call(node: Call, variables: Variables): unknown {
    const [first, second, third] = node.args;
    switch (node.name) {
      case "||":
      case "&&":
        return combine(node.name === "||", node.args, (side) => this.attempt(side, variables));
      case "?:":
        return this.#value(truth(this.#value(first, variables)) ? second : third, variables);
      case "has": {
        if (first?.kind !== "select") throw new Undecided();
        return select(this.#value(first.from, variables), first.field, true) !== Optional.NONE;
      }
      case "[]":
      case "[?]":
        return select(
          this.#value(first, variables),
          this.#value(second, variables),
          node.name === "[?]",
        );
      case "all":
      case "exists":
      case "exists_one":
      case "filter":
      case "map":
        return this.#comprehension(node, variables);
    }
    const apply = FUNCTIONS.get(node.name);
    if (!apply) throw new Undecided();
    return apply(node.args.map((argument) => this.#value(argument, variables)));
  }

  #comprehension({ name, args }: Call, variables: Variables): unknown {
    const [source, variable, body, ...rest] = args;
    const collection = this.#value(source, variables);
    const items: unknown = collection instanceof Map ? [...collection.keys()] : collection;
    if (!Array.isArray(items) || variable?.kind !== "variable" || !body || rest.length > 0) {
      throw new Undecided();
    }
    const scope = (item: unknown): Variables => new Map(variables).set(variable.name, item);
    if (name === "all" || name === "exists") {
      return combine(name === "exists", items, (item) => this.attempt(body, scope(item)));
    }
    if (name === "map") return items.map((item) => this.#value(body, scope(item)));
    const kept = items.filter((item) => truth(this.#value(body, scope(item))));
    return name === "filter" ? kept : kept.length === 1;
  }
}

/** One `deciding` result settles it, whatever errors the others raise. */
function combine<T>(deciding: boolean, operands: T[], attempt: (operand: T) => unknown): boolean {
  const others: unknown[] = [];
  for (const operand of operands) {
    const result = attempt(operand);
    if (result === deciding) return deciding;
    if (result !== !deciding) others.push(result);
  }
  if (others.length === 0) return !deciding;
  throw others.every((result) => result instanceof CelError) ? new CelError() : new Undecided();
}

function truth(value: unknown): boolean {
  if (typeof value !== "boolean") throw new Undecided();
  return value;
}

function select(from: unknown, key: unknown, optional: boolean): unknown {
  if (from instanceof Optional)
    return from === Optional.NONE ? from : select(from.value, key, true);
  const isList = Array.isArray(from) && typeof key === "number";
  if (!isList && !(from instanceof Map)) throw new Undecided();
  const value: unknown = from instanceof Map ? from.get(key) : Reflect.get(from, Number(key));
  if (value instanceof Undecided) throw value;
  if (optional) return value === undefined ? Optional.NONE : new Optional(value);
  if (value === undefined) throw new CelError();
  return value;
}
