import type { Login } from "../model/people.ts";
import type { GitHub } from "./client.ts";
import { aliased } from "./graphql.ts";
import { queryEach, type RepoName } from "./repository.ts";

async function queryUsers<Fields>(
  github: GitHub,
  logins: readonly Login[],
  fields: string,
): Promise<(Fields | null | undefined)[]> {
  const request = aliased(
    "user",
    "String!",
    logins,
    (login) => `user(login: ${login}) { ${fields} }`,
  );
  const answer = await github.query<Record<string, Fields | null>>(
    `query(${request.declarations}) { ${request.fields} }`,
    request.variables,
  );
  return logins.map((_, index) => answer[`user${index}`]);
}

/** Null for a login that nobody has. */
export async function readUserIds(
  github: GitHub,
  logins: readonly Login[],
): Promise<(string | null)[]> {
  const users = await queryUsers<{ id: string }>(github, logins, "id");
  return users.map((user) => user?.id ?? null);
}

/** Whether each has set their GitHub status to busy. */
export async function readBusy(github: GitHub, logins: readonly Login[]): Promise<boolean[]> {
  const users = await queryUsers<{ status: { indicatesLimitedAvailability: boolean } | null }>(
    github,
    logins,
    "status { indicatesLimitedAvailability }",
  );
  return users.map((user) => user?.status?.indicatesLimitedAvailability ?? false);
}

/** Null for a team that the repository's owner does not have. */
export async function readTeamIds(
  github: GitHub,
  repo: RepoName,
  slugs: readonly string[],
): Promise<(string | null)[]> {
  const owners = await queryEach<{ team?: { id: string } | null }>(
    github,
    repo,
    slugs,
    (slug) => `owner { ... on Organization { team(slug: ${slug}) { id } } }`,
  );
  return owners.map(({ team }) => team?.id ?? null);
}
