import type { Node } from "web-tree-sitter";
import {
  composite,
  elementOf,
  type Expression,
  type Field,
  type Form,
  type Interface,
  named,
  type Place,
  type Signature,
  type Type,
  unknown,
} from "../model.ts";
import { type Imports, qualifiedName } from "./imports.ts";
import { namesOf, partsOf } from "./parser.ts";

export interface Context {
  pkg: string;
  file: string;
  generated: boolean;
  imports: Imports;
  typeParameters: string[];
  /** For the lengths of arrays. Expressions hold types in turn, so it cannot be imported. */
  readExpression: (node: Node | null, context: Context) => Expression;
}

export function placeOf(node: Node, { file, generated }: Context): Place {
  return { file, line: node.startPosition.row + 1, generated };
}

export function readType(node: Node | null | undefined, context: Context): Type {
  if (!node) return unknown("");
  const field = (name: string): Type => readType(node.childForFieldName(name), context);
  const parts = (parent: Node | null = node): Type[] =>
    partsOf(parent).map((part) => readType(part, context));
  switch (node.type) {
    case "identifier":
    case "type_identifier":
      return readName(node.text, context);
    case "qualified_type": {
      const [qualifier = "", name = ""] = partsOf(node).map(({ text }) => text);
      return qualifiedName(context.imports, qualifier, name);
    }
    case "generic_type":
      return withArguments(field("type"), parts(node.childForFieldName("type_arguments")));
    case "pointer_type":
      return composite("*", ...parts());
    case "negated_type":
      return composite("~", ...parts());
    case "slice_type":
      return composite("[]", field("element"));
    case "map_type":
      return composite("map", field("key"), field("value"));
    case "channel_type":
      return readChannel(node, context);
    case "array_type": {
      const length = context.readExpression(node.childForFieldName("length"), context);
      return { kind: "array", length, element: field("element") };
    }
    case "function_type":
      return readSignature(node, context);
    case "struct_type": {
      const fields = partsOf(partsOf(node)[0]).flatMap((each) => readFields(each, context));
      return { kind: "struct", fields };
    }
    case "interface_type":
      return readInterface(node, context);
    default: {
      const [first = unknown(node.text), ...others] = parts();
      return others.length > 0 ? composite("|", first, ...others) : first;
    }
  }
}

/** Go joins `<-` to the leftmost `chan` it can, but the grammar reads `chan<- chan T` otherwise. */
function readChannel(node: Node, context: Context, form = directionOf(node)): Type {
  const value = node.childForFieldName("value");
  if (form === "chan" && value?.type === "channel_type" && directionOf(value) === "<-chan")
    return composite("chan<-", readChannel(value, context, "chan"));
  return composite(form, readType(value, context));
}

function directionOf(channel: Node): Form {
  const tokens = channel.children.filter(({ isNamed }) => !isNamed).map(({ type }) => type);
  return tokens.join("") as Form;
}

function readName(name: string, { pkg, imports, typeParameters }: Context): Type {
  const index = typeParameters.indexOf(name);
  if (index >= 0) return { kind: "param", index, name };
  return imports.dots.length > 0
    ? { ...named(pkg, name), candidates: imports.dots }
    : named(pkg, name);
}

export function withArguments(type: Type, args: Type[]): Type {
  const approximated = elementOf(type, "~");
  if (approximated) return composite("~", withArguments(approximated, args));
  return type.kind === "named" ? { ...type, args } : type;
}

/** Brings a declaration's type parameters into scope, after any that its receiver has. */
export function readTypeParameters(node: Node, outer: Context): [Type[], Context] {
  const declarations = partsOf(node.childForFieldName("type_parameters"));
  const names = declarations.flatMap(namesOf).map(({ text }) => text);
  const context = { ...outer, typeParameters: [...outer.typeParameters, ...names] };
  const constraints = declarations.flatMap((declaration) =>
    namesOf(declaration).map(() => readType(declaration.childForFieldName("type"), context)),
  );
  return [constraints, context];
}

export function readSignature(node: Node, outer: Context): Signature {
  const [constraints, context] = readTypeParameters(node, outer);
  const list = (parameters: Node | null): Type[] => {
    if (parameters?.type !== "parameter_list")
      return parameters ? [readType(parameters, context)] : [];
    return partsOf(parameters).flatMap((parameter) => {
      const type = readType(parameter.childForFieldName("type"), context);
      if (parameter.type === "variadic_parameter_declaration") return [composite("...", type)];
      return Array<Type>(namesOf(parameter).length || 1).fill(type);
    });
  };
  const params = list(node.childForFieldName("parameters"));
  return { kind: "func", constraints, params, results: list(node.childForFieldName("result")) };
}

function readFields(node: Node, context: Context): Field[] {
  const type = readType(node.childForFieldName("type"), context);
  const common = { tag: node.childForFieldName("tag")?.text ?? "", at: placeOf(node, context) };
  const names = namesOf(node);
  if (names.length > 0)
    return names.map(({ text }) => ({ name: text, type, isEmbedded: false, ...common }));
  return [
    {
      name: type.kind === "named" ? type.name : "_",
      type: node.firstChild?.type === "*" ? composite("*", type) : type,
      isEmbedded: true,
      ...common,
    },
  ];
}

function readInterface(node: Node, context: Context): Interface {
  const result: Interface = { kind: "interface", methods: [], embedded: [] };
  for (const element of partsOf(node)) {
    const name = element.childForFieldName("name")?.text;
    const at = placeOf(element, context);
    if (name) result.methods.push({ name, type: readSignature(element, context), at });
    else result.embedded.push(readType(element, context));
  }
  return result;
}
