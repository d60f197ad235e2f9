import { ApiError } from "./errors.ts";
import {
  type Account,
  type Caller,
  type Issue,
  type Permissions,
  type Pull,
  type Repo,
  ROLES,
  type Role,
} from "./types.ts";

/** An App permission and its level, such as `checks:write`. */
export type Need = `${string}:${"read" | "write"}`;

export function grants(permissions: Permissions, need: Need): boolean {
  const [name = "", level] = need.split(":");
  return permissions[name] === "write" || permissions[name] === level;
}

export function hasRole(repo: Repo, account: Account, least: Role): boolean {
  const role = repo.collaborators.get(account) ?? (repo.isPrivate ? undefined : "read");
  return role !== undefined && ROLES.indexOf(role) >= ROLES.indexOf(least);
}

export function covers(caller: Caller, repo: Repo): boolean {
  if (caller.kind !== "installation") return false;
  return caller.installation.owner === repo.owner && (caller.repos?.includes(repo) ?? true);
}

export function canSee(caller: Caller, repo: Repo): boolean {
  return (
    caller.kind === "other-app" || covers(caller, repo) || hasRole(repo, caller.account, "read")
  );
}

/** An App needs the permission and a person needs the role. Anyone may read what is public. */
export function may(caller: Caller, repo: Repo, need: Need, role?: Role): boolean {
  const least = role ?? (need.endsWith(":write") ? "write" : "read");
  if (caller.kind === "other-app") return true;
  if (caller.kind === "person") return hasRole(repo, caller.account, least);
  if (caller.kind === "installation" && covers(caller, repo))
    return grants(caller.permissions, need);
  return !repo.isPrivate && need.endsWith(":read") && least === "read";
}

export function refusal(caller: Caller): ApiError {
  if (caller.kind === "anonymous") return new ApiError(401, "Requires authentication");
  if (caller.kind === "person")
    return new ApiError(403, `${caller.account.login} does not have the correct permissions`);
  return new ApiError(403, "Resource not accessible by integration");
}

export function suspension(): ApiError {
  return new ApiError(403, "This installation has been suspended");
}

export function demand(caller: Caller, repo: Repo, need: Need, role?: Role): void {
  if (!may(caller, repo, need, role)) throw refusal(caller);
  if (repo.archived && need.endsWith(":write"))
    throw new ApiError(403, "Repository was archived so is read-only.");
}

/** The permission for issues does not reach pull requests, nor the other way round. */
export function demandOn(
  caller: Caller,
  issue: Issue | Pull,
  level: "read" | "write",
  role: Role = "read",
): void {
  demand(
    caller,
    issue.repo,
    `${issue.type === "Issue" ? "issues" : "pull_requests"}:${level}`,
    role,
  );
}

/** Authors may change their own things without any role. */
export function unlessAuthor(caller: Caller, { author }: { author: Account }, role: Role): Role {
  return caller.account === author ? "read" : role;
}
