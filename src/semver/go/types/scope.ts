import {
  type Declaration,
  type DeclaredMethod,
  type Expression,
  instantiate,
  isExported,
  type Named,
  named,
  type Package,
  type Type,
  type TypeDeclaration,
  UNKNOWN_IMPORT,
  type ValueDeclaration,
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
    const { pkg, name, args, candidates = [] } = reference;
    const isIn = (path: string): boolean => this.packageAt(path)?.declarations.has(name) ?? false;
    if (pkg === "" || pkg === "C" || (isExported(name) && candidates.length === 0) || isIn(pkg))
      return reference;
    if (PREDECLARED.test(name)) return named("", name);
    const isCalledSo = (path: string): boolean =>
      UNKNOWN_IMPORT + this.packageAt(path)?.name === pkg;
    const home = pkg.startsWith(UNKNOWN_IMPORT)
      ? candidates.find(isCalledSo)
      : (candidates.find(isIn) ??
        candidates.find((path) => !this.packageAt(path)) ??
        candidates[0]);
    return named(home ?? pkg, name, args);
  }

  /** `x.Y` is a plain name when `x` is declared nowhere, as it is then a package. */
  disambiguate(expression: Expression): Expression {
    if (expression.kind !== "select" || !expression.imported) return expression;
    const { operand, imported } = expression;
    const own = operand.kind === "name" && operand.type.kind === "named" ? operand.type : undefined;
    const isPackage =
      own && !isExported(own.name) && !PREDECLARED.test(own.name) && !this.lookup(own);
    return isPackage ? { kind: "name", type: imported } : expression;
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

/** Works each declaration out once for a scope, as many others may be built on it. */
export function remembering<T>(
  work: (scope: Scope, declaration: ValueDeclaration) => T,
): typeof work {
  const worked = new WeakMap<Scope, Map<ValueDeclaration, T>>();
  return (scope, declaration) =>
    worked
      .getOrInsertComputed(scope, () => new Map())
      .getOrInsertComputed(declaration, () => work(scope, declaration));
}

export function idOf({ pkg, name }: { pkg: string; name: string }): string {
  return pkg === "" ? name : `${pkg}.${name}`;
}
