import { CONFIG_PATH, type ConfigFile, MAX_CONFIG_BYTES } from "../config/files.ts";
import type { Repo, RepoRef } from "../model/thread.ts";
import type { GitHub } from "./client.ts";
import { BLOB, type BlobAnswer, inlineText } from "./git-data.ts";
import { queryRepositories } from "./many-repositories.ts";
import { REPO, type RepoName, type RepoNode, toRepo } from "./repository.ts";

type ConfigNode = { isPrivate: boolean; config: BlobAnswer | null } | null;

export interface ConfigAnswer {
  shared: ConfigNode;
  repository: ConfigNode;
}

export const CONFIG = `isPrivate config: object(expression: "HEAD:${CONFIG_PATH}") ${BLOB}`;
export const SHARED_CONFIG = `shared: repository(owner: $owner, name: ".github") { ${CONFIG} }`;

/** The organization's file, then the repository's. */
export function toConfigFiles(repo: RepoName, { shared, repository }: ConfigAnswer): ConfigFile[] {
  const file = (name: string, node: ConfigNode): ConfigFile[] => {
    if (!node?.config?.oid) return [];
    const isHidden = node.isPrivate && !repository?.isPrivate;
    return [
      { name, text: inlineText(node.config, MAX_CONFIG_BYTES), ...(isHidden && { isHidden }) },
    ];
  };
  return [
    ...file(`${repo.owner}/.github:${CONFIG_PATH}`, repo.name === ".github" ? null : shared),
    ...file(CONFIG_PATH, repository),
  ];
}

export async function readConfigFiles(github: GitHub, repo: RepoName): Promise<ConfigFile[]> {
  const answer = await github.query<ConfigAnswer>(
    `query($owner: String!, $name: String!) {
      ${SHARED_CONFIG} repository(owner: $owner, name: $name) { ${CONFIG} } }`,
    { owner: repo.owner, name: repo.name },
  );
  return toConfigFiles(repo, answer);
}

/** Undefined if the repository is gone, or another has taken its name. */
export async function readRepoWithConfig(
  github: GitHub,
  { id, installationId, owner, name }: RepoRef,
): Promise<{ repo: Repo; configFiles: ConfigFile[] } | undefined> {
  const answer = await github.query<ConfigAnswer & { repository: RepoNode | null }>(
    `query($owner: String!, $name: String!) {
      ${SHARED_CONFIG} repository(owner: $owner, name: $name) { ${REPO} ${CONFIG} } }`,
    { owner, name },
  );
  if (answer.repository?.databaseId !== id) return undefined;
  const repo = toRepo(answer.repository, installationId);
  return { repo, configFiles: toConfigFiles(repo, answer) };
}

/** For repositories of one owner, in few requests. Undefined for one that cannot be read. */
export async function readManyConfigFiles(
  github: GitHub,
  repos: readonly RepoRef[],
): Promise<(ConfigFile[] | undefined)[]> {
  const [first] = repos;
  if (!first) return [];
  const { shared } = await github.query<ConfigAnswer>(
    `query($owner: String!) { ${SHARED_CONFIG} }`,
    {
      owner: first.owner,
    },
  );
  const items = repos.map((repo) => ({ repo }));
  const nodes = await queryRepositories<{ repo: RepoRef }, ConfigNode>(github, items, () => CONFIG);
  return repos.map((repo, index) => {
    const repository = nodes[index];
    return repository ? toConfigFiles(repo, { shared, repository }) : undefined;
  });
}
