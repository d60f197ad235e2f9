import type { Node } from "web-tree-sitter";
import { type Named, named, UNKNOWN_IMPORT } from "../model.ts";
import { partsOf } from "./parser.ts";

export interface Imports {
  /** Import paths, by the name that the file uses. */
  byName: Map<string, string>;
  dots: string[];
  /** Imports whose package has a name that its path does not suggest. */
  unnamed: string[];
}

/** A package's name is in its source, so it is taken from its path and from what the file uses. */
export function readImports(root: Node, identify: (path: string) => string): Imports {
  const specs = root.children
    .filter(({ type }) => type === "import_declaration")
    .flatMap((declaration) => partsOf(declaration))
    .flatMap((node) => (node.type === "import_spec" ? [node] : partsOf(node)))
    .map((spec) => ({
      name: spec.childForFieldName("name")?.text,
      path: spec.childForFieldName("path")?.text.slice(1, -1) ?? "",
    }));
  const imports: Imports = { byName: new Map(), dots: [], unnamed: [] };
  for (const { name, path } of specs) {
    if (name === ".") imports.dots.push(identify(path));
    else if (name) imports.byName.set(name, identify(path));
  }
  const { text } = root;
  const isFree = (name: string): boolean =>
    /^\w+$/.test(name) &&
    !imports.byName.has(name) &&
    new RegExp(`(?<![\\w./-])${name}\\.\\s*[A-Z]|\\.{3}${name}\\.[A-Z]`).test(text);
  // Plain paths choose first: `net/http` is `http` even beside `example.com/go-http`.
  const guessed = specs
    .filter(({ name }) => name === undefined)
    .map(({ path }) => ({ path, names: likelyNames(path) }))
    .sort((one, other) => one.names.length - other.names.length);
  for (const { path, names } of guessed) {
    const name = names.find(isFree);
    if (name) imports.byName.set(name, identify(path));
    else if (path !== "C") imports.unnamed.push(identify(path));
  }
  imports.dots.sort();
  // A local variable such as `v2` may have misled the choice, so the other names stand too.
  for (const { path, names } of guessed) {
    const spare = names.filter((name, n) => (n === 0 ? !imports.byName.has(name) : isFree(name)));
    for (const name of spare) imports.byName.set(name, identify(path));
  }
  return imports;
}

/** The likeliest first. */
function likelyNames(path: string): string[] {
  const [last = "", previous = ""] = path.split("/").reverse();
  const stem = (/^v\d+$/.test(last) ? previous : last).replace(/\.v\d+$/, "");
  const core = stem.replace(/^go[-.]|[-.]go$/, "");
  const joined = [core, stem].map((name) => name.replace(/[-.]/g, ""));
  return [...new Set([last, ...joined, ...core.split(/[-.]/)])];
}

/** For a qualifier that is known to be a package. */
export function qualifiedName(
  { byName, unnamed }: Imports,
  qualifier: string,
  name: string,
): Named {
  const alike = unnamed.filter((path) => path.includes(qualifier));
  const [only, another] = alike.length > 0 ? alike : unnamed;
  const path = byName.get(qualifier) ?? (another ? undefined : only);
  return path
    ? named(path, name)
    : { ...named(UNKNOWN_IMPORT + qualifier, name), candidates: unnamed };
}
