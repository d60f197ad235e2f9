import type { Named, Signature, Type } from "../model.ts";
import { evaluate } from "./constants.ts";
import { idOf, type Scope } from "./scope.ts";
import { showValue } from "./values.ts";

/** Equal for identical types, however they are spelled. */
export function identity(scope: Scope, type: Type): string {
  return print(scope, type, undefined);
}

/** As someone in the package `home` would write it. */
export function display(scope: Scope, type: Type, home: string): string {
  return print(scope, type, home);
}

function print(scope: Scope, written: Type, home: string | undefined): string {
  const type = home === undefined ? scope.resolve(written) : written;
  const one = (each: Type): string => print(scope, each, home);
  switch (type.kind) {
    case "named": {
      const name = home === undefined ? idOf(type) : shortName(scope.qualify(type), home);
      return type.args.length > 0 ? `${name}[${type.args.map(one).join(", ")}]` : name;
    }
    case "param":
      return home === undefined ? `$${type.index}` : type.name;
    case "composite": {
      const parts = type.parts.map(one);
      if (type.form === "|") return parts.join(" | ");
      if (type.form === "map") return `map[${parts.join("]")}`;
      return `${type.form}${type.form.includes("chan") ? " " : ""}${parts.join("")}`;
    }
    case "array":
      return `[${showValue(evaluate(scope, type.length).value)}]${one(type.element)}`;
    case "func":
      return `func${printSignature(type, one)}`;
    case "struct": {
      const fields = type.fields.map((field) =>
        [field.isEmbedded ? "" : field.name, one(field.type), field.tag].join(" ").trim(),
      );
      return `struct{${fields.join("; ")}}`;
    }
    case "interface": {
      const methods = type.methods.map(({ name, type }) => name + printSignature(type, one));
      return `interface{${[...type.embedded.map(one), ...methods].sort().join("; ")}}`;
    }
    default: {
      const given = type.given?.map((each) => each ?? "?").join(", ");
      return `the type of ${type.origin}${given ? `, given ${given}` : ""}`;
    }
  }
}

function printSignature(signature: Signature, one: (type: Type) => string): string {
  const list = (types: Type[]): string => types.map(one).join(", ");
  const { constraints, params, results } = signature;
  const generic = constraints.length > 0 ? `[${list(constraints)}]` : "";
  const returned = results.length > 1 ? `(${list(results)})` : list(results);
  return `${generic}(${list(params)}) ${returned}`.trimEnd();
}

/** A version alone, as in `v1.Pod`, would say too little. */
export function shortName({ pkg, name }: Pick<Named, "pkg" | "name">, home: string): string {
  if (pkg === home || pkg === "") return name;
  return `${/[^/]*(\/v\d+[^/]*)?$/.exec(pkg)?.[0]}.${name}`;
}
