import { isDeepStrictEqual } from "node:util";
import yaml from "js-yaml";
import { type FileProblem, parseYaml } from "../text/yaml.ts";
import type { ConfigFile } from "./files.ts";

export type Mapping = Record<string, unknown>;

/** One config file, parsed but not yet checked. */
export interface Layer {
  name: string;
  text: string;
  values: Mapping;
}

/** Counted with aliases expanded. */
const MAX_VALUES = 200_000;
const MAX_DEPTH = 50;
const MAX_LIST_LENGTH = 1000;
/** An alias can repeat a long text, so that counts as several values. */
const CHARACTERS_PER_VALUE = 50;

/** Dates stay text, and `<<` merges work. */
export const CONFIG_YAML = yaml.CORE_SCHEMA.extend({
  implicit: [
    new yaml.Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (key) => key === "<<" }),
  ],
});

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseLayer({ name, text }: ConfigFile): Layer | FileProblem {
  const problem = (cause: string): FileProblem => ({ file: name, line: 1, cause });
  if (typeof text !== "string") return problem(`The file was not read: ${text.unreadable}.`);
  const parsed = parseYaml(name, text, CONFIG_YAML);
  if ("problem" in parsed) return parsed.problem;
  const document = parsed.value ?? {};
  if (!isMapping(document)) return problem("The file must be a map of keys to settings.");
  const excess = sizeProblem(document);
  if (excess) return problem(excess);
  // An empty section is one whose keys are commented out, and `hold: false` turns a feature off.
  const sections = Object.entries(document)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => [
      key,
      typeof value === "boolean" && key !== "shadow" ? { enabled: value } : value,
    ]);
  return { name, text, values: Object.fromEntries(sections) };
}

export function sizeProblem(document: unknown): string | undefined {
  return sizeOf(document, 0, MAX_VALUES) > MAX_VALUES
    ? `The limit is ${MAX_VALUES} values, nested ${MAX_DEPTH} deep, aliases included, and ${MAX_LIST_LENGTH} in one list.`
    : undefined;
}

function sizeOf(value: unknown, depth: number, budget: number): number {
  if (depth > MAX_DEPTH || (Array.isArray(value) && value.length > MAX_LIST_LENGTH))
    return Infinity;
  const extra = (text: string): number => Math.floor(text.length / CHARACTERS_PER_VALUE);
  let size = 1 + (typeof value === "string" ? extra(value) : 0);
  for (const [key, child] of typeof value === "object" ? Object.entries(value ?? {}) : []) {
    size += extra(key) + sizeOf(child, depth + 1, budget - size);
    if (size > budget) break;
  }
  return size;
}

/** Maps merge, jobs merge by name, and other lists replace. */
export function mergeLayers(layers: readonly Layer[]): Mapping {
  return layers.reduce<Mapping>((under, { values }) => {
    const merged = mergeMappings(under, values);
    if (!Array.isArray(under.jobs) || !Array.isArray(values.jobs)) return merged;
    return { ...merged, jobs: mergeByName(under.jobs, values.jobs) };
  }, {});
}

function mergeMappings(under: Mapping, over: Mapping): Mapping {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    merged.set(key, mergeValues(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

function mergeValues(under: unknown, over: unknown): unknown {
  return isMapping(under) && isMapping(over) ? mergeMappings(under, over) : over;
}

/** What has to be laid over `usual` to give `settings`. */
export function differences(settings: Mapping, usual: Mapping): Mapping {
  const changed = Object.entries(settings).flatMap(([key, value]) => {
    const other = usual[key];
    if (isDeepStrictEqual(value, other)) return [];
    return [[key, isMapping(value) && isMapping(other) ? differences(value, other) : value]];
  });
  return Object.fromEntries(changed);
}

export function nameOf(item: unknown): unknown {
  return isMapping(item) ? item.name : undefined;
}

/** A job has exactly one of these. */
export const EXECUTOR_KEYS = ["workflow", "kubernetes", "endpoint", "external"] as const;

const variants = new WeakMap<object, string>();

/** Tells apart the entries that share a job's name. */
export function variantOf(job: unknown): string {
  const entry = Object(job);
  const variant =
    variants.get(entry) ??
    JSON.stringify([entry.branches, entry.skipBranches].map((filter) => [filter].flat()));
  variants.set(entry, variant);
  return variant;
}

const UNFILTERED = variantOf({});

export function isVariant(job: unknown): boolean {
  return variantOf(job) !== UNFILTERED;
}

/** Merges key by key, except that another executor replaces the earlier one. */
export function overrideJob(under: unknown, over: unknown): unknown {
  if (!isMapping(under) || !isMapping(over)) return over;
  const absent: string[] = EXECUTOR_KEYS.filter((key) => over[key] === undefined);
  const replaced = absent.length < EXECUTOR_KEYS.length ? absent : [];
  const kept = Object.entries(under).filter(([key]) => !replaced.includes(key));
  return mergeMappings(Object.fromEntries(kept), over);
}

/** An entry without a branch filter changes every inherited variant. One with a filter, only its like. */
function mergeByName(under: readonly unknown[], over: readonly unknown[]): unknown[] {
  const inherited = under.map((job) => {
    const general = over.find((other) => nameOf(other) === nameOf(job) && !isVariant(other));
    return general && isVariant(job) ? overrideJob(job, general) : job;
  });
  const own = over.flatMap((job) => {
    const namesakes = inherited.filter((other) => nameOf(other) === nameOf(job));
    const like = namesakes.find((other) => variantOf(other) === variantOf(job));
    return !like && namesakes.length > 0 && !isVariant(job) ? [] : [overrideJob(like, job)];
  });
  return [...inherited.filter((job) => !own.some((other) => isSameEntry(job, other))), ...own];
}

export function isSameEntry(one: unknown, other: unknown): boolean {
  return nameOf(one) === nameOf(other) && variantOf(one) === variantOf(other);
}
