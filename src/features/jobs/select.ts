import { LRUCache } from "lru-cache";
import { isVariant } from "../../config/layers.ts";
import type { ExecutorSpec, JobSpec } from "../../model/builds.ts";
import { changedPaths, type Diff } from "../../model/thread.ts";
import { type CompiledPattern, compilePattern, type Pattern } from "../../text/regex.ts";
import { durationMs } from "./durations.ts";
import { DEFAULT_ATTEMPTS, DEFAULT_TIMEOUT, type JobEntry, type JobSettings } from "./settings.ts";
import { needsOf, withInherited } from "./variants.ts";

export interface Change {
  /** The base branch. */
  branch: string;
  /** From `pathsOf`. Undefined when they are not all known, which passes every file filter. */
  paths: readonly string[] | undefined;
}

/** A job as it applies to one change. */
export interface PlannedJob {
  entry: JobEntry;
  /** It starts by itself, or a job that does so needs it. */
  isAutomatic: boolean;
  /** The jobs that run before it, whoever starts it. */
  parents: string[];
  /** A job that it needs, directly or not, and that cannot be started on this branch. */
  lacks: string | undefined;
}

export function pathsOf(diff: Diff): Change["paths"] {
  return diff.isWhole ? changedPaths(diff) : undefined;
}

/** The automatic jobs that Bowsprit runs itself, with all that they need. */
export function selectJobs(settings: JobSettings, change: Change): JobSpec[] {
  const plan = planJobs(settings, change);
  return specsFor(
    plan,
    plan.filter(({ isAutomatic }) => isAutomatic).map(({ entry }) => entry.name),
  );
}

/** Every job that exists on the branch, external ones too, in the config's order. */
export function planJobs(settings: JobSettings, { branch, paths }: Change): PlannedJob[] {
  const jobs = jobsOn(settings, branch);
  const hard = new Map(
    [...jobs].map(([name, job]) => [
      name,
      needsOf(job).flatMap((need) => (need.isSoft ? [] : need.name)),
    ]),
  );
  const hardNeeds = (name: string): string[] => hard.get(name) ?? [];
  const triggered = [...jobs.values()].filter((job) => !job.manual && passesFilters(job, paths));
  const automatic = reachable(
    triggered.map(({ name }) => name),
    hardNeeds,
  );
  return [...jobs.values()].map((entry) => {
    const canPrecede = (name: string): boolean =>
      jobs.has(name) && (Boolean(entry.external) || !jobs.get(name)?.external);
    return {
      entry,
      isAutomatic: automatic.has(entry.name),
      parents: needsOf(entry)
        .filter(({ name, isSoft }) => canPrecede(name) && (!isSoft || automatic.has(name)))
        .map(({ name }) => name),
      lacks: [...reachable([entry.name], hardNeeds)].find((name) => !canPrecede(name)),
    };
  });
}

/** The named jobs and their parents, less those that Bowsprit cannot start. */
export function specsFor(plan: readonly PlannedJob[], names: readonly string[]): JobSpec[] {
  const startable = new Map(
    plan
      .filter(({ entry, lacks }) => !entry.external && !lacks)
      .map((job) => [job.entry.name, job]),
  );
  const chosen = reachable(names, (name) => startable.get(name)?.parents ?? []);
  return [...startable.values()]
    .filter(({ entry }) => chosen.has(entry.name))
    .map(({ entry }) => ({
      name: entry.name,
      executor: executorOf(entry),
      env: Object.fromEntries(
        Object.entries(entry.env ?? {}).map(([key, value]) => [key, String(value)]),
      ),
      isOptional: entry.optional ?? false,
      needs: [...new Set(needsOf(entry).map(({ name }) => name))].filter(
        (name) => chosen.has(name) && startable.has(name),
      ),
      timeoutMs: durationMs(entry.timeout ?? DEFAULT_TIMEOUT),
      attempts: entry.attempts ?? DEFAULT_ATTEMPTS,
      concurrency: entry.concurrency,
    }));
}

/** The starting names and all that they lead to. */
export function reachable(
  names: readonly string[],
  next: (name: string) => readonly string[],
): Set<string> {
  const found = new Set(names);
  for (const name of found) for (const other of next(name)) found.add(other);
  return found;
}

function executorOf({ workflow, kubernetes, endpoint = "" }: JobEntry): ExecutorSpec {
  if (workflow) return { kind: "actions", workflow };
  return kubernetes ? { kind: "kubernetes", ...kubernetes } : { kind: "http", endpoint };
}

/** For each name, the last variant that matches, or else the entry without a branch filter. */
function jobsOn(settings: JobSettings, branch: string): Map<string, JobEntry> {
  const isNamed = (sources: string | string[]): boolean =>
    compiled(sources).some((pattern) => pattern.matches(branch));
  const jobs = new Map<string, JobEntry>();
  for (const entry of settings) {
    const { name, branches, skipBranches = [] } = entry;
    const applies = isVariant(entry)
      ? (branches === undefined || isNamed(branches)) && !isNamed(skipBranches)
      : !jobs.has(name);
    if (applies) jobs.set(name, withInherited(settings, entry));
  }
  return new Map([...jobs].filter(([, { enabled }]) => enabled !== false));
}

/** An empty list is no filter, so that a variant can lift one. */
function passesFilters(job: JobEntry, paths: Change["paths"]): boolean {
  if (!paths?.length) return true;
  const [wanted, ignored] = [compiled(job.runIfChanged), compiled(job.skipIfOnlyChanged)];
  return (
    (wanted.length === 0 || paths.some((path) => wanted.some((pattern) => pattern.test(path)))) &&
    paths.some((path) => !ignored.some((pattern) => pattern.test(path)))
  );
}

const patterns = new LRUCache<string, CompiledPattern>({
  max: 2000,
  memoMethod: (source) => compilePattern(source),
});

function compiled(sources: string | string[] = []): Pattern[] {
  return [sources].flat().flatMap((source) => {
    const result = patterns.memo(source);
    return "pattern" in result ? result.pattern : [];
  });
}
