import type { Parser } from "web-tree-sitter";
import type { FileProblem } from "../../../text/yaml.ts";
import type { Contents, DeclaredMethod, Package } from "../model.ts";
import { readContents } from "./declarations.ts";
import { readExpression } from "./expressions.ts";
import { type Header, readHeader } from "./header.ts";
import { readImports } from "./imports.ts";
import { findMistakes, type Mistake, parse } from "./parser.ts";

interface Origin {
  path: string;
  pkg: string;
  /** Turns an import path into the one that both sides know the package by. */
  identify: (path: string) => string;
}

export class GoFile {
  readonly path: string;
  readonly text: string;
  readonly header: Header;
  readonly #parser: Parser;
  readonly #origin: Origin;
  #parsed: (Contents & { mistakes: Mistake[] }) | undefined;

  constructor(parser: Parser, origin: Origin, text: string) {
    this.path = origin.path;
    this.text = text;
    this.header = readHeader(text);
    this.#parser = parser;
    this.#origin = origin;
  }

  get constraint(): string | undefined {
    return this.header.constraint;
  }

  get isImportable(): boolean {
    return !["main", "documentation"].includes(this.header.packageName ?? "");
  }

  get contents(): Contents & { mistakes: Mistake[] } {
    const { path: file, pkg, identify } = this.#origin;
    this.#parsed ??= parse(this.#parser, this.text, (root) => {
      const imports = readImports(root, identify);
      const context = {
        pkg,
        file,
        generated: this.header.generated,
        imports,
        typeParameters: [],
        readExpression,
      };
      return { ...readContents(root, context), mistakes: findMistakes(root) };
    });
    return this.#parsed;
  }

  /** A mistake inside a function leaves the API readable, so it counts only when `isStrict`. */
  problem(isStrict: boolean): FileProblem | undefined {
    const { path: file, header } = this;
    if (this.text.includes("\0")) return { file, line: 1, cause: "it is not UTF-8 text" };
    if (!header.packageName)
      return { file, line: header.line, cause: "the package clause is missing" };
    try {
      const mistake = this.contents.mistakes.find((each) => isStrict || !each.isInFunctionBody);
      return mistake && { file, line: mistake.line, cause: "this is not valid Go syntax" };
    } catch (error) {
      if (error instanceof RangeError) return { file, line: 1, cause: "it is nested too deeply" };
      throw error;
    }
  }
}

/** Undefined if nothing can import these files. */
export function assemble(built: GoFile[]): Package | undefined {
  const files = built.filter(({ isImportable, header }) => isImportable && header.packageName);
  const [first] = files;
  if (!first) return undefined;
  const { packageName: name = "", line, generated } = first.header;
  const declarations = new Map(
    files.flatMap(({ contents }) => contents.declarations).map((each) => [each.name, each]),
  );
  const methods = new Map<string, DeclaredMethod[]>();
  for (const method of files.flatMap(({ contents }) => contents.methods)) {
    const written = declarations.get(method.receiver);
    const target = written?.kind === "type" && written.isAlias ? written.type : undefined;
    const receiver = target?.kind === "named" ? target.name : method.receiver;
    if (!methods.get(receiver)?.push(method)) methods.set(receiver, [method]);
  }
  return { name, at: { file: first.path, line, generated }, declarations, methods };
}
