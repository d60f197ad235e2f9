import type { Node, Parser } from "web-tree-sitter";
import { goGrammarPath } from "../../lazy.ts";

export interface Mistake {
  line: number;
  /** Such a mistake does not hide any declaration. */
  isInFunctionBody: boolean;
}

/** Stands for `new` where its argument is a value, which the grammar predates. */
export const NEW_VALUE = "newǃ";
/** Names the function that carries a generic method's signature, for the same reason. */
export const GENERIC_METHOD = "methodǃ";

const TOP_LEVEL = /^(package_clause|comment|empty_statement|(?!short)\w+_declaration)$/;
const TOKEN =
  /\/\/[^\n]*|\/\*[^]*?\*\/|`[^`]*`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\b(new|const|var)\s*\(|[()]/g;

let loaded: Promise<Parser> | undefined;

export function loadParser(): Promise<Parser> {
  loaded ??= import("web-tree-sitter").then(async ({ Language, Parser }) => {
    await Parser.init();
    return new Parser().setLanguage(await Language.load(goGrammarPath()));
  });
  return loaded;
}

/** The tree lives only while `read` runs. */
export function parse<T>(parser: Parser, text: string, read: (root: Node) => T): T {
  const first = withTree(parser, text, (root) => (root.hasError ? [] : [read(root)]));
  return first[0] ?? withTree(parser, respell(parser, text), read);
}

function withTree<T>(parser: Parser, text: string, read: (root: Node) => T): T {
  const tree = parser.parse(`${text}\n`);
  if (!tree) throw new Error("The Go parser gave no result.");
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

/** Puts valid Go that the grammar refuses into a form that it takes, on the same lines. */
function respell(parser: Parser, text: string): string {
  const open: RegExpExecArray[] = [];
  const insertions: [index: number, text: string][] = [];
  for (const token of text.matchAll(TOKEN)) {
    if (token[0] === "(" || token[1]) open.push(token);
    const start = token[0] === ")" ? open.pop() : undefined;
    if (!start?.[1]) continue;
    const inside = text.slice(start.index + start[0].length, token.index);
    if (start[1] !== "new") {
      const lastLine = inside.slice(inside.lastIndexOf("\n") + 1).trim();
      if (/[^;]$/.test(lastLine)) insertions.push([token.index, ";"]);
    } else if (withTree(parser, `var _ func(_ ${inside})`, (root) => root.hasError)) {
      insertions.push([start.index + "new".length, NEW_VALUE.slice("new".length)]);
    }
  }
  insertions.sort(([one], [other]) => one - other).push([text.length, ""]);
  return insertions
    .map(([index, inserted], n) => text.slice(insertions[n - 1]?.[0] ?? 0, index) + inserted)
    .join("")
    .replace(/^(func ?\([^()\n]*\) ?[\p{L}\p{N}_]+)\[/gmu, `$1(); func ${GENERIC_METHOD}[`);
}

/** The first in each top-level declaration. */
export function findMistakes(root: Node): Mistake[] {
  const mistakes = root.children
    .filter((node) => node.hasError || (node.isNamed && !TOP_LEVEL.test(node.type)))
    .map((top) => {
      let node = top;
      for (let inner; (inner = node.children.find((child) => child.hasError));) node = inner;
      const body = top.childForFieldName("body");
      const isInFunctionBody =
        TOP_LEVEL.test(top.type) &&
        body?.lastChild?.isMissing === false &&
        node.startIndex > body.startIndex;
      return { line: node.startPosition.row + 1, isInFunctionBody };
    });
  const isUnlocated = root.hasError && mistakes.length === 0;
  return isUnlocated ? [{ line: firstSharedLine(root), isInFunctionBody: false }] : mistakes;
}

/** A missing separator has no node. It is where two declarations share a line. */
function firstSharedLine(root: Node): number {
  const nodes = root.namedChildren.filter(({ type }) => type !== "comment");
  const second = nodes.find((node, n) => node.startPosition.row === nodes[n - 1]?.endPosition.row);
  return (second ?? root).startPosition.row + 1;
}

/** Without comments, which may stand anywhere. */
export function partsOf(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter(({ type }) => type !== "comment") ?? [];
}

export function namesOf(node: Node): Node[] {
  return node.childrenForFieldName("name").filter(({ type }) => type.endsWith("identifier"));
}
