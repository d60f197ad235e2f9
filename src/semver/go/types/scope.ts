import {
  type Declaration,
  type DeclaredMethod,
  instantiate,
  isExported,
  type Named,
  named,
  type Package,
  type Type,
  type TypeDeclaration,
} from "../model.ts";

const PREDECLARED =
  /^(u?int(8|16|32|64)?|uintptr|float(32|64)|complex(64|128)|string|bool|byte|rune|any|error|comparable)$/;

/** One side of a change, as one platform builds it. */
export class Scope {
  readonly packageAt: (path: string) => Package | undefined;

  /** A package that is not given is opaque: its names are known only by their spelling. */
  constructor(packageAt: (path: string) => Package | undefined) {
    this.packageAt = packageAt;
  }

  /** Says which package declares a name. */
  qualify(reference: Named): Named {
    const { pkg, name, args, dots = [] } = reference;
    const isIn = (path: string): boolean => this.packageAt(path)?.declarations.has(name) ?? false;
    if (pkg === "" || pkg === "C" || (isExported(name) && dots.length === 0) || isIn(pkg))
      return reference;
    if (PREDECLARED.test(name)) return named("", name);
    const home = dots.find(isIn) ?? dots.find((path) => !this.packageAt(path)) ?? dots[0];
    return named(home ?? pkg, name, args);
  }

  lookup(reference: Named): Declaration | undefined {
    const { pkg, name } = this.qualify(reference);
    return this.packageAt(pkg)?.declarations.get(name);
  }

  declarationOf(type: Type): TypeDeclaration | undefined {
    const declaration = type.kind === "named" ? this.lookup(type) : undefined;
    return declaration?.kind === "type" ? declaration : undefined;
  }

  /** Looks through aliases. */
  resolve(type: Type): Type {
    if (type.kind !== "named") return type;
    const declaration = this.declarationOf(type);
    if (!declaration?.isAlias) return this.qualify(type);
    return this.resolve(instantiate(declaration.type, type.args));
  }

  /** Looks through all names, up to a predeclared or opaque one. */
  underlying(type: Type): Type {
    if (type.kind !== "named") return type;
    const declaration = this.declarationOf(type);
    if (!declaration) return this.qualify(type);
    return this.underlying(instantiate(declaration.type, type.args));
  }

  /** Whether a resolved type is one whose source we lack. */
  isOpaque(type: Type): boolean {
    if (type.kind !== "named") return type.kind === "unknown";
    return type.pkg !== "" && !this.declarationOf(type);
  }

  /** Those declared on a resolved type itself. */
  methodsOf(type: Type): DeclaredMethod[] {
    if (type.kind !== "named") return [];
    const methods = this.packageAt(type.pkg)?.methods.get(type.name) ?? [];
    return methods.map((method) => ({ ...method, type: instantiate(method.type, type.args) }));
  }
}

export function idOf({ pkg, name }: { pkg: string; name: string }): string {
  return pkg === "" ? name : `${pkg}.${name}`;
}
