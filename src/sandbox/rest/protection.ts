import type { Json } from "../json/accounts.ts";
import { commitJson, encodePath } from "../json/git.ts";
import { grants, hasRole } from "../state/access.ts";
import { found } from "../state/errors.ts";
import { branchTip, findCommit, rulesFor } from "../state/queries.ts";
import type { BranchRule, Repo } from "../state/types.ts";
import { type RepoCall, repoRoute } from "./route.ts";

function rulesJson(rule: BranchRule): Json[] {
  const checks = rule.requiredChecks.map(({ context, integrationId }) => ({
    context,
    integration_id: integrationId,
  }));
  const reviews = {
    required_approving_review_count: rule.requiredApprovals,
    dismiss_stale_reviews_on_push: false,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_review_thread_resolution: false,
  };
  return [
    { type: "deletion" },
    { type: "non_fast_forward" },
    checks.length > 0 && {
      type: "required_status_checks",
      parameters: {
        required_status_checks: checks,
        strict_required_status_checks_policy: rule.strict,
      },
    },
    rule.requirePullRequest && { type: "pull_request", parameters: reviews },
  ].filter((entry) => entry !== false);
}

function rulesetId(repo: Repo, rule: BranchRule): number {
  return repo.rules.indexOf(rule) + 1;
}

/** Only those who may change a ruleset are told who can bypass it. */
function rulesetJson({ caller, repo, world, param }: RepoCall): Json {
  const id = Number(param("ruleset_id"));
  const rule = found(repo.rules[id - 1]?.kind === "ruleset" ? repo.rules[id - 1] : undefined);
  const mayChange =
    caller.kind === "installation"
      ? grants(caller.permissions, "administration:write")
      : hasRole(repo, caller.account, "admin");
  const actors = rule.bypass.map((login) =>
    login.endsWith("[bot]")
      ? { actor_type: "Integration", actor_id: world.appNamed(login.replace("[bot]", "")).id }
      : { actor_type: "User", actor_id: world.account(login).id },
  );
  return {
    id,
    name: rule.branch,
    target: "branch",
    source_type: "Repository",
    source: repo.fullName,
    enforcement: "active",
    rules: rulesJson(rule),
    ...(mayChange && { bypass_actors: actors.map((it) => ({ ...it, bypass_mode: "always" })) }),
  };
}

/** The summary of classic protection that anyone who can read the branch gets. */
function protectionJson(repo: Repo, rule: BranchRule | undefined): Json {
  const checks = rule?.requiredChecks ?? [];
  const adminsPass = rule?.bypass.some((login) => {
    const account = repo.world.findAccount(login);
    return account && hasRole(repo, account, "admin");
  });
  const level = adminsPass ? "non_admins" : "everyone";
  return {
    enabled: rule !== undefined,
    required_status_checks: {
      enforcement_level: checks.length > 0 ? level : "off",
      contexts: checks.map(({ context }) => context),
      checks: checks.map(({ context, integrationId }) => ({
        context,
        app_id: integrationId ?? null,
      })),
    },
  };
}

async function branchJson({ repo, param, view }: RepoCall): Promise<Json> {
  const name = param("branch");
  const tip = found(branchTip(repo, name, view), "Branch not found");
  const rules = rulesFor(repo, name);
  const url = `${repo.apiUrl}/branches/${encodePath(name)}`;
  return {
    name,
    commit: commitJson(repo, found(await findCommit(repo, tip))),
    _links: { self: url, html: `${repo.htmlUrl}/tree/${encodePath(name)}` },
    protected: rules.length > 0,
    protection: protectionJson(
      repo,
      rules.find(({ kind }) => kind === "classic"),
    ),
    protection_url: `${url}/protection`,
  };
}

export const protectionRoutes = [
  repoRoute("GET /branches/{branch+}", "contents:read", branchJson),
  repoRoute("GET /rulesets/{ruleset_id}", "metadata:read", rulesetJson),
  repoRoute("GET /rules/branches/{branch+}", "metadata:read", ({ repo, param }) =>
    rulesFor(repo, param("branch"))
      .filter(({ kind }) => kind === "ruleset")
      .flatMap((rule) =>
        rulesJson(rule).map((entry) => ({
          ...entry,
          ruleset_source_type: "Repository",
          ruleset_source: repo.fullName,
          ruleset_id: rulesetId(repo, rule),
        })),
      ),
  ),
];
