import type { Node } from "web-tree-sitter";
import type { Contents, Declaration, DeclaredMethod } from "../model.ts";
import { readExpression } from "./expressions.ts";
import { GENERIC_METHOD, namesOf, partsOf } from "./parser.ts";
import { type Context, placeOf, readSignature, readType, readTypeParameters } from "./types.ts";

export function readContents(root: Node, context: Context): Contents {
  const nodes = partsOf(root);
  return {
    declarations: nodes.flatMap((node) => readDeclarations(node, context)),
    methods: nodes.flatMap((node, index) =>
      node.type === "method_declaration" ? readMethod(node, nodes[index + 1], context) : [],
    ),
  };
}

function nameOf(node: Node | undefined): string {
  return node?.childForFieldName("name")?.text ?? "_";
}

function readDeclarations(node: Node, context: Context): Declaration[] {
  const declared = (spec: Node): Pick<Declaration, "pkg" | "name" | "at"> => ({
    pkg: context.pkg,
    name: nameOf(spec),
    at: placeOf(spec, context),
  });
  switch (node.type) {
    case "function_declaration":
      return [{ kind: "func", ...declared(node), type: readSignature(node, context) }];
    case "type_declaration":
      return partsOf(node).map((spec) => {
        const [constraints, inner] = readTypeParameters(spec, context);
        const type = readType(spec.childForFieldName("type"), inner);
        const isAlias = spec.type === "type_alias";
        return { kind: "type", ...declared(spec), type, isAlias, constraints };
      });
    case "const_declaration":
      return readValues("const", partsOf(node), context);
    case "var_declaration": {
      const specs = partsOf(node).flatMap((n) => (n.type === "var_spec" ? [n] : partsOf(n)));
      return readValues("var", specs, context);
    }
    default:
      return [];
  }
}

function readValues(kind: "const" | "var", specs: Node[], context: Context): Declaration[] {
  let source: Node | undefined;
  return specs.flatMap((spec, iota) => {
    // A constant with no value repeats the last one that has.
    if (!source || kind === "var" || spec.childForFieldName("value")) source = spec;
    const type = source.childForFieldName("type");
    const values = partsOf(source.childForFieldName("value"));
    return namesOf(spec).map((name, index) => ({
      kind,
      pkg: context.pkg,
      name: name.text,
      at: placeOf(name, context),
      type: type ? readType(type, context) : undefined,
      value: readExpression(values[index] ?? values[0], context),
      position: kind === "const" ? iota : values[index] ? 0 : index,
    }));
  });
}

function readMethod(node: Node, next: Node | undefined, context: Context): DeclaredMethod {
  const receiverType = partsOf(node.childForFieldName("receiver"))[0]?.childForFieldName("type");
  const [receiver = "", ...typeParameters] =
    receiverType?.descendantsOfType("type_identifier").map(({ text }) => text) ?? [];
  const signature = next && nameOf(next) === GENERIC_METHOD ? next : node;
  return {
    name: nameOf(node),
    type: readSignature(signature, { ...context, typeParameters }),
    at: placeOf(node, context),
    receiver,
    needsPointer: Boolean(receiverType?.descendantsOfType("pointer_type").length),
  };
}
