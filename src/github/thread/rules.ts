import type { RequiredCheck } from "../../model/checks.ts";
import type { BarePull } from "../../model/thread.ts";
import type { GitHub, GraphQLProblem } from "../client.ts";
import { isRefusal } from "../errors.ts";
import type { Nodes } from "../graphql.ts";
import { protectionRequirements, rulesetRequirements } from "../protection.ts";
import type { RepoName } from "../repository.ts";

interface RuleNode {
  parameters: { requiredStatusChecks?: { context: string; integrationId: number | null }[] } | null;
}

export interface RulesNode {
  refUpdateRule: { requiredStatusCheckContexts: string[] | null } | null;
  rules: Nodes<RuleNode> | null;
}

export type BranchRules = Pick<BarePull, "requiredChecks" | "unreadableRules">;

export const RULES = `refUpdateRule { requiredStatusCheckContexts }
  rules(first: 100) { nodes { parameters { ... on RequiredStatusChecksParameters {
    requiredStatusChecks { context integrationId } } } } }`;

/** Rulesets and classic branch protection are separate, and both apply. */
const SOURCES = [
  {
    field: "refUpdateRule",
    inQuery: ({ refUpdateRule }: RulesNode): RequiredCheck[] =>
      (refUpdateRule?.requiredStatusCheckContexts ?? []).map((name) => ({ name })),
    overRest: protectionRequirements,
    permission: "contents",
  },
  {
    field: "rules",
    inQuery: ({ rules }: RulesNode): RequiredCheck[] =>
      (rules?.nodes ?? [])
        .flatMap((rule) => rule.parameters?.requiredStatusChecks ?? [])
        .map(({ context, integrationId }) => ({
          name: context,
          appId: integrationId ?? undefined,
        })),
    overRest: rulesetRequirements,
    permission: "metadata",
  },
];

/** A private repository on a free plan can have no rules, and GitHub refuses to say so. */
const NOT_ON_THIS_PLAN = /upgrade to github|make this repository public/i;

function hides({ type, path = [] }: GraphQLProblem, field: string): boolean {
  return type === "FORBIDDEN" && path[path.indexOf("baseRef") + 1] === field;
}

export function hidesRules(problem: GraphQLProblem): boolean {
  return SOURCES.some(({ field }) => hides(problem, field));
}

/** From the query. What GitHub would not show there costs a request over REST. */
export async function readBranchRules(
  github: GitHub,
  repo: RepoName,
  { name, node }: { name: string; node: RulesNode | null },
  problems: readonly GraphQLProblem[],
): Promise<BranchRules> {
  const rules: BranchRules = { requiredChecks: [] };
  for (const { field, inQuery, overRest, permission } of SOURCES) {
    const problem = problems.find((one) => hides(one, field));
    if (!node || NOT_ON_THIS_PLAN.test(problem?.message ?? "")) continue;
    try {
      const found = problem ? await overRest(github, repo, name) : inQuery(node);
      rules.requiredChecks.push(...found.map((one) => ({ name: one.name, appId: one.appId })));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (!NOT_ON_THIS_PLAN.test(error.message))
        rules.unreadableRules = { permission, cause: error.message };
    }
  }
  return rules;
}
