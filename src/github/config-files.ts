import { CONFIG_PATH, type ConfigFile, MAX_CONFIG_BYTES } from "../config/files.ts";
import type { GitHub } from "./client.ts";
import { BLOB, type BlobAnswer, inlineText } from "./git-data.ts";
import type { RepoName } from "./repository.ts";

type ConfigNode = { config: BlobAnswer | null } | null;

export interface ConfigAnswer {
  shared: ConfigNode;
  repository: ConfigNode;
}

export const CONFIG = `config: object(expression: "HEAD:${CONFIG_PATH}") ${BLOB}`;
export const SHARED_CONFIG = `shared: repository(owner: $owner, name: ".github") { ${CONFIG} }`;

/** The organization's file, then the repository's. */
export function toConfigFiles(repo: RepoName, { shared, repository }: ConfigAnswer): ConfigFile[] {
  const file = (name: string, node: ConfigNode): ConfigFile[] =>
    node?.config?.oid ? [{ name, text: inlineText(node.config, MAX_CONFIG_BYTES) }] : [];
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
