import type { Parser } from "web-tree-sitter";
import type { FileProblem } from "../../text/yaml.ts";
import type { Blob, Trees } from "../report.ts";
import {
  type Folder,
  foldersOf,
  formerPaths,
  readModule,
  type Side,
  withImpliedRoot,
} from "./layout.ts";
import type { Package } from "./model.ts";
import { isModuleFile, MAX_GO_FILE_BYTES, mayHoldGo } from "./paths.ts";
import { assemble, GoFile } from "./read/file.ts";
import { loadParser } from "./read/parser.ts";
import { isBuilt, type Platform } from "./read/platforms.ts";
import { KNOWN_SOURCE } from "./types/known.ts";
import { Scope } from "./types/scope.ts";

export const SIDES: Side[] = ["base", "head"];

/** The repository's packages on both sides, fetched when asked for and parsed when first used. */
export class Library {
  readonly folders: Record<Side, Map<string, Folder>> = { base: new Map(), head: new Map() };
  /** Files that could not be fetched or understood at all. */
  readonly problems: FileProblem[] = [];
  /** Packages that were looked for before they were fetched. */
  readonly missed = new Set<string>();
  readonly #trees: Trees;
  readonly #parser: Parser;
  readonly #texts = new Map<string, string>();
  readonly #files = new Map<string, GoFile>();
  readonly #known = new Map<string, Package | undefined>();
  #formerPaths = new Map<string, string>();

  private constructor(trees: Trees, parser: Parser) {
    const relevant = (side: Side): Blob[] => trees[side].filter(({ path }) => mayHoldGo(path));
    this.#trees = {
      base: relevant("base"),
      head: relevant("head"),
      read: (blobs) => trees.read(blobs),
    };
    this.#parser = parser;
  }

  static async open(trees: Trees): Promise<Library> {
    const library = new Library(trees, await loadParser());
    await library.#findPackages();
    return library;
  }

  async #findPackages(): Promise<void> {
    const moduleFiles = (side: Side): Blob[] =>
      this.#trees[side].filter(({ path }) => isModuleFile(path));
    await this.#fetch(SIDES.flatMap(moduleFiles));
    const [base = [], head = []] = SIDES.map((side) =>
      moduleFiles(side).map(
        ({ path, id }) =>
          readModule(path, this.#texts.get(id) ?? "") ?? { file: path, path: `?/${path}`, line: 1 },
      ),
    );
    this.folders.base = foldersOf(this.#trees.base, withImpliedRoot(base, head));
    this.folders.head = foldersOf(this.#trees.head, withImpliedRoot(head, base));
    this.#formerPaths = formerPaths(this.folders.base, this.folders.head);
    this.folders.head = new Map(
      [...this.folders.head].map(([path, folder]) => [this.#identify("head", path), folder]),
    );
  }

  #identify(side: Side, path: string): string {
    return (side === "head" && this.#formerPaths.get(path)) || path;
  }

  /** The import path in the head. */
  currentPath(pkg: string): string {
    return [...this.#formerPaths].find(([, former]) => former === pkg)?.[0] ?? pkg;
  }

  #blobsOf(side: Side, pkg: string): Blob[] {
    return this.folders[side].get(pkg)?.files ?? [];
  }

  async load(packages: Iterable<string>): Promise<void> {
    await this.#fetch(
      [...packages].flatMap((pkg) => SIDES.flatMap((side) => this.#blobsOf(side, pkg))),
    );
  }

  async #fetch(blobs: Blob[]): Promise<void> {
    const wanted = [...new Map(blobs.map((blob) => [blob.id, blob])).values()].filter(
      ({ id }) => !this.#texts.has(id),
    );
    const texts = wanted.length > 0 ? await this.#trees.read(wanted) : [];
    for (const [index, { id, path }] of wanted.entries()) {
      let text = texts[index] ?? "";
      if (typeof text === "string" && Buffer.byteLength(text) > MAX_GO_FILE_BYTES)
        text = { unreadable: `it is over the limit of ${MAX_GO_FILE_BYTES} bytes for a Go file` };
      this.#texts.set(id, typeof text === "string" ? text : "");
      if (typeof text !== "string")
        this.problems.push({ file: path, line: 1, cause: text.unreadable });
    }
  }

  /** A file that both sides share is one object, and is parsed once. */
  filesOf(side: Side, pkg: string): GoFile[] {
    return this.#blobsOf(side, pkg).map(({ path, id }) => {
      const key = `${id} ${pkg} ${path} ${this.#formerPaths.size > 0 ? side : ""}`;
      const identify = (imported: string): string => this.#identify(side, imported);
      const file =
        this.#files.get(key) ??
        new GoFile(this.#parser, { path, pkg, identify }, this.#texts.get(id) ?? "");
      this.#files.set(key, file);
      return file;
    });
  }

  /** Those of a package's files that the other side lacks, or has in another form. */
  changedFiles(side: Side, pkg: string): GoFile[] {
    const others = this.filesOf(side === "base" ? "head" : "base", pkg);
    const texts = new Map(others.map(({ path, text }) => [path, text]));
    return this.filesOf(side, pkg).filter(({ path, text }) => texts.get(path) !== text);
  }

  /** The repository's packages that a loaded one may import, found without parsing. */
  importsOf(pkg: string): Set<string> {
    const quoted = this.filesOf("head", pkg)
      .filter(({ isImportable }) => isImportable)
      .flatMap(({ text }) => text.match(/(?<=["`])[\w.~/-]+(?=["`])/g) ?? []);
    return new Set(
      quoted
        .map((path) => this.#identify("head", path))
        .filter((path) => this.folders.head.has(path)),
    );
  }

  /** Sees only `visible` of the repository's packages. Those that it looks into go in `used`. */
  scope(side: Side, platform: Platform, visible: ReadonlySet<string>, used: Set<string>): Scope {
    const packages = new Map<string, Package | undefined>();
    return new Scope((pkg) => {
      if (!this.folders[side].has(pkg)) return this.#knownPackage(pkg);
      if (!visible.has(pkg)) return void this.missed.add(pkg);
      used.add(pkg);
      if (!packages.has(pkg))
        packages.set(
          pkg,
          assemble(this.filesOf(side, pkg).filter((file) => isBuilt(file, platform))),
        );
      return packages.get(pkg);
    });
  }

  #knownPackage(pkg: string): Package | undefined {
    const source = KNOWN_SOURCE.get(pkg);
    if (source && !this.#known.has(pkg)) {
      const file = new GoFile(
        this.#parser,
        { path: "", pkg, identify: String },
        `package known\n${source}`,
      );
      this.#known.set(pkg, assemble([file]));
    }
    return this.#known.get(pkg);
  }
}
