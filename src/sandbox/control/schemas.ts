import { z } from "zod";
import { CONCLUSIONS } from "../behaviour/checks.ts";
import { RUN_ONLY_CONCLUSIONS } from "../behaviour/runs.ts";
import { ROLES } from "../state/types.ts";

const logins = z.array(z.string());

const rule = z
  .strictObject({
    branch: z.string().min(1).default("main"),
    kind: z.enum(["ruleset", "classic"]).default("ruleset"),
    requiredChecks: z
      .array(
        z.union([
          z.string().transform((context) => ({ context })),
          z.strictObject({ context: z.string(), integrationId: z.int().optional() }),
        ]),
      )
      .default([]),
    strict: z.boolean().default(false),
    requirePullRequest: z.boolean().default(false),
    requiredApprovals: z.int().min(0).default(0),
    mergeQueue: z.boolean().default(false),
    bypass: logins.default([]),
  })
  .transform((given) => ({
    ...given,
    requirePullRequest: given.requirePullRequest || given.requiredApprovals > 0 || given.mergeQueue,
  }));

export const orgSettings = z.strictObject({
  /** True adds an organization member and false removes one. Neither changes a role on a repository. */
  members: z.record(z.string(), z.boolean()).default({}),
  teams: z.record(z.string(), logins).default({}),
  permissions: z.record(z.string(), z.enum(["read", "write"])).optional(),
  events: z.array(z.string()).optional(),
  installed: z.boolean().optional(),
  suspended: z.boolean().optional(),
});

export const repoSettings = z.strictObject({
  /** Null takes a role away. */
  collaborators: z.record(z.string(), z.enum(ROLES).nullable()).default({}),
  rules: z.array(rule).optional(),
  archived: z.boolean().optional(),
  allow_merge_commit: z.boolean().optional(),
  private: z.boolean().optional(),
});

export const repoName = z.strictObject({
  full_name: z.string().regex(/^\w[\w-]*\/[\w.-]+$/, "expected OWNER/NAME"),
});

export const newRepo = repoSettings.extend({
  ...repoName.shape,
  members: logins.default([]),
  private: z.boolean().default(false),
  default_branch: z.string().default("main"),
  owner_type: z.enum(["Organization", "User"]).default("Organization"),
  /** Organization members with no role on this repository. */
  org_members: logins.default([]),
  teams: orgSettings.shape.teams,
});

const conclusion = z.enum(CONCLUSIONS);

export const jobConclusion = z.strictObject({ conclusion });

/** `jobs` gives some jobs, by name, a conclusion of their own. */
export const runConclusion = z.strictObject({
  conclusion: z.enum([...CONCLUSIONS, ...RUN_ONLY_CONCLUSIONS]),
  jobs: z.record(z.string(), conclusion).default({}),
});
