import { compareCommits } from "../git/commits.ts";
import { hasRole } from "../state/access.ts";
import { combinedState, rollup, rulesFor, sameName } from "../state/queries.ts";
import type { Account, BranchRule, Pull, Repo } from "../state/types.ts";

export function bindingRules(repo: Repo, branch: string, actor: Account): BranchRule[] {
  return rulesFor(repo, branch).filter(
    ({ bypass }) => !bypass.some((login) => sameName(login, actor.login)),
  );
}

export function unmetCheck(
  repo: Repo,
  oid: string,
  { requiredChecks }: BranchRule,
): string | undefined {
  const results = rollup(repo, oid);
  for (const { context, integrationId } of requiredChecks) {
    const matching = results.filter((result) =>
      result.type === "CheckRun"
        ? result.name === context && (integrationId ?? result.suite.app.id) === result.suite.app.id
        : sameName(result.context, context) && integrationId === undefined,
    );
    if (matching.length === 0) return `Required status check "${context}" is expected.`;
    const newest = new Map(matching.map((result) => [result.type, result]));
    const state = combinedState([...newest.values()]);
    if (state !== "success")
      return `Required status check "${context}" is ${state === "pending" ? "in progress" : "failing"}.`;
  }
  return undefined;
}

function unmetReviews(
  { repo, reviews }: Pull,
  { requiredApprovals }: BranchRule,
): string | undefined {
  if (requiredApprovals === 0) return undefined;
  const verdicts = reviews
    .filter(
      ({ state, author }) =>
        state !== "COMMENTED" && state !== "PENDING" && hasRole(repo, author, "write"),
    )
    .map(({ author, state }) => [author, state] as const);
  const states = [...new Map(verdicts).values()];
  if (states.includes("CHANGES_REQUESTED"))
    return "Changes were requested by a reviewer with write access.";
  if (states.filter((state) => state === "APPROVED").length >= requiredApprovals) return undefined;
  return `At least ${requiredApprovals} approving review is required by reviewers with write access.`;
}

export async function isBehind(pull: Pull, baseTip: string): Promise<boolean> {
  return (await compareCommits(pull.repo.git, baseTip, pull.headOid)).behind > 0;
}

/** Why these rules forbid merging the pull request, if they do. */
export function mergeViolation(
  pull: Pull,
  rules: BranchRule[],
  behind: boolean,
): string | undefined {
  const outdated = (rule: BranchRule): string | undefined =>
    rule.strict && behind ? "The head branch is not up to date with the base branch." : undefined;
  return rules
    .map(
      (rule) =>
        unmetCheck(pull.repo, pull.headOid, rule) ?? unmetReviews(pull, rule) ?? outdated(rule),
    )
    .find(Boolean);
}

/** Why these rules forbid moving their branch straight to `after`, if they do. */
export function pushViolation(
  repo: Repo,
  rules: BranchRule[],
  after: string | undefined,
  forced: boolean,
): string | undefined {
  if (rules.length === 0) return undefined;
  if (!after) return "Cannot delete this branch";
  if (forced) return "Cannot force-push to this branch";
  if (rules.some((rule) => rule.requirePullRequest || rule.requiredApprovals > 0))
    return "Changes must be made through a pull request.";
  return rules.map((rule) => unmetCheck(repo, after, rule)).find(Boolean);
}
