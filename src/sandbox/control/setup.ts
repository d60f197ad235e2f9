import type { z } from "zod";
import { emit } from "../behaviour/events.ts";
import { setInstalled, setSuspended } from "../behaviour/lifecycle.ts";
import { teamJson, userJson } from "../json/accounts.ts";
import { change } from "../state/history.ts";
import type { Account, Repo, Team } from "../state/types.ts";
import type { World } from "../state/world.ts";
import type { newRepo, orgSettings, repoSettings } from "./schemas.ts";

function setMembership(org: Account, user: Account, isMember: boolean): void {
  if (org.members.has(user) === isMember) return;
  const role = org.members.get(user) ?? (org.members.size === 0 ? "admin" : "member");
  if (isMember) org.members.set(user, role);
  else org.members.delete(user);
  if (!isMember) for (const team of org.teams.values()) setTeamMembership(team, user, false);
  const organization_url = `${org.world.apiUrl}/orgs/${org.login}`;
  const membership = {
    url: `${organization_url}/memberships/${user.login}`,
    organization_url,
    state: "active",
    role,
    user: userJson(user),
  };
  emit(org, "organization", user, {
    action: isMember ? "member_added" : "member_removed",
    membership,
  });
}

function setTeamMembership(team: Team, user: Account, isMember: boolean): void {
  if (team.members.has(user) === isMember) return;
  if (isMember) team.members.add(user);
  else team.members.delete(user);
  emit(team.org, "membership", user, {
    action: isMember ? "added" : "removed",
    scope: "team",
    member: userJson(user),
    team: teamJson(team),
  });
}

export function configureOrg(
  org: Account,
  { members, teams, permissions, events, installed, suspended }: z.infer<typeof orgSettings>,
): void {
  const { world, installation } = org;
  for (const [login, isMember] of Object.entries(members))
    setMembership(org, world.account(login), isMember);
  for (const [name, logins] of Object.entries(teams)) {
    const slug = name.toLowerCase();
    const team =
      org.teams.get(slug) ?? world.add<Team>("Team", () => ({ org, slug, members: new Set() }));
    org.teams.set(slug, team);
    const users = logins.map((login) => world.account(login));
    for (const user of users) setMembership(org, user, true);
    for (const user of [...team.members, ...users])
      setTeamMembership(team, user, users.includes(user));
  }
  if (installation && permissions) installation.permissions = permissions;
  if (installation && events) installation.events = events;
  if (installed !== undefined) setInstalled(org, installed);
  if (suspended !== undefined) setSuspended(org, suspended);
}

export function configureRepo(
  repo: Repo,
  {
    collaborators,
    rules,
    archived,
    private: isPrivate,
    allow_merge_commit,
  }: z.infer<typeof repoSettings>,
): void {
  for (const [login, role] of Object.entries(collaborators)) {
    const user = repo.world.account(login);
    const from = repo.collaborators.get(user) ?? null;
    if (from === role) continue;
    if (role) repo.collaborators.set(user, role);
    else repo.collaborators.delete(user);
    const event =
      from && role
        ? { action: "edited", changes: { permission: { from, to: role } } }
        : { action: role ? "added" : "removed" };
    emit(repo, "member", user, { ...event, member: userJson(user) });
  }
  if (rules) repo.rules = rules;
  if (allow_merge_commit !== undefined) change(repo, { allowsMergeCommits: allow_merge_commit });
  if (archived !== undefined && archived !== repo.archived) {
    change(repo, { archived });
    emit(repo, "repository", repo.owner, { action: archived ? "archived" : "unarchived" });
  }
  if (isPrivate !== undefined && isPrivate !== repo.isPrivate) {
    change(repo, { isPrivate });
    emit(repo, "repository", repo.owner, { action: isPrivate ? "privatized" : "publicized" });
  }
}

/** The repository and its people are there from the start, so no webhook announces them. */
export function createRepo(world: World, request: z.infer<typeof newRepo>): Repo {
  const [login = "", name = ""] = request.full_name.split("/");
  const owner = world.account(login, request.owner_type);
  const members = request.members.map((member) => world.account(member));
  const repo = world.createRepo(owner, name, {
    isPrivate: request.private,
    defaultBranch: request.default_branch,
    parent: undefined,
  });
  const { installation } = owner;
  owner.installation = undefined;
  try {
    for (const [index, member] of members.entries())
      repo.collaborators.set(member, index === 0 ? "admin" : "write");
    configureRepo(repo, request);
    const everyone = Object.fromEntries(
      [...request.members, ...request.org_members].map((member) => [member, true]),
    );
    if (owner.type === "Organization")
      configureOrg(owner, { members: everyone, teams: request.teams });
  } finally {
    owner.installation = installation;
  }
  world.install(owner);
  return repo;
}
