import type * as Cel from "@marcbachmann/cel-js";
import { loadCel } from "../../lazy.ts";
import { remembered } from "../values.ts";
import { propertyName } from "./tokens.ts";

/** Operators, indexing and lists are calls too, and a method's receiver is its first argument. */
export type Expression =
  | { kind: "literal"; value: unknown }
  | { kind: "variable"; name: string }
  | { kind: "select"; from: Expression; field: string; optional: boolean }
  | { kind: "call"; name: string; args: Expression[] };

/** Also bounds the depth of the tree, and so the stack of everything that walks it. */
const MAX_NODES = 1000;

const library = remembered(() => {
  const cel = loadCel();
  const options = { enableOptionalTypes: true, limits: { maxAstNodes: MAX_NODES } };
  return { ParseError: cel.ParseError, parser: new cel.Environment(options) };
});

/** Undefined for what is not CEL, or is too long. */
export const parseCel = remembered((source: string): Expression | undefined => {
  const { parser, ParseError } = library();
  try {
    return simplified(parser.parse(source).ast);
  } catch (error) {
    if (error instanceof ParseError || error instanceof RangeError) return undefined;
    throw error;
  }
});

function simplified(node: Cel.ASTNode): Expression {
  switch (node.op) {
    case "value":
      return {
        kind: "literal",
        value: typeof node.args === "bigint" ? Number(node.args) : node.args,
      };
    case "id":
      return { kind: "variable", name: node.args };
    case ".":
    case ".?": {
      const [from, field] = [simplified(node.args[0]), propertyName(node.args[1])];
      return { kind: "select", from, field, optional: node.op === ".?" };
    }
    case "call":
      return call(...node.args);
    case "rcall":
      return call(node.args[0], [node.args[1], ...node.args[2]]);
    case "list":
    case "map":
      return call(`[${node.op}]`, node.args.flat());
    default:
      return call(node.op, [node.args].flat());
  }
}

function call(name: string, args: Cel.ASTNode[]): Expression {
  return { kind: "call", name, args: args.map(simplified) };
}

export function nodesIn(node: Expression): Expression[] {
  const inside = node.kind === "call" ? node.args : node.kind === "select" ? [node.from] : [];
  return [node, ...inside.flatMap(nodesIn)];
}
