import { isDeepStrictEqual } from "node:util";
import { isMapping } from "../../config/layers.ts";
import { DEFAULT_ATTEMPTS, DEFAULT_TIMEOUT, type JobEntry } from "../../features/jobs/settings.ts";
import type { Draft } from "../draft.ts";
import { fromStart, wholeName } from "../patterns.ts";
import type { Node } from "../source.ts";
import { appliesTo, branchGroups } from "./branches.ts";
import { fileFilters } from "./files.ts";
import type { Layout } from "./layout.ts";

/** A job in one pipeline. */
export interface Listed {
  name: string;
  /** Each mention in a project or a template, which may override keys. */
  mentions: Node[];
  runner: Partial<JobEntry>;
}

export interface Pipeline {
  layout: Layout;
  /** Bowsprit's name for each of Zuul's. */
  names: ReadonlyMap<string, string>;
  draft: Draft;
}

export const HOW_IT_RUNS = "This describes a job, or how Zuul runs it.";

type Keys = Omit<JobEntry, "name">;

/** What a variant must say to undo a key of the entry that it inherits from. */
const UNSET: Keys = {
  optional: false,
  runIfChanged: [],
  skipIfOnlyChanged: [],
  needs: [],
  timeout: DEFAULT_TIMEOUT,
  attempts: DEFAULT_ATTEMPTS,
};

/** An entry for the branches that no pattern names, and a variant for each pattern. */
export function entriesFor(job: Listed, pipeline: Pipeline): JobEntry[] {
  const name = pipeline.names.get(job.name) as string;
  const keysOn = (matching: readonly string[]): Keys | undefined => {
    const applies = (variant: Node): boolean => appliesTo(variant, matching);
    const inherited = lineage(job.name, job.mentions[0] as Node, applies, pipeline);
    const mentions = job.mentions.filter(applies);
    if (!inherited || mentions.length === 0) return undefined;
    return { ...job.runner, ...keysOf([...inherited, ...mentions], job, pipeline) };
  };
  const general = keysOn([]);
  const all = lineage(job.name, job.mentions[0] as Node, () => true, pipeline) ?? [];
  const groups = branchGroups([...all, ...job.mentions]);
  if (groups.length > 1) {
    const message = `Check the variants of ${name}: where several match a branch, Zuul adds them up, and Bowsprit takes the last.`;
    pipeline.draft.findings.add("differs", message);
  }
  const variants = groups.flatMap(({ source, matching }) => {
    const keys = keysOn(matching);
    if (matching.length === 1 && isDeepStrictEqual(keys, general)) return [];
    return { name, branches: wholeName(fromStart(source)), ...changes(general, keys) };
  });
  return [...(general ? [{ name, ...general }] : []), ...variants];
}

function changes(general: Keys | undefined, keys: Keys | undefined): Keys {
  if (!keys) return { enabled: false };
  if (!general) return keys;
  const changed = (Object.keys(UNSET) as (keyof Keys)[])
    .filter((key) => !isDeepStrictEqual(general[key], keys[key]))
    .map((key) => [key, keys[key] ?? UNSET[key]]);
  return Object.fromEntries(changed);
}

/** The definitions that apply, ancestors first. Undefined if it or a parent has none that does. */
function lineage(
  name: string,
  namedAt: Node,
  applies: (variant: Node) => boolean,
  pipeline: Pipeline,
  seen = new Set<string>(),
): Node[] | undefined {
  if (seen.has(name)) return [];
  seen.add(name);
  const all = pipeline.layout.definitionsOf(name);
  if (all.length === 0) {
    const message =
      "These jobs are defined elsewhere, so their filters are unknown. Import the folder that has them too, or the gate may wait where Zuul runs nothing.";
    const place = { ...namedAt.place, key: name };
    if (name !== "noop") pipeline.draft.findings.add("todo", message, place);
    return [];
  }
  const variants = all.filter(applies);
  const ancestors = variants.map((variant) => {
    variant.explainRest(HOW_IT_RUNS).get("name").accept();
    const parent = variant.get("parent").text();
    return parent ? lineage(parent, variant.get("parent"), applies, pipeline, seen) : [];
  });
  if (variants.length === 0 || ancestors.includes(undefined)) return undefined;
  return [...ancestors.flatMap((nodes) => nodes ?? []), ...variants];
}

function keysOf(layers: readonly Node[], job: Listed, pipeline: Pipeline): Keys {
  const listed = (key: string): Node[] => inForce(layers, key).flatMap((list) => list.items());
  const needs = listed("dependencies").flatMap((item) => needOf(item, job, pipeline) ?? []);
  const last = (key: string): Node | undefined => inForce(layers, key).at(-1);
  const seconds = job.runner.external ? undefined : last("timeout")?.number();
  const attempts = job.runner.external ? undefined : last("attempts")?.number();
  return {
    optional: last("voting")?.flag() === false || undefined,
    needs: needs.length > 0 ? [...new Set(needs)] : undefined,
    ...fileFilters(listed("files"), listed("irrelevant-files")),
    timeout: seconds ? `${Math.ceil(seconds / 60)}m` : undefined,
    attempts: attempts === DEFAULT_ATTEMPTS ? undefined : attempts,
  };
}

/** The last value, with those before it that `!inherit` keeps. The others have no effect. */
function inForce(layers: readonly Node[], key: string): Node[] {
  const values = layers.map((layer) => layer.get(key)).filter(({ isSet }) => isSet);
  const start = Math.max(
    0,
    values.findLastIndex(({ tag }) => tag !== "!inherit"),
  );
  for (const replaced of values.slice(0, start)) replaced.accept();
  return values.slice(start);
}

function needOf(
  item: Node,
  job: Listed,
  { names }: Pipeline,
): NonNullable<JobEntry["needs"]>[number] | undefined {
  const parent = (isMapping(item.raw) ? item.get("name") : item).text() ?? "";
  const [name, isSoft] = [names.get(parent), item.get("soft").flag()];
  if (name !== undefined && parent !== job.name) return isSoft ? { name, soft: true } : name;
  if (!isSoft) item.drop("This dependency is not among the imported jobs.");
  return undefined;
}
