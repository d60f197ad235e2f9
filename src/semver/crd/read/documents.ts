import type { FileProblem } from "../../../text/yaml.ts";
import type { SourceFile } from "../../report.ts";
import type { Crd } from "../model.ts";
import { MAX_FILE_BYTES } from "../paths.ts";
import { isObject, type JsonObject } from "../values.ts";
import { type Keys, lineLocator } from "./lines.ts";
import { Unreadable } from "./parse.ts";
import { findFlaw } from "./shape.ts";

const KIND = "CustomResourceDefinition";
const KIND_IN_UTF16 = KIND.split("").join("\0");
/** What a definition has and a patch does not. */
const DEFINING_KEY = /\b(names|openAPIV3Schema)["']?[ \t]*:/;

/** One YAML document that mentions a CRD. */
export interface Document {
  file: string;
  firstLine: number;
  text: string;
}

/** One definition of a CRD. A repository often keeps several of the same name. */
export interface Copy {
  crd: Crd;
  file: string;
  /** Undefined in a `List`, where the document's text covers other objects too. */
  text: string | undefined;
  lineOf(keys: Keys): number;
}

/** A CRD that only a template engine can read. */
export interface Template extends Document {
  name: string | undefined;
}

export interface Contents {
  copies: Copy[];
  templates: Template[];
  /** Documents that name a CRD without defining it, such as kustomize patches. */
  fragments: (FileProblem & { name: string; hasGroup: boolean })[];
  problems: FileProblem[];
}

export function refusal({ path, text }: SourceFile): FileProblem | undefined {
  const refuse = (cause: string): FileProblem => ({ file: path, line: 1, cause });
  if (text.includes("\0") && text.includes(KIND_IN_UTF16)) {
    return refuse("the file is in UTF-16; save it as UTF-8");
  }
  if (Buffer.byteLength(text) > MAX_FILE_BYTES && text.includes(KIND)) {
    return refuse(`the file is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`);
  }
  return undefined;
}

/** Documents are split before parsing, so that one that is no CRD need not even be valid YAML. */
export function splitDocuments({ path, text }: SourceFile): Document[] {
  if (!text.includes(KIND)) return [];
  // Files that were joined together keep their byte order marks.
  const plain = text.replace(/\r(?!\n)/g, "\n").replace(/^\uFEFF/gm, "");
  const parts = plain.split(/\n(?=---\s|\.\.\.\s)/).map((part) => part.replace(/^\.\.\./, "---"));
  const documents: Document[] = [];
  let firstLine = 1;
  for (const [index, part] of parts.entries()) {
    const isLast = index === parts.length - 1;
    if (part.includes(KIND)) {
      const whole = isLast ? part.replace(/\n---$/, "\n") : `${part}\n`;
      documents.push({ file: path, firstLine, text: whole });
    }
    if (!isLast) firstLine += part.split("\n").length;
  }
  return documents;
}

export function readDocuments(documents: Document[], parse: (text: string) => unknown): Contents {
  const contents: Contents = { copies: [], templates: [], fragments: [], problems: [] };
  for (const document of documents) {
    const { file, firstLine, text } = document;
    try {
      collect(document, parse(text), contents);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      if (!declaresCrd(text)) continue;
      if (!isTemplate(text, error.line)) {
        contents.problems.push({ file, line: firstLine + error.line, cause: error.message });
      } else if (DEFINING_KEY.test(text)) {
        contents.templates.push({ ...document, name: templateName(text) });
      }
    }
  }
  return contents;
}

/** A plain CRD may show `{{` in a description, so it must be Helm's or be what broke the parse. */
function isTemplate(text: string, errorLine: number): boolean {
  const nearError = text.split("\n", errorLine + 2).slice(-4);
  return (
    /\{\{.{0,200}(\.(Values|Release|Chart)\.|include ")/.test(text) ||
    nearError.some((line) => /^ *(- +|\S+: +)?\{[{%]/.test(line)) ||
    /\{\{.{0,200}\}\}/.test(nearError.at(-2) ?? "")
  );
}

function collect(document: Document, value: unknown, contents: Contents): void {
  const { file, firstLine, text } = document;
  // `key: {{ .Values.x }}` is valid YAML: a mapping whose key is a mapping.
  if (text.includes("{{") && JSON.stringify(value)?.includes('"[object Object]":')) {
    const line = text.split("\n").findIndex((content) => /[:-] +\{\{/.test(content));
    throw new Unreadable("a mapping is used as a key", Math.max(line, 0));
  }
  const locate = lineLocator(text);
  for (const [prefix, object] of objectsIn(value, [])) {
    if (!isCrdKind(object)) continue;
    const lineOf = (keys: Keys): number => firstLine + locate([...prefix, ...keys]);
    const problem = (keys: Keys, cause: string): FileProblem => ({
      file,
      line: lineOf(keys),
      cause,
    });
    if (!isDefinition(object)) {
      const name = isObject(object.metadata) ? String(object.metadata.name) : "";
      const hasGroup = isObject(object.spec) && "group" in object.spec;
      const cause = "the CRD is incomplete: spec needs group, names, scope and versions";
      contents.fragments.push({ ...problem(["spec"], cause), name, hasGroup });
    } else if (object.apiVersion === "apiextensions.k8s.io/v1beta1") {
      const cause = "the apiextensions.k8s.io/v1beta1 layout cannot be compared; convert it to v1";
      contents.problems.push(problem(["apiVersion"], cause));
    } else {
      const flaw = findFlaw(object);
      const copy = { file, text: prefix.length === 0 ? text : undefined, lineOf };
      if (!flaw) contents.copies.push({ ...copy, crd: object as unknown as Crd });
      else {
        const cause = `${flaw.keys.slice(-4).join(".")} must be ${flaw.expected}`;
        contents.problems.push(problem(flaw.keys, cause));
      }
    }
  }
}

function objectsIn(value: unknown, keys: Keys): [Keys, JsonObject][] {
  if (Array.isArray(value))
    return value.flatMap((item, index) => objectsIn(item, [...keys, index]));
  if (!isObject(value)) return [];
  const isList = typeof value.kind === "string" && value.kind.endsWith("List");
  return isList ? objectsIn(value.items, [...keys, "items"]) : [[keys, value]];
}

function isCrdKind({ kind, apiVersion }: JsonObject): boolean {
  return (
    kind === KIND && (typeof apiVersion !== "string" || apiVersion.startsWith("apiextensions."))
  );
}

/** A patch sets a few things. A definition says what the resource is, even if it has a mistake. */
function isDefinition({ spec, status }: JsonObject): boolean {
  if (!isObject(spec)) return false;
  const kind = isObject(spec.names) ? spec.names.kind : undefined;
  const parts = [spec.group, kind, spec.scope, spec.versions ?? spec.version];
  // A webhook patch, or a test that waits for a status, may name the resource too.
  const hasOtherPurpose = Boolean(spec.conversion ?? status);
  return (Boolean(spec.group && kind) && !hasOtherPurpose) || parts.filter(Boolean).length >= 3;
}

/** For text that does not parse: whether it is a CRD, and not something that refers to one. */
function declaresCrd(text: string): boolean {
  // There are several where a `---` is missing.
  const kinds = Array.from(text.matchAll(/^kind:[ \t]*["']?(\w+)/gm), ([, kind = ""]) => kind);
  if (kinds.includes(KIND)) return true;
  if (kinds.length > 0 && !kinds.some((kind) => kind.endsWith("List"))) return false;
  return (
    /\bkind["']?[ \t]*:\s*["']?CustomResourceDefinition\b/.test(text) && DEFINING_KEY.test(text)
  );
}

function templateName(text: string): string | undefined {
  const valueOf = (key: string): string | undefined =>
    new RegExp(`^ {1,8}${key}: *["']?([a-z0-9.-]+)["']?\\s*$`, "m").exec(text)?.[1];
  const [plural, group, name] = ["plural", "group", "name"].map(valueOf);
  if (plural && group) return `${plural}.${group}`;
  return name?.includes(".") ? name : undefined;
}
