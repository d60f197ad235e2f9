import type { FileProblem } from "../../text/yaml.ts";
import { distinct, groupBy } from "../crd/values.ts";
import { type Found, IN_BASE, type Trees } from "../report.ts";
import { acrossPlatforms, type PlatformFinding, toChanges } from "./changes.ts";
import type { Finding } from "./compare/comparison.ts";
import { comparePackage } from "./compare/package.ts";
import type { Folder } from "./layout.ts";
import { Library, SIDES } from "./library.ts";
import type { GoFile } from "./read/file.ts";
import { isBuilt, type Platform, platformsFor } from "./read/platforms.ts";

export interface GoOptions {
  /** Picks the files whose packages are the API. The others are treated as `internal` ones are. */
  inScope?: (path: string) => boolean;
  ignoreGenerated?: boolean;
}

/** Changes to a hidden package that no unchanged package can be using. */
const OUT_OF_REACH = new Set([
  "go-name-added",
  "go-name-removed",
  "go-package-added",
  "go-package-removed",
]);

/** Compares the exported Go API of two trees, reading only what the change makes it need. */
export async function compareGo(trees: Trees, options: GoOptions = {}): Promise<Found> {
  const library = await Library.open(trees);
  const analysis = new Analysis(library, options.inScope ?? ((): boolean => true));
  const { findings, touched } = await analysis.run();
  const problems = analysis.problems();
  // What cannot be read would look as if it had been removed.
  const changes = toChanges(problems.length > 0 ? [] : findings, (pkg) => library.currentPath(pkg));
  return {
    touched: touched || findings.length + problems.length > 0,
    changes: changes.filter(({ generated }) => !(generated && options.ignoreGenerated)),
    problems,
    wantsContext: [],
  };
}

class Analysis {
  readonly #library: Library;
  readonly #inScope: (path: string) => boolean;
  readonly #changed: string[];
  /** Hidden packages that changed, or that import one that did. */
  readonly #affected = new Set<string>();
  /** Packages whose declarations the verdict rests on. */
  readonly #used = new Set<string>();
  readonly #tooDeep = new Set<string>();
  #platforms: Platform[] = [];

  constructor(library: Library, inScope: (path: string) => boolean) {
    this.#library = library;
    this.#inScope = inScope;
    const { base, head } = library.folders;
    const state = (folder?: Folder): string => JSON.stringify([folder?.module.path, folder?.files]);
    this.#changed = [...new Set([...base.keys(), ...head.keys()])]
      .filter((pkg) => state(base.get(pkg)) !== state(head.get(pkg)))
      .sort();
  }

  async run(): Promise<{ findings: PlatformFinding[]; touched: boolean }> {
    const library = this.#library;
    await library.load(this.#changed);
    const files = this.#changed.flatMap((pkg) =>
      SIDES.flatMap((side) => library.changedFiles(side, pkg)),
    );
    this.#platforms = platformsFor(files);
    const hidden = this.#changed.filter((pkg) => this.#isHidden(pkg));
    const direct = this.#changed.filter(
      (pkg) => !this.#isHidden(pkg) && this.#builtFiles(pkg).length > 0,
    );
    for (const pkg of hidden) this.#affected.add(pkg);
    const exposers = await this.#findExposers(hidden.filter((pkg) => this.#mayReachOthers(pkg)));
    const packages = [...new Set([...direct, ...exposers])];
    for (const pkg of packages) this.#used.add(pkg);
    const findings = await this.#compareLazily(packages);
    return { findings: [...this.#movedModules(direct), ...findings], touched: direct.length > 0 };
  }

  #folderOf(pkg: string): Folder | undefined {
    const { base, head } = this.#library.folders;
    return head.get(pkg) ?? base.get(pkg);
  }

  #isHidden(pkg: string): boolean {
    const folder = this.#folderOf(pkg);
    if (!folder) return false;
    // Not by its import path: a whole module may live under a group that is named `internal`.
    return (
      /(^|\/)internal(\/|$)/.test(folder.name) ||
      !folder.files.some(({ path }) => this.#inScope(path))
    );
  }

  #builtFiles(pkg: string, sides = SIDES): GoFile[] {
    return sides
      .flatMap((side) => this.#library.filesOf(side, pkg))
      .filter((file) => file.isImportable && this.#platforms.some((each) => isBuilt(file, each)));
  }

  #mayReachOthers(pkg: string): boolean {
    if (SIDES.some((side) => this.#builtFiles(pkg, [side]).length === 0)) return false;
    const findings = this.#compare(pkg, new Set([pkg]));
    return findings.some(({ rule }) => !OUT_OF_REACH.has(rule)) || this.#problemsIn(pkg).length > 0;
  }

  /** The public packages that import one of `hidden`, directly or through other hidden ones. */
  async #findExposers(hidden: string[]): Promise<string[]> {
    const library = this.#library;
    const parents = hidden.map((pkg) => /^(|.*?\/)internal(\/|$)/.exec(pkg)?.[1] ?? "");
    const mayImport = (pkg: string): boolean =>
      parents.some((parent) => `${pkg}/`.startsWith(parent));
    const roots = [...library.folders.head.keys()].filter(
      (pkg) => !this.#isHidden(pkg) && mayImport(pkg),
    );
    const importers = new Map<string, string[]>();
    for (let level = roots; level.length > 0;) {
      await library.load(level);
      const next: string[] = [];
      for (const pkg of level) {
        for (const imported of [...library.importsOf(pkg)].filter((each) => this.#isHidden(each))) {
          if (importers.get(imported)?.push(pkg)) continue;
          importers.set(imported, [pkg]);
          next.push(imported);
        }
      }
      level = next;
    }
    const reached = new Set(hidden);
    for (const pkg of reached) for (const each of importers.get(pkg) ?? []) reached.add(each);
    for (const pkg of reached) if (this.#isHidden(pkg)) this.#affected.add(pkg);
    return roots.filter((pkg) => reached.has(pkg));
  }

  /**
   * An unchanged package is opaque at first, which can invent a finding but not hide one. So only a
   * package with findings is compared again, with the packages that it looked for.
   */
  async #compareLazily(packages: string[]): Promise<PlatformFinding[]> {
    const library = this.#library;
    const visible = new Set([...this.#changed, ...this.#affected, ...packages]);
    let unsettled = packages;
    const findings = new Map<string, PlatformFinding[]>();
    while (unsettled.length > 0) {
      const wanted = new Set<string>();
      unsettled = unsettled.filter((pkg) => {
        library.missed.clear();
        const found = this.#compare(pkg, visible, this.#used);
        findings.set(pkg, found);
        if (found.length > 0) for (const each of library.missed) wanted.add(each);
        return found.length > 0 && library.missed.size > 0;
      });
      await library.load(wanted);
      for (const pkg of wanted) visible.add(pkg);
    }
    return [...findings.values()].flat();
  }

  #compare(home: string, visible: Set<string>, used = new Set<string>()): PlatformFinding[] {
    const library = this.#library;
    const files = [home, ...this.#affected].flatMap((pkg) =>
      SIDES.flatMap((side) => library.filesOf(side, pkg)),
    );
    const alike = groupBy(this.#platforms, (each) =>
      files.map((file) => isBuilt(file, each)).join(),
    );
    const compareOn = (platform: Platform): Finding[] =>
      comparePackage({
        old: library.scope("base", platform, visible, used),
        next: library.scope("head", platform, visible, used),
        home,
        isHidden: (pkg) => this.#isHidden(pkg),
        isAffected: (pkg) => this.#affected.has(pkg),
      });
    try {
      return acrossPlatforms([...alike.values()].map((group) => [group, compareOn(group[0])]));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#tooDeep.add(home);
      return [];
    }
  }

  /** Once for each module whose packages are now imported by another path. */
  #movedModules(packages: string[]): Finding[] {
    const { base, head } = this.#library.folders;
    const moves = packages.flatMap((pkg): Finding[] => {
      const [old, next] = [base.get(pkg)?.module, head.get(pkg)?.module];
      if (!old?.path || !next?.path || this.#library.currentPath(pkg) === pkg) return [];
      const at = { file: next.file, line: next.line, generated: false };
      const rule = "go-module-path-changed";
      return [{ rule, pkg: next.path, path: ".", next: at, before: old.path, after: next.path }];
    });
    return distinct(moves, ({ pkg }) => pkg);
  }

  #problemsIn(pkg: string): FileProblem[] {
    const file = this.#folderOf(pkg)?.files[0]?.path ?? pkg;
    const cause = "this package's declarations refer to themselves, or are nested too deeply";
    const tooDeep = this.#tooDeep.has(pkg) ? [{ file, line: 1, cause }] : [];
    const changed = new Set(this.#library.changedFiles("head", pkg));
    const inHead = this.#builtFiles(pkg, ["head"]).flatMap(
      (each) => each.problem(changed.has(each)) ?? [],
    );
    const inBase = this.#builtFiles(pkg, ["base"])
      .flatMap((each) => each.problem(false) ?? [])
      .map((problem) => ({ ...problem, cause: IN_BASE + problem.cause }));
    const mistakes = distinct([...inHead, ...inBase], (problem) => problem.file);
    return mistakes.length > 0 ? mistakes : tooDeep;
  }

  problems(): FileProblem[] {
    const { problems } = this.#library;
    return problems.length > 0 ? problems : [...this.#used].flatMap((pkg) => this.#problemsIn(pkg));
  }
}
