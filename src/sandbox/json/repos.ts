import type { Repo } from "../state/types.ts";
import { type Json, links, userJson } from "./accounts.ts";

const PATHS = {
  archive: "/{archive_format}{/ref}",
  assignees: "/assignees{/user}",
  blobs: "/git/blobs{/sha}",
  branches: "/branches{/branch}",
  collaborators: "/collaborators{/collaborator}",
  comments: "/comments{/number}",
  commits: "/commits{/sha}",
  compare: "/compare/{base}...{head}",
  contents: "/contents/{+path}",
  contributors: "/contributors",
  deployments: "/deployments",
  downloads: "/downloads",
  events: "/events",
  forks: "/forks",
  git_commits: "/git/commits{/sha}",
  git_refs: "/git/refs{/sha}",
  git_tags: "/git/tags{/sha}",
  hooks: "/hooks",
  issue_comment: "/issues/comments{/number}",
  issue_events: "/issues/events{/number}",
  issues: "/issues{/number}",
  keys: "/keys{/key_id}",
  labels: "/labels{/name}",
  languages: "/languages",
  merges: "/merges",
  milestones: "/milestones{/number}",
  notifications: "/notifications{?since,all,participating}",
  pulls: "/pulls{/number}",
  releases: "/releases{/id}",
  stargazers: "/stargazers",
  statuses: "/statuses/{sha}",
  subscribers: "/subscribers",
  subscription: "/subscription",
  tags: "/tags",
  teams: "/teams",
  trees: "/git/trees{/sha}",
};

/** Fields that the schemas require and the sandbox does not simulate. */
const UNSIMULATED = {
  description: null,
  homepage: null,
  language: null,
  license: null,
  mirror_url: null,
  topics: [],
  disabled: false,
  has_issues: true,
  has_projects: false,
  has_downloads: false,
  has_wiki: false,
  has_pages: false,
  has_discussions: false,
  size: 0,
  forks: 0,
  forks_count: 0,
  open_issues: 0,
  open_issues_count: 0,
  stargazers_count: 0,
  watchers: 0,
  watchers_count: 0,
};

const fixedParts = new WeakMap<Repo, Json>();

function fixedPart(repo: Repo): Json {
  const { host } = new URL(repo.htmlUrl);
  return {
    id: repo.id,
    node_id: repo.nodeId,
    name: repo.name,
    full_name: repo.fullName,
    owner: userJson(repo.owner),
    fork: repo.parent !== undefined,
    url: repo.apiUrl,
    html_url: repo.htmlUrl,
    clone_url: `${repo.htmlUrl}.git`,
    svn_url: repo.htmlUrl,
    git_url: `git://${host}/${repo.fullName}.git`,
    ssh_url: `git@${host}:${repo.fullName}.git`,
    created_at: repo.createdAt,
    updated_at: repo.createdAt,
    pushed_at: repo.createdAt,
    ...links(repo.apiUrl, PATHS),
    ...UNSIMULATED,
  };
}

export function repoJson(repo: Repo): Json {
  if (fixedParts.get(repo)?.full_name !== repo.fullName) fixedParts.set(repo, fixedPart(repo));
  return {
    ...fixedParts.get(repo),
    private: repo.isPrivate,
    visibility: repo.isPrivate ? "private" : "public",
    archived: repo.archived,
    default_branch: repo.defaultBranch,
  };
}

export function fullRepoJson(repo: Repo): Json {
  const parent = repo.parent && repoJson(repo.parent);
  return { ...repoJson(repo), parent, network_count: 0, subscribers_count: 0 };
}
