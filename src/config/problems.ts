import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import type { FileProblem } from "../text/yaml.ts";
import { type KeyPath, lineFinder } from "../text/yaml-lines.ts";
import { isSameEntry, type Layer, type Mapping, nameOf } from "./layers.ts";

export const MAX_PROBLEMS = 20;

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

/** Hands `unknownKey` the keys that the object does take. */
export const listKnownKeys: z.core.$ZodErrorMap = (issue) =>
  issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject
    ? Object.keys(issue.inst.shape).join(", ")
    : undefined;

function unknownKey(key: string, { message: knownKeys }: z.core.$ZodIssue): string {
  const nearest = closest(key, knownKeys.split(", "));
  return distance(key, nearest) <= 2
    ? `unknown key; did you mean ${nearest}?`
    : `unknown key; the keys here are ${knownKeys}`;
}
