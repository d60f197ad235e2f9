import { z } from "zod";
import { compilePattern } from "../../text/regex.ts";
import { DURATION, durationMs } from "./durations.ts";
import { findMistakes } from "./mistakes.ts";

export const DEFAULT_TIMEOUT = "6h";
export const DEFAULT_ATTEMPTS = 3;
const MAX_JOBS = 500;
const MAX_NEEDS = 100;

const pattern = z.string().superRefine((source, context) => {
  const compiled = compilePattern(source);
  if (!("problem" in compiled)) return;
  // Without `continue`, a union would replace this message with its own.
  context.addIssue({ code: "custom", message: `the pattern ${compiled.problem}`, continue: true });
});

const patterns = z
  .union(
    [pattern, z.array(pattern)],
    "expected a regular expression or a list of them, with numbers in quotes",
  )
  .optional();

/** A variant inherits what it leaves out, so defaults are only shown here and applied later. */
const flag = z.boolean().optional().meta({ default: false });

const name = z
  .string()
  .max(100)
  .regex(/^\w([\w./-]*\w)?$/, "use letters, digits and _, with . / or - between them")
  .refine((text) => !/^(all|cancel|tide|bowsprit\/.*)$/i.test(text), "that name is reserved");

const need = z.union(
  [z.string(), z.strictObject({ name: z.string(), soft: z.boolean().optional() })],
  "expected a job's name, or { name: NAME, soft: true }",
);

/** YAML reads `1.20` as 1.2, which names another version. */
const variable = z
  .union([z.string(), z.number(), z.boolean()])
  .refine(
    (value) => typeof value !== "number" || Number.isSafeInteger(value),
    "put this number in quotes, or YAML drops digits from it",
  );

const A_DURATION = "expected a duration such as 90m or 2h30m";

const entry = z.strictObject({
  name: name.describe("Names its check, and `/test NAME`. Repeat it for a per-branch variant."),
  workflow: z
    .string()
    .regex(/^[^/\\]+\.ya?ml$/, "expected the name of a file in .github/workflows, such as unit.yml")
    .optional()
    .describe("Runs it by dispatching this file in `.github/workflows`."),
  kubernetes: z
    .strictObject({
      cluster: z.string().min(1).describe("A cluster that the operator has named."),
      pod: z.record(z.string(), z.unknown()).describe("The pod's spec."),
    })
    .optional()
    .describe("Runs it as a Kubernetes Job."),
  endpoint: z
    .string()
    .min(1)
    .optional()
    .describe("Runs it through this HTTP endpoint, which the operator has named."),
  external: z
    .union(
      [z.literal(true), z.string().min(1)],
      "expected true, or the name of its status or check",
    )
    .optional()
    .describe("Another CI runs it, and reports this status or check. `true` means the job's name."),
  manual: flag.describe("Runs only when someone names it."),
  optional: flag.describe("Never blocks a merge."),
  enabled: z
    .boolean()
    .optional()
    .meta({ default: true })
    .describe(
      "`false` drops a job of the organization's, or in a variant drops it on some branches.",
    ),
  branches: patterns.describe("Only for base branches whose whole name matches one of these."),
  skipBranches: patterns.describe("Not for base branches whose whole name matches one of these."),
  runIfChanged: patterns.describe("Starts only if one of these is found in some changed path."),
  skipIfOnlyChanged: patterns.describe("Does not start if one is found in every changed path."),
  needs: z
    .array(need)
    .max(MAX_NEEDS, { abort: true })
    .optional()
    .describe(
      "Jobs that must pass or pause first, and are started with it. `{ name: NAME, soft: true }` counts only where that job runs anyway.",
    ),
  timeout: z
    .string(A_DURATION)
    .refine((text) => DURATION.test(text) && durationMs(text) > 0, A_DURATION)
    .optional()
    .meta({ default: DEFAULT_TIMEOUT })
    .describe("How long it may run, such as `90m` or `2h30m`."),
  attempts: z
    .int()
    .min(1)
    .max(10)
    .optional()
    .meta({ default: DEFAULT_ATTEMPTS })
    .describe("Tries in all when the infrastructure fails. A failed test is never tried again."),
  concurrency: z
    .int()
    .min(1)
    .optional()
    .describe("The most that may run at once, across the repository's pull requests."),
  env: z
    .record(
      z.string().regex(/^[A-Za-z_]\w*$/),
      variable,
      "expected a map in which each key is a variable's name",
    )
    .optional()
    .describe("More environment variables. They are no place for secrets."),
});

export type JobEntry = z.infer<typeof entry>;
export type JobSettings = readonly JobEntry[];

export const settings = z
  .array(entry)
  .max(MAX_JOBS, { abort: true })
  .superRefine((entries, context) => {
    for (const mistake of findMistakes(entries)) context.addIssue({ code: "custom", ...mistake });
  });
