import { type Login, type Standing, toPermission } from "../model/people.ts";
import type { GitHub } from "./client.ts";
import { undefinedIfMissing } from "./errors.ts";
import { queryEach, type RepoName } from "./repository.ts";

export type CollaboratorAnswer = { edges: { permission: string; node: { id: string } }[] };
export type Access = Omit<Standing, "isOrgMember">;

export function collaboratorField(login: string): string {
  return `collaborators(login: ${login}, first: 1) { edges { permission node { id } } }`;
}

export function toAccess(answer: CollaboratorAnswer | null | undefined): Access {
  const edge = answer?.edges[0];
  if (!edge) return { permission: "none" };
  return { permission: toPermission(edge.permission), nodeId: edge.node.id };
}

export async function readAccess(
  github: GitHub,
  repo: RepoName,
  logins: readonly Login[],
): Promise<Access[]> {
  const answers = await queryEach<CollaboratorAnswer | null>(
    github,
    repo,
    logins,
    collaboratorField,
  );
  return answers.map(toAccess);
}

export async function isOrgMember(github: GitHub, org: string, username: Login): Promise<boolean> {
  const answer = await github
    .restAnswer("GET /orgs/{org}/members/{username}", { org, username })
    .catch(undefinedIfMissing);
  return answer?.status === 204;
}

export async function isTeamMember(
  github: GitHub,
  org: string,
  team: string,
  username: Login,
): Promise<boolean> {
  const membership = await github
    .rest<{ state: string }>("GET /orgs/{org}/teams/{team}/memberships/{username}", {
      org,
      team,
      username,
    })
    .catch(undefinedIfMissing);
  return membership?.state === "active";
}
