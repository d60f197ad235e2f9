import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { series, shorten } from "../text/markdown.ts";
import type { FileProblem } from "../text/yaml.ts";
import { type KeyPath, lineFinder } from "../text/yaml-lines.ts";
import { isSameEntry, type Layer, type Mapping, nameOf } from "./layers.ts";

export const MAX_PROBLEMS = 20;
const MAX_VALUE_SHOWN = 40;

/** Tells each of the schema's complaints by the file, line and key that caused it. */
export function locateIssues(
  issues: readonly z.core.$ZodIssue[],
  layers: readonly Layer[],
  merged: Mapping,
): FileProblem[] {
  const finders = new Map(layers.map((layer) => [layer, lineFinder(layer.text)]));
  const complaints = issues.flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({ path: [...issue.path, key], message: unknownKey(key, issue) }))
      : [issue],
  );
  return complaints.slice(0, MAX_PROBLEMS).map(({ path, message }) => {
    const traces = layers.map((layer) => ({ layer, path: trace(path, merged, layer.values) }));
    const origin = traces.reduce((best, next) =>
      next.path.length >= best.path.length ? next : best,
    );
    return {
      file: origin.layer.name,
      line: finders.get(origin.layer)?.(origin.path) ?? 1,
      cause: `${z.core.toDotPath([...origin.path, ...path.slice(origin.path.length)])}: ${message}`,
    };
  });
}

/** As much of a path into the merged config as one layer has, with that layer's list positions. */
function trace(path: KeyPath, merged: unknown, layer: unknown): PropertyKey[] {
  const [step, ...rest] = path;
  if (step === undefined || typeof layer !== "object" || layer === null) return [];
  const inMerged: unknown = Object(merged)[step];
  const movedTo = Array.isArray(layer) ? positionIn(layer, Number(step), inMerged) : step;
  if (!Object.hasOwn(layer, movedTo)) return [];
  return [movedTo, ...trace(rest, inMerged, Reflect.get(layer, movedTo))];
}

function positionIn(list: readonly unknown[], position: number, item: unknown): number {
  if (isSameEntry(list[position], item)) return position;
  const same = list.findIndex((other) => isSameEntry(other, item));
  return same < 0 ? list.findIndex((other) => nameOf(other) === nameOf(item)) : same;
}

const TYPES = new Map([
  ["object", "a map of keys to settings"],
  ["record", "a map"],
  ["array", "a list"],
  ["string", "text"],
  ["number", "a number"],
  ["int", "a whole number"],
  ["boolean", "true or false"],
]);

/** Says in YAML's terms what a key takes, and hands `unknownKey` the keys that an object has. */
export const inPlainWords: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
    return Object.keys(issue.inst.shape).join(", ");
  }
  if (issue.code === "invalid_value") {
    return mismatch(series(issue.values.map(String), "or"), issue.input);
  }
  if (issue.code !== "invalid_type") return undefined;
  return mismatch(TYPES.get(issue.expected) ?? issue.expected, issue.input) + fixFor(issue);
};

function mismatch(wanted: string, given: unknown): string {
  if (given === undefined) return `this key is missing; expected ${wanted}`;
  if (given === null) return `this key has no value; give it ${wanted}, or remove it`;
  if (typeof given === "object") {
    return `expected ${wanted}, not a ${Array.isArray(given) ? "list" : "map"}`;
  }
  return `expected ${wanted}, not ${shorten(JSON.stringify(given), MAX_VALUE_SHOWN)}`;
}

function fixFor({
  expected,
  input,
  path = [],
}: z.core.$ZodRawIssue<z.core.$ZodIssueInvalidType>): string {
  if (typeof input === "object" || input === undefined) return "";
  if (expected === "string") return "; put it in quotes";
  if (expected === "array") return "; put it in [brackets]";
  if (typeof input !== "string") return "";
  if (expected === "number" && /^\d+$/.test(input)) return "; leave out the quotes";
  const isSwitch = path.length === 1 && /^(yes|no|on|off|true|false)$/i.test(input);
  return expected === "object" && isSwitch ? "; to turn it on or off, write true or false" : "";
}

/** `run_if_changed` is as near to `runIfChanged` as can be. */
function unknownKey(key: string, { message: knownKeys }: z.core.$ZodIssue): string {
  const typed = key.replace(/[_-](\w)/g, (_, letter: string) => letter.toUpperCase());
  const nearest = closest(typed, knownKeys.split(", "));
  return distance(typed, nearest) <= 2
    ? `unknown key; did you mean ${nearest}?`
    : `unknown key; the keys here are ${knownKeys}`;
}
