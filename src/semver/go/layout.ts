import { posix } from "node:path";
import type { Blob } from "../report.ts";
import { isModuleFile } from "./paths.ts";

export type Side = "base" | "head";

export interface Module {
  file: string;
  /** Empty for code that is under no `go.mod`. */
  path: string;
  line: number;
}

export interface Folder {
  name: string;
  module: Module;
  files: Blob[];
}

const NO_MODULE: Module = { file: "go.mod", path: "", line: 1 };

export function readModule(file: string, text: string): Module | undefined {
  const match =
    /^[ \t\ufeff]*module\b[\s(]*(?:\/\/.*\s+)*["`]?([^\s"`)]+?)(?=[\s"`)]|\/\/|$)/m.exec(text);
  return match?.[1]
    ? { file, path: match[1], line: text.slice(0, match.index).split("\n").length }
    : undefined;
}

/** A side with no `go.mod` at the top was imported by the other's path, without a major version. */
export function withImpliedRoot(modules: Module[], others: Module[]): Module[] {
  const [own, other] = [modules, others].map((side) => side.find(({ file }) => file === "go.mod"));
  if (own || !other) return modules;
  return [...modules, { ...other, path: other.path.replace(/\/v\d+$/, "") }];
}

/** One side's folders, by import path. */
export function foldersOf(files: Blob[], modules: Module[]): Map<string, Folder> {
  const roots = new Map(modules.map((module) => [posix.dirname(module.file), module]));
  const byName = new Map<string, Blob[]>();
  for (const file of files.filter(({ path }) => !isModuleFile(path))) {
    const name = posix.dirname(file.path);
    if (!byName.get(name)?.push(file)) byName.set(name, [file]);
  }
  const folders = new Map<string, Folder>();
  for (const [name, files] of [...byName].sort(([a], [b]) => a.length - b.length)) {
    let root = name;
    while (root !== "." && !roots.has(root)) root = posix.dirname(root);
    const module = roots.get(root) ?? NO_MODULE;
    const inside = posix.relative(`/${root}`, `/${name}`);
    const path = [module.path || ".", inside].filter(Boolean).join("/");
    // Examples are often copies of one module. The one nearest the top keeps the path.
    folders.set(folders.has(path) ? `${path} in ${name}` : path, { name, module, files });
  }
  return folders;
}

/**
 * The base's import path for each package that kept its folder but not its path, as when a module
 * moves to `/v2`. Going by the old path on both sides keeps that from changing every type.
 */
export function formerPaths(
  base: Map<string, Folder>,
  head: Map<string, Folder>,
): Map<string, string> {
  const gone = new Map(
    [...base].filter(([path]) => !head.has(path)).map(([path, { name }]) => [name, path]),
  );
  return new Map(
    [...head].flatMap(([path, { name }]) => {
      const former = base.has(path) ? undefined : gone.get(name);
      return former ? [[path, former] as const] : [];
    }),
  );
}
