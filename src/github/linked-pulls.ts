import type { Login } from "../model/people.ts";
import type { BarePull, Repo } from "../model/thread.ts";
import type { GitHub } from "./client.ts";
import { ACTOR, type Actor, actorLogin } from "./graphql.ts";
import { REPO, type RepoName, type RepoNode, toRepo } from "./repository.ts";

export interface LinkedPull
  extends Pick<BarePull, "number" | "url" | "title" | "body" | "state" | "base"> {
  repo: Repo;
  author: Login;
  head: { sha: string; ref: string };
}

interface LinkedNode extends RepoNode {
  pullRequest: {
    number: number;
    url: string;
    title: string;
    body: string;
    state: string;
    author: Actor;
    headRefName: string;
    headRefOid: string;
    baseRefName: string;
    baseRefOid: string;
    baseRef: { target: { oid: string } } | null;
  } | null;
}

/** Pull requests of any repositories in one request. Undefined for one that is not found. */
export async function readLinkedPulls(
  github: GitHub,
  installationId: number,
  names: readonly (RepoName & { number: number })[],
): Promise<(LinkedPull | undefined)[]> {
  const declarations = names.map(
    (_, n) => `$owner${n}: String!, $name${n}: String!, $number${n}: Int!`,
  );
  const fields = names.map(
    (_, n) => `pull${n}: repository(owner: $owner${n}, name: $name${n}) { ${REPO}
      pullRequest(number: $number${n}) { number url title body state author ${ACTOR}
        headRefName headRefOid baseRefName baseRefOid baseRef { target { oid } } } }`,
  );
  const variables = names.flatMap((name, n) =>
    Object.entries(name).map(([key, value]) => [key + n, value]),
  );
  const answer = await github.query<Record<string, LinkedNode | null>>(
    `query(${declarations.join(", ")}) { ${fields.join("\n")} }`,
    Object.fromEntries(variables),
  );
  return names.map((_, n) => {
    const node = answer[`pull${n}`];
    if (!node?.pullRequest) return undefined;
    const { number, url, title, body, ...pull } = node.pullRequest;
    return {
      repo: toRepo(node, installationId),
      number,
      url,
      title,
      body,
      state: pull.state.toLowerCase() as LinkedPull["state"],
      author: actorLogin(pull.author),
      head: { sha: pull.headRefOid, ref: pull.headRefName },
      base: { ref: pull.baseRefName, tip: pull.baseRef?.target.oid ?? pull.baseRefOid },
    };
  });
}
