import { type Login, toLogin } from "../model/people.ts";
import type { RepoRef } from "../model/thread.ts";
import { SECOND } from "../model/time.ts";
import { webUrlOf } from "./addresses.ts";
import { graphqlUrl, PlainOctokit } from "./app.ts";
import { GitHub } from "./client.ts";
import { chunks } from "./graphql.ts";

export interface OAuthClient {
  apiUrl: string;
  clientId: string;
  clientSecret: string;
  redirectUri: string;
}

interface TokenAnswer {
  access_token?: string;
  error_description?: string;
}

export function authorizeUrl(client: OAuthClient, state: string): string {
  const query = { client_id: client.clientId, redirect_uri: client.redirectUri, state };
  return `${webUrlOf(client.apiUrl)}/login/oauth/authorize?${new URLSearchParams(query).toString()}`;
}

/** GitHub refuses a code with status 200 and an `error`. */
export async function exchangeCode(client: OAuthClient, code: string): Promise<string> {
  const response = await fetch(`${webUrlOf(client.apiUrl)}/login/oauth/access_token`, {
    method: "POST",
    headers: { accept: "application/json" },
    body: new URLSearchParams({
      client_id: client.clientId,
      client_secret: client.clientSecret,
      redirect_uri: client.redirectUri,
      code,
    }),
    signal: AbortSignal.timeout(10 * SECOND),
  });
  const answer = (response.ok ? await response.json() : {}) as TokenAnswer;
  if (answer.access_token) return answer.access_token;
  throw new Error(answer.error_description ?? `GitHub answered with status ${response.status}.`);
}

/** A user access token reaches only what both the person and the App can. */
export function asUser(apiUrl: string, token: string): GitHub {
  return new GitHub({
    now: Date.now,
    graphqlUrl: graphqlUrl(apiUrl),
    connect: () => new PlainOctokit({ baseUrl: apiUrl, auth: { token } }),
  });
}

export async function readOwnLogin(user: GitHub): Promise<Login> {
  return toLogin((await user.query<{ viewer: { login: string } }>("{ viewer { login } }")).viewer);
}

/** The ids of those that the person can read. Single sign-on hides one just as no access does. */
export async function readableIds(user: GitHub, repos: readonly RepoRef[]): Promise<number[]> {
  const answers = chunks(repos, 100).map(async (chunk) => {
    const fields = chunk.map(
      ({ owner, name }, index) =>
        `repo${index}: repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) { databaseId }`,
    );
    const { data, errors } = await user.graphql<Record<string, { databaseId: number } | null>>(
      `{ ${fields.join("\n")} }`,
      {},
    );
    if (!data) throw new Error(errors?.[0]?.message ?? "GraphQL gave no data");
    return Object.values(data).flatMap((repo) => repo?.databaseId ?? []);
  });
  return (await Promise.all(answers)).flat();
}
