import type { Account, App, Installation, Team } from "../state/types.ts";

export type Json = Record<string, unknown>;

/** GitHub's many `NAME_url` fields, from `{ NAME: path }`. */
export function links(base: string, paths: Record<string, string>): Json {
  return Object.fromEntries(
    Object.entries(paths).map(([name, path]) => [`${name}_url`, base + path]),
  );
}

export function avatarUrl({ world, id }: Account): string {
  return `${world.url}/avatars/u/${id}`;
}

export function userJson(account: Account): Json {
  const { world, login } = account;
  const url = `${world.apiUrl}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id: account.id,
    node_id: account.nodeId,
    type: account.type,
    site_admin: false,
    avatar_url: avatarUrl(account),
    gravatar_id: "",
    url,
    html_url: `${world.url}/${encodeURIComponent(login)}`,
    followers_url: `${url}/followers`,
    following_url: `${url}/following{/other_user}`,
    gists_url: `${url}/gists{/gist_id}`,
    starred_url: `${url}/starred{/owner}{/repo}`,
    subscriptions_url: `${url}/subscriptions`,
    organizations_url: `${url}/orgs`,
    repos_url: `${url}/repos`,
    events_url: `${url}/events{/privacy}`,
    received_events_url: `${url}/received_events`,
  };
}

export function organizationJson(org: Account): Json {
  const url = `${org.world.apiUrl}/orgs/${org.login}`;
  return {
    login: org.login,
    id: org.id,
    node_id: org.nodeId,
    url,
    avatar_url: avatarUrl(org),
    description: null,
    ...links(url, {
      repos: "/repos",
      events: "/events",
      hooks: "/hooks",
      issues: "/issues",
      members: "/members{/member}",
      public_members: "/public_members{/member}",
    }),
  };
}

export function teamJson({ org, id, nodeId, slug }: Team): Json {
  const url = `${org.world.apiUrl}/orgs/${org.login}/teams/${slug}`;
  return {
    id,
    node_id: nodeId,
    name: slug,
    slug,
    type: "organization",
    description: null,
    privacy: "closed",
    permission: "pull",
    parent: null,
    url,
    html_url: `${org.world.url}/orgs/${org.login}/teams/${slug}`,
    ...links(url, { members: "/members{/member}", repositories: "/repos" }),
  };
}

export function appJson(app: App): Json {
  const { world } = app.bot;
  const underTest = app === world.app;
  return {
    id: app.id,
    node_id: app.nodeId,
    slug: app.slug,
    name: underTest ? world.manifest.name : app.slug,
    owner: userJson(world.account("github", "Organization")),
    description: null,
    external_url: `${world.url}/apps/${app.slug}`,
    html_url: `${world.url}/apps/${app.slug}`,
    created_at: app.createdAt,
    updated_at: app.createdAt,
    permissions: underTest ? world.manifest.default_permissions : {},
    events: underTest ? world.manifest.default_events : [],
  };
}

export function installationJson({
  id,
  owner,
  permissions,
  events,
  createdAt,
  suspendedAt,
}: Installation): Json {
  const { world } = owner;
  return {
    id,
    account: userJson(owner),
    app_id: world.app.id,
    app_slug: world.app.slug,
    target_id: owner.id,
    target_type: owner.type,
    repository_selection: "all",
    permissions,
    events,
    single_file_name: null,
    access_tokens_url: `${world.apiUrl}/app/installations/${id}/access_tokens`,
    repositories_url: `${world.apiUrl}/installation/repositories`,
    html_url: `${world.url}/settings/installations/${id}`,
    created_at: createdAt,
    updated_at: createdAt,
    suspended_by: suspendedAt ? userJson(owner) : null,
    suspended_at: suspendedAt ?? null,
  };
}
