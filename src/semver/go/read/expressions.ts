import type { Node } from "web-tree-sitter";
import { type Expression, type LiteralForm, named, type Type } from "../model.ts";
import { qualifiedName } from "./imports.ts";
import { partsOf } from "./parser.ts";
import { type Context, readSignature, readType, withArguments } from "./types.ts";

const LITERALS = new Map<string, LiteralForm>([
  ["int_literal", "int"],
  ["float_literal", "float"],
  ["imaginary_literal", "complex"],
  ["rune_literal", "rune"],
  ["interpreted_string_literal", "string"],
  ["raw_string_literal", "string"],
  ["true", "bool"],
  ["false", "bool"],
]);

/** Only as deep as a constant's value or a variable's type can depend on it. */
export function readExpression(node: Node | null | undefined, context: Context): Expression {
  if (!node) return { kind: "other", text: "" };
  const form = LITERALS.get(node.type);
  if (form) return { kind: "literal", form, text: node.text };
  const field = (name: string): Expression => readExpression(node.childForFieldName(name), context);
  switch (node.type) {
    case "iota":
      return { kind: "iota" };
    case "parenthesized_expression":
      return readExpression(partsOf(node)[0], context);
    case "selector_expression":
      return readSelector(node, context);
    case "index_expression":
      return { kind: "index", operand: field("operand"), index: field("index") };
    case "slice_expression":
      return { kind: "slice", operand: field("operand") };
    case "unary_expression":
      return { kind: "unary", operator: operatorOf(node), operand: field("operand") };
    case "binary_expression":
      return readBinary(node, context);
    case "call_expression":
      return readCall(node, context);
    case "type_conversion_expression":
      return { kind: "call", callee: field("type"), args: [field("operand")] };
    case "type_instantiation_expression": {
      const [generic, ...args] = partsOf(node);
      const types = args.map((arg) => readType(arg, context));
      return { kind: "name", type: withArguments(readType(generic, context), types) };
    }
    case "type_assertion_expression":
    case "composite_literal":
      return { kind: "value", type: readOwnType(node, context) };
    case "func_literal":
      return { kind: "value", type: readSignature(node, context) };
    default:
      if (/(identifier|_type)$/.test(node.type))
        return { kind: "name", type: readType(node, context) };
      return { kind: "other", text: node.text.replace(/\s+/g, "") };
  }
}

function operatorOf(node: Node): string {
  return node.childForFieldName("operator")?.type ?? "";
}

function readSelector(node: Node, context: Context): Expression {
  const operand = node.childForFieldName("operand");
  const name = node.childForFieldName("field")?.text ?? "";
  const { imports } = context;
  const qualifier = operand?.type === "identifier" ? operand.text : undefined;
  const imported = qualifier ? qualifiedName(imports, qualifier, name) : undefined;
  if (imported && imports.byName.has(qualifier ?? "")) return { kind: "name", type: imported };
  return { kind: "select", operand: readExpression(operand, context), name, imported };
}

function readBinary(node: Node, context: Context): Expression {
  const rest: [string, Expression][] = [];
  let left: Node | null = node;
  for (; left?.type === "binary_expression"; left = left.childForFieldName("left"))
    rest.push([operatorOf(left), readExpression(left.childForFieldName("right"), context)]);
  return { kind: "binary", first: readExpression(left, context), rest: rest.reverse() };
}

function readCall(node: Node, context: Context): Expression {
  const callee = readExpression(node.childForFieldName("function"), context);
  const types = partsOf(node.childForFieldName("type_arguments"));
  if (callee.kind === "name" && types.length > 0) {
    callee.type = withArguments(
      callee.type,
      types.map((type) => readType(type, context)),
    );
  }
  const args = partsOf(node.childForFieldName("arguments"));
  return { kind: "call", callee, args: args.map((arg) => readExpression(arg, context)) };
}

function readOwnType(node: Node, context: Context): Type {
  const type = node.childForFieldName("type");
  if (type?.type !== "implicit_length_array_type") return readType(type, context);
  const length = readLength(partsOf(node.childForFieldName("body")), context);
  return { kind: "array", length, element: readType(type.childForFieldName("element"), context) };
}

/** Of `[...]T{}`: where the furthest run of elements ends. Each key starts a run. */
function readLength(elements: Node[], context: Context): Expression {
  const integer = (value: number): Expression => ({
    kind: "literal",
    form: "int",
    text: `${value}`,
  });
  let run = { start: integer(0), length: 0 };
  const runs = [run];
  for (const element of elements) {
    const [key] = partsOf(element.childForFieldName("key"));
    if (key) runs.push((run = { start: readExpression(key, context), length: 0 }));
    run.length++;
  }
  const ends = runs.map(
    ({ start, length }): Expression => ({
      kind: "binary",
      first: start,
      rest: [["+", integer(length)]],
    }),
  );
  return { kind: "call", callee: { kind: "name", type: named("", "max") }, args: ends };
}
