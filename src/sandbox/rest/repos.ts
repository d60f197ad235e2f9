import { network, storeRef } from "../behaviour/pulls.ts";
import { json } from "../gateway/gate.ts";
import { type Json, userJson } from "../json/accounts.ts";
import { fullRepoJson } from "../json/repos.ts";
import { demand, grants, hasRole, refusal } from "../state/access.ts";
import { found } from "../state/errors.ts";
import { present } from "../state/history.ts";
import type { Account, Caller, Repo, Role } from "../state/types.ts";
import { type Call, noContent, type RepoCall, repoRoute, route } from "./route.ts";

const FOLDED_ROLES = {
  none: "none",
  read: "read",
  triage: "read",
  write: "write",
  maintain: "write",
  admin: "admin",
};

function fork(caller: Caller, parent: Repo): Repo {
  if (caller.kind !== "person") throw refusal(caller);
  const existing = network(parent).find(({ owner }) => owner === caller.account);
  if (existing) return existing;
  const { isPrivate, defaultBranch, world } = parent;
  let name = parent.name;
  for (let suffix = 1; world.findRepo(`${caller.account.login}/${name}`); suffix++)
    name = `${parent.name}-${suffix}`;
  const repo = world.createRepo(caller.account, name, { parent, isPrivate, defaultBranch });
  for (const ref of present.all(parent.refs.values())) {
    if (!ref.name.startsWith("refs/pull/")) storeRef(repo, ref.name, ref.oid);
  }
  return repo;
}

function orgOf({ world, param }: Call): Account {
  const org = world.findAccount(param("org"));
  return found(org?.type === "Organization" ? org : undefined);
}

function seesMembers(caller: Caller, org: Account): boolean {
  if (caller.kind !== "installation") return org.members.has(caller.account);
  return caller.installation.owner === org && grants(caller.permissions, "members:read");
}

function permissionJson({ caller, repo, world, param }: RepoCall): Json {
  demand(caller, repo, "metadata:read", "write");
  const user = found(world.findAccount(param("username")), `${param("username")} is not a user`);
  const role = repo.collaborators.get(user) ?? (hasRole(repo, user, "read") ? "read" : "none");
  return {
    permission: FOLDED_ROLES[role],
    role_name: role,
    user: { ...userJson(user), role_name: role },
  };
}

export const repoRoutes = [
  repoRoute("GET /", "metadata:read", ({ caller, repo }) => {
    const has = (role: Role): boolean => hasRole(repo, caller.account, role);
    const permissions = {
      admin: has("admin"),
      maintain: has("maintain"),
      push: has("write"),
      triage: has("triage"),
      pull: has("read"),
    };
    return { ...fullRepoJson(repo), ...(caller.kind === "person" && { permissions }) };
  }),
  repoRoute("POST /forks", "contents:read", ({ caller, repo }) =>
    json(fullRepoJson(fork(caller, repo)), 202),
  ),
  repoRoute("GET /collaborators/{username}/permission", "metadata:read", permissionJson),
  route("GET /orgs/{org}/members/{username}", (call) => {
    const org = orgOf(call);
    const login = call.param("username");
    if (!seesMembers(call.caller, org)) {
      const location = `${call.world.apiUrl}/orgs/${org.login}/public_members/${encodeURIComponent(login)}`;
      return new Response(null, { status: 302, headers: { location } });
    }
    const user = call.world.findAccount(login);
    found(
      user && org.members.get(user),
      "User does not exist or is not a member of the organization",
    );
    return noContent();
  }),
  // Every membership here is private.
  route("GET /orgs/{org}/public_members/{username}", () =>
    found<Json>(undefined, "User does not exist or is not a public member of the organization"),
  ),
  route("GET /orgs/{org}/teams/{team_slug}/memberships/{username}", (call) => {
    const org = orgOf(call);
    if (!seesMembers(call.caller, org)) throw refusal(call.caller);
    const user = found(call.world.findAccount(call.param("username")));
    found(org.teams.get(call.param("team_slug").toLowerCase())?.members.has(user) || undefined);
    return { url: call.context.req.url, role: "member", state: "active" };
  }),
];
