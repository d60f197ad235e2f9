import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { inPlainWords, locateIssues } from "../config/problems.ts";
import { DAY } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { Environment, Settings } from "../service/settings.ts";
import { describeProblem, parseYaml } from "../text/yaml.ts";

const names = z.array(z.string().min(1)).default([]);
const webUrl = z.url({ protocol: /^https?$/, error: "expected an http or https URL" });
const shared = {
  name: z.string().min(1),
  repos: z.array(z.string().regex(/^[^/\s*]+\/[^/\s]+$/, "expected OWNER/REPO or OWNER/*")).min(1),
};

const POD_FIELDS = [
  "affinity",
  "dnsConfig",
  "dnsPolicy",
  "hostUsers",
  "imagePullSecrets",
  "nodeName",
  "nodeSelector",
  "priorityClassName",
  "runtimeClassName",
  "schedulerName",
  "tolerations",
];

const clusterSchema = z.strictObject({
  ...shared,
  namespace: z.string().regex(/^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/, "expected a namespace's name"),
  kubeconfig: z.string().refine(existsSync, "there is no such file").optional(),
  context: z.string().optional(),
  logUrl: webUrl.optional(),
  allow: z
    .strictObject({
      secrets: names,
      configMaps: names,
      serviceAccounts: names,
      privileged: z.boolean().default(false),
    })
    .prefault({}),
  // The client drops a field that it does not know, so a misspelt one must fail here.
  pod: z
    .strictObject(Object.fromEntries(POD_FIELDS.map((key) => [key, z.unknown().optional()])))
    .default({}),
});

const endpointSchema = z.strictObject({
  ...shared,
  url: webUrl,
  statusUrl: webUrl.optional(),
  cancelUrl: webUrl.optional(),
  secretEnv: z.string(),
});

export type Cluster = z.infer<typeof clusterSchema>;
export type Endpoint = z.infer<typeof endpointSchema>;

export interface JobSettings {
  retentionMs: number;
  clusters: Cluster[];
  endpoints: Endpoint[];
}

const MIN_SECRET_LENGTH = 16;

const known = new WeakMap<Settings, JobSettings>();

export function jobSettings({ settings }: Pick<Runtime, "settings">): JobSettings {
  const read = known.get(settings) ?? readJobSettings(settings.env);
  known.set(settings, read);
  return read;
}

export function readJobSettings(env: Environment): JobSettings {
  const { BOWSPRIT_JOB_RETENTION_DAYS: days = "90", BOWSPRIT_EXECUTORS: file } = env;
  if (!/^[1-9]\d{0,4}$/.test(days)) {
    throw new Error("BOWSPRIT_JOB_RETENTION_DAYS: expected a whole number of days, such as 90");
  }
  const executors = file ? readExecutors(file, env) : { clusters: [], endpoints: [] };
  return { retentionMs: Number(days) * DAY, ...executors };
}

function readExecutors(file: string, env: Environment): Omit<JobSettings, "retentionMs"> {
  const text = readText(file);
  const parsed = parseYaml(file, text);
  if ("problem" in parsed) throw new Error(describeProblem(parsed.problem));
  const secretEnv = z.string().refine((name) => (env[name] ?? "").length >= MIN_SECRET_LENGTH, {
    error: `expected the name of an environment variable that holds ${MIN_SECRET_LENGTH} characters or more`,
  });
  const values = Object(parsed.value ?? {});
  const { data, error } = z
    .strictObject({
      clusters: uniquelyNamed(clusterSchema),
      endpoints: uniquelyNamed(endpointSchema.extend({ secretEnv })),
    })
    .safeParse(values, { error: inPlainWords });
  if (data) return data;
  const problems = locateIssues(error.issues, [{ name: file, text, values }], values);
  throw new Error(problems.map(describeProblem).join("\n"));
}

function readText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new Error(`BOWSPRIT_EXECUTORS must name a YAML file: ${(error as Error).message}`);
  }
}

function uniquelyNamed<Item extends { name: string }>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? [])
    .refine((items) => new Set(items.map(({ name }) => name)).size === items.length, {
      error: "two entries have the same name",
    });
}
