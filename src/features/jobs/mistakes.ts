import { closest, distance } from "fastest-levenshtein";
import { EXECUTOR_KEYS, variantOf } from "../../config/layers.ts";
import { MAX_PROBLEMS } from "../../config/problems.ts";
import type { JobEntry, JobSettings } from "./settings.ts";
import { needsOf, withInherited } from "./variants.ts";

interface Mistake {
  path: (string | number)[];
  message: string;
}

/** What is wrong between the keys of a job, or between jobs. */
export function findMistakes(entries: JobSettings): Mistake[] {
  const jobs = entries.map((entry) => withInherited(entries, entry));
  const mistakes: Mistake[] = [];
  for (const [index, job] of jobs.entries()) {
    if (mistakes.length >= MAX_PROBLEMS) break;
    const own = [
      ...nameMistakes(job, entries.slice(0, index)),
      ...executorMistakes(job),
      ...needMistakes(job, jobs),
    ];
    mistakes.push(...own.map(({ path, message }) => ({ path: [index, ...path], message })));
  }
  return mistakes.length > 0 ? mistakes : cycleMistakes(jobs);
}

function nameMistakes(job: JobEntry, earlier: JobSettings): Mistake[] {
  const namesakes = earlier.filter(({ name }) => name.toLowerCase() === job.name.toLowerCase());
  const misspelled = namesakes.find(({ name }) => name !== job.name);
  if (misspelled) {
    return [{ path: ["name"], message: `differs from ${misspelled.name} only in case` }];
  }
  return namesakes.some((other) => variantOf(other) === variantOf(job))
    ? [{ path: ["name"], message: `${job.name} is declared twice for the same branches` }]
    : [];
}

function executorMistakes(job: JobEntry): Mistake[] {
  const [first, second] = EXECUTOR_KEYS.filter((key) => job[key] !== undefined);
  if (second) return [{ path: [second], message: `a job cannot have both ${first} and ${second}` }];
  return first || job.enabled === false
    ? []
    : [{ path: [], message: `say what runs ${job.name}, with one of ${EXECUTOR_KEYS.join(", ")}` }];
}

function needMistakes(job: JobEntry, jobs: JobSettings): Mistake[] {
  return needsOf(job).flatMap(({ name }, index) => {
    const path = ["needs", index];
    const parents = jobs.filter((other) => other.name === name);
    if (parents.length === 0) {
      const nearest = closest(
        name.slice(0, 200),
        jobs.map((other) => other.name),
      );
      const hint = distance(name, nearest) <= 2 ? `; did you mean ${nearest}?` : "";
      return [{ path, message: `no job is called ${name}${hint}` }];
    }
    return !job.external && parents.every(({ external }) => external)
      ? [{ path, message: `${name} is external, so only an external job can need it` }]
      : [];
  });
}

/** Looks at all variants together, as patterns cannot tell which of them meet on one branch. */
function cycleMistakes(jobs: JobSettings): Mistake[] {
  const cleared = new Set<string>();
  const visit = (trail: readonly string[]): Mistake | undefined => {
    const name = trail.at(-1) as string;
    if (cleared.has(name)) return undefined;
    for (const [index, job] of jobs.entries()) {
      for (const [position, need] of job.name === name ? needsOf(job).entries() : []) {
        if (trail.includes(need.name)) {
          const cycle = [...trail.slice(trail.indexOf(need.name)), need.name].join(" needs ");
          return { path: [index, "needs", position], message: `these form a cycle: ${cycle}` };
        }
        const found = visit([...trail, need.name]);
        if (found) return found;
      }
    }
    cleared.add(name);
    return undefined;
  };
  for (const { name } of jobs) {
    const found = visit([name]);
    if (found) return [found];
  }
  return [];
}
