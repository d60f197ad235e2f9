import type { Repo, RepoRef } from "../model/thread.ts";
import type { GitHub, Parameters } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { aliased, chunks } from "./graphql.ts";

export type RepoName = Pick<RepoRef, "owner" | "name">;

export interface RepoNode {
  id: string;
  databaseId: number;
  name: string;
  url: string;
  isPrivate: boolean;
  isArchived: boolean;
  owner: { __typename: string; login: string };
  defaultBranchRef: { name: string } | null;
}

export const REPO =
  "id databaseId name url isPrivate isArchived owner { __typename login } defaultBranchRef { name }";

export function toRepo(node: RepoNode, installationId: number): Repo {
  return {
    id: node.databaseId,
    installationId,
    owner: node.owner.login,
    name: node.name,
    nodeId: node.id,
    url: node.url,
    isPrivate: node.isPrivate,
    isArchived: node.isArchived,
    isInOrg: node.owner.__typename === "Organization",
    defaultBranch: node.defaultBranchRef?.name ?? "main",
  };
}

/** Asks for fields of one repository. `declarations` adds variables: `, $after: String`. */
export async function queryRepository<Fields>(
  github: GitHub,
  { owner, name }: RepoName,
  request: { fields: string; declarations?: string; variables?: Parameters },
): Promise<Fields> {
  const { repository } = await github.query<{ repository: Fields | null }>(
    `query($owner: String!, $name: String!${request.declarations ?? ""}) {
      repository(owner: $owner, name: $name) { ${request.fields} }
    }`,
    { owner, name, ...request.variables },
  );
  if (!repository) throw new GitHubError(`${owner}/${name} was not found`, 404);
  return repository;
}

/** One repository field for each string, `perRequest` at a time, in the order given. */
export async function queryEach<Value>(
  github: GitHub,
  repo: RepoName,
  values: readonly string[],
  field: (variable: string) => string,
  perRequest = 100,
): Promise<Value[]> {
  const answers = chunks(values, perRequest).map(async (chunk) => {
    const request = aliased("item", "String!", chunk, field);
    const fields = await queryRepository<Record<string, Value>>(github, repo, request);
    return chunk.map((_, index) => fields[`item${index}`] as Value);
  });
  return (await Promise.all(answers)).flat();
}
