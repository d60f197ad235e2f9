/** A name as it is written. It may turn out to be an alias, or no type at all. */
export interface Named {
  kind: "named";
  /** An import path. Empty for what Go predeclares. */
  pkg: string;
  name: string;
  args: Type[];
  /** Where it may be declared instead: the file's dot imports, or those of unknown name. */
  candidates?: string[];
}

export type Form = "*" | "[]" | "..." | "map" | "chan" | "chan<-" | "<-chan" | "~" | "|";

export interface Composite {
  kind: "composite";
  form: Form;
  parts: Type[];
}

export interface Signature {
  kind: "func";
  /** The constraints of a generic function's own type parameters. */
  constraints: Type[];
  params: Type[];
  results: Type[];
}

export interface Struct {
  kind: "struct";
  fields: Field[];
}

export interface Interface {
  kind: "interface";
  methods: Method[];
  embedded: Type[];
}

/** The type of an expression that needs source we lack. */
export interface Unknown {
  kind: "unknown";
  origin: string;
  /** For a call, the arguments' types, where known. They decide a generic function's result. */
  given?: (string | undefined)[];
}

export type Type =
  | Named
  | Composite
  | Signature
  | Struct
  | Interface
  | { kind: "array"; length: Expression; element: Type }
  | { kind: "param"; index: number; name: string }
  | Unknown;

export type LiteralForm = "int" | "float" | "complex" | "rune" | "string" | "bool";

export type Expression =
  | { kind: "literal"; form: LiteralForm; text: string }
  | { kind: "iota" }
  | { kind: "name"; type: Type }
  /** Something that spells out its own type, as `T{}` does. */
  | { kind: "value"; type: Type }
  /** `imported` is its meaning if the operand is not declared, and so must name a package. */
  | { kind: "select"; operand: Expression; name: string; imported?: Named }
  | { kind: "slice"; operand: Expression }
  | { kind: "index"; operand: Expression; index: Expression }
  | { kind: "call"; callee: Expression; args: Expression[] }
  | { kind: "unary"; operator: string; operand: Expression }
  /** Applied from left to right. Flat, as generated code joins thousands of strings. */
  | { kind: "binary"; first: Expression; rest: [operator: string, operand: Expression][] }
  | { kind: "other"; text: string };

export type Call = Extract<Expression, { kind: "call" }>;

export interface Place {
  file: string;
  line: number;
  generated: boolean;
}

export interface Field {
  name: string;
  type: Type;
  isEmbedded: boolean;
  tag: string;
  at: Place;
}

export interface Method {
  name: string;
  type: Signature;
  at: Place;
}

export interface DeclaredMethod extends Method {
  receiver: string;
  needsPointer: boolean;
}

interface Declared {
  pkg: string;
  name: string;
  at: Place;
}

export interface TypeDeclaration extends Declared {
  kind: "type";
  type: Type;
  isAlias: boolean;
  constraints: Type[];
}

export interface ValueDeclaration extends Declared {
  kind: "const" | "var";
  type: Type | undefined;
  value: Expression;
  /** A constant's `iota`, or which of a call's results a variable takes. */
  position: number;
}

export type Declaration =
  TypeDeclaration | ValueDeclaration | (Declared & { kind: "func"; type: Signature });

export interface Contents {
  declarations: Declaration[];
  methods: DeclaredMethod[];
}

/** What one platform builds from a folder. */
export interface Package {
  name: string;
  at: Place;
  declarations: Map<string, Declaration>;
  /** By the receiver's name. */
  methods: Map<string, DeclaredMethod[]>;
}

export function isExported(name: string): boolean {
  return /^\p{Lu}/u.test(name);
}

export function named(pkg: string, name: string, args: Type[] = []): Named {
  return { kind: "named", pkg, name, args };
}

export function composite(form: Form, ...parts: Type[]): Composite {
  return { kind: "composite", form, parts };
}

/** Stands before a package's name when the file does not show which import has it. */
export const UNKNOWN_IMPORT = "?/";

export function unknown(origin: string): Unknown {
  return { kind: "unknown", origin };
}

/** The last part of a type of one of these forms: what it points to or holds. */
export function elementOf(type: Type, ...forms: Form[]): Type | undefined {
  return type.kind === "composite" && forms.includes(type.form) ? type.parts.at(-1) : undefined;
}

/** The name of a predeclared type, such as `int`. */
export function basicName(type: Type): string | undefined {
  return type.kind === "named" && type.pkg === "" ? type.name : undefined;
}

/** A generic type's body, with arguments for its parameters. */
export function instantiate<T extends Type>(generic: T, args: readonly Type[]): T {
  return args.length === 0 ? generic : (substitute(generic, args) as T);
}

function substitute(type: Type, args: readonly Type[]): Type {
  const all = (types: Type[]): Type[] => types.map((each) => substitute(each, args));
  const member = <M extends Field | Method>(each: M): M => ({
    ...each,
    type: substitute(each.type, args),
  });
  switch (type.kind) {
    case "param":
      return args[type.index] ?? type;
    case "named":
      return { ...type, args: all(type.args) };
    case "composite":
      return { ...type, parts: all(type.parts) };
    case "array":
      return { ...type, element: substitute(type.element, args) };
    case "func": {
      const [constraints, params] = [all(type.constraints), all(type.params)];
      return { ...type, constraints, params, results: all(type.results) };
    }
    case "struct":
      return { ...type, fields: type.fields.map(member) };
    case "interface":
      return { ...type, methods: type.methods.map(member), embedded: all(type.embedded) };
    default:
      return type;
  }
}
