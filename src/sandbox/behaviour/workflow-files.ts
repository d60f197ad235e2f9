import yaml from "js-yaml";
import picomatch from "picomatch";
import { z } from "zod";
import { readCommit } from "../git/commits.ts";
import type { GitStore } from "../git/store.ts";
import { DIRECTORY, findEntry, readTree } from "../git/trees.ts";
import type { JobPlan } from "../state/types.ts";

export const WORKFLOWS = ".github/workflows";

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const list = z.union([scalar.transform((item) => [item]), z.array(scalar)]);

const triggerSchema = z.object({
  types: list.optional(),
  branches: list.optional(),
  "branches-ignore": list.optional(),
  tags: list.optional(),
  paths: list.optional(),
  "paths-ignore": list.optional(),
  inputs: z
    .record(
      z.string(),
      z.object({ required: z.boolean().optional(), default: scalar.optional() }).nullable(),
    )
    .nullish(),
});

const jobSchema = z.object({
  name: scalar.optional(),
  needs: list.default([]),
  // A matrix with expressions, objects or `include` is run as one job.
  strategy: z
    .object({ matrix: z.record(z.string(), z.array(scalar)) })
    .optional()
    .catch(undefined),
});

const workflowSchema = z.object({
  name: scalar.optional(),
  "run-name": scalar.optional(),
  on: z.union([
    list.transform(
      (events): Record<string, Trigger> => Object.fromEntries(events.map((event) => [event, {}])),
    ),
    z.record(z.string(), triggerSchema.catch({})),
  ]),
  jobs: z.record(z.string(), jobSchema),
});

export type Trigger = z.infer<typeof triggerSchema>;
export type WorkflowFile = z.infer<typeof workflowSchema> & { path: string };

function parseWorkflow(path: string, text: string): WorkflowFile[] {
  try {
    return [{ ...workflowSchema.parse(yaml.load(text)), path }];
  } catch {
    // GitHub starts no job for a workflow that it cannot read.
    return [];
  }
}

export async function readWorkflows(git: GitStore, commit: string): Promise<WorkflowFile[]> {
  const folder = await findEntry(git, (await readCommit(git, commit)).tree, WORKFLOWS);
  if (folder?.mode !== DIRECTORY) return [];
  return git.remember(`workflows ${folder.oid}`, async () => {
    const files = (await readTree(git, folder.oid))
      .filter(({ path, mode }) => mode.startsWith("100") && /\.ya?ml$/.test(path))
      .map(async ({ path, oid }) =>
        parseWorkflow(`${WORKFLOWS}/${path}`, (await git.load(oid, "blob")).toString()),
      );
    return (await Promise.all(files)).flat();
  });
}

/** Fills in `${{ a.b }}` and `${{ a.b || 'text' }}`. Any other expression is empty. */
export function interpolate(
  template: string,
  context: string[],
  values: Record<string, string>,
): string {
  const evaluate = (term: string): string | undefined => {
    const prefix = context.find((name) => term.startsWith(`${name}.`));
    return prefix ? values[term.slice(prefix.length + 1)] : /^'(.*)'$/.exec(term)?.[1];
  };
  return template.replace(
    /\$\{\{(.*?)\}\}/g,
    (_, expression: string) =>
      expression
        .split("||")
        .map((term) => evaluate(term.trim()))
        .find(Boolean) ?? "",
  );
}

export function planJobs({ jobs }: WorkflowFile, inputs: Record<string, string>): JobPlan[] {
  return Object.entries(jobs).flatMap(([key, { name = key, needs, strategy }]) => {
    let combinations: Record<string, string>[] = [{}];
    for (const [axis, values] of Object.entries(strategy?.matrix ?? {})) {
      combinations = combinations.flatMap((others) =>
        values.map((value) => ({ ...others, [axis]: value })),
      );
    }
    return combinations.map((matrix) => {
      const suffix =
        strategy && !name.includes("matrix.") ? ` (${Object.values(matrix).join(", ")})` : "";
      return {
        key,
        needs,
        name: interpolate(name, ["matrix", "inputs"], { ...inputs, ...matrix }) + suffix,
      };
    });
  });
}

/** The last pattern that matches decides, and one that starts with `!` excludes. */
function selects(patterns: string[], name: string): boolean {
  // In Actions `**.go` crosses folders, which a glob spells `**/*.go`.
  const glob = (pattern: string): string =>
    pattern.replace(/^!/, "").replace(/\*\*(?=[^/])/g, "**/*");
  const last = patterns.findLast((pattern) =>
    picomatch.isMatch(name, glob(pattern), { dot: true }),
  );
  return last !== undefined && !last.startsWith("!");
}

function passes(names: string[], wanted?: string[], ignored?: string[]): boolean {
  if (wanted) return names.some((name) => selects(wanted, name));
  return !ignored || names.some((name) => !selects(ignored, name));
}

export function matchesBranch(trigger: Trigger, branch: string): boolean {
  return passes([branch], trigger.branches, trigger["branches-ignore"]);
}

export function matchesPaths(trigger: Trigger, paths: string[]): boolean {
  return passes(paths, trigger.paths, trigger["paths-ignore"]);
}
