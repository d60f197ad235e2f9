import type { RequiredCheck } from "../model/checks.ts";
import type { GitHub } from "./client.ts";
import { repoParameters } from "./client.ts";
import type { RepoName } from "./repository.ts";

/** One rule's demand for a check. */
export interface Requirement extends RequiredCheck {
  source: { rulesetId: number } | { bindsAdmins: boolean | undefined };
}

interface Rule {
  ruleset_id: number;
  parameters?: { required_status_checks?: { context: string; integration_id?: number }[] };
}

interface Branch {
  protection?: {
    required_status_checks?: {
      enforcement_level?: string;
      contexts: string[];
      checks?: { context: string; app_id: number | null }[];
    };
  };
}

export interface Ruleset {
  name: string;
  /** Left out for those who may not change the ruleset. */
  bypass_actors?: { actor_type: string }[];
}

export async function readDefaultBranch(github: GitHub, repo: RepoName): Promise<string> {
  const route = "GET /repos/{owner}/{repo}";
  return (await github.rest<{ default_branch: string }>(route, repoParameters(repo)))
    .default_branch;
}

export async function rulesetRequirements(
  github: GitHub,
  repo: RepoName,
  branch: string,
): Promise<Requirement[]> {
  const route = "GET /repos/{owner}/{repo}/rules/branches/{branch}";
  const rules: Rule[] = [];
  for await (const page of github.pages<Rule[]>(route, { ...repoParameters(repo), branch }))
    rules.push(...page);
  return rules.flatMap(({ ruleset_id: rulesetId, parameters }) =>
    (parameters?.required_status_checks ?? []).map(({ context, integration_id }) => ({
      name: context,
      appId: integration_id ?? undefined,
      source: { rulesetId },
    })),
  );
}

/** From the branch's own summary, since its protection endpoint needs the administration permission. */
export async function protectionRequirements(
  github: GitHub,
  repo: RepoName,
  branch: string,
): Promise<Requirement[]> {
  const { protection } = await github.rest<Branch>("GET /repos/{owner}/{repo}/branches/{branch}", {
    ...repoParameters(repo),
    branch,
  });
  const {
    enforcement_level: level,
    contexts = [],
    checks,
  } = protection?.required_status_checks ?? {};
  if (level === "off") return [];
  const bindsAdmins = level === undefined ? undefined : level === "everyone";
  return contexts.map((name) => {
    // -1 stands for any App.
    const appId = checks?.find(({ context }) => context === name)?.app_id ?? -1;
    return { name, appId: appId > 0 ? appId : undefined, source: { bindsAdmins } };
  });
}

export function readRuleset(github: GitHub, repo: RepoName, id: number): Promise<Ruleset> {
  return github.rest("GET /repos/{owner}/{repo}/rulesets/{ruleset_id}", {
    ...repoParameters(repo),
    ruleset_id: id,
  });
}
