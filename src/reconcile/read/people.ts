import type { GitHub } from "../../github/client.ts";
import { type Access, isOrgMember, isTeamMember, readAccess } from "../../github/people.ts";
import { isApp, type Login, type Standing, type TeamMembership } from "../../model/people.ts";
import type { Repo } from "../../model/thread.ts";
import { MINUTE } from "../../model/time.ts";
import { type Change, clear, put, type Table, table } from "../../storage/store.ts";
import type { Runtime } from "../runtime.ts";

const MEMBERSHIP_TTL = 5 * MINUTE;

export interface Lookup {
  runtime: Runtime;
  github: GitHub;
  repo: Repo;
  isFinal: boolean;
}

function membership<Value>(installationId: number): Table<Value> {
  return table("membership", installationId);
}

export function forgetMembership(installationId: number): Change {
  return clear(membership(installationId));
}

/** Answers about who belongs where, kept until they expire or a webhook says they changed. */
export async function cachedMembership<Value>(
  { runtime: { store }, repo, isFinal }: Lookup,
  scope: string,
  logins: readonly Login[],
  ask: (missing: Login[]) => Promise<Value[]>,
): Promise<Map<Login, Value>> {
  const cache = membership<Value>(repo.installationId);
  const id = (login: Login): string => `${scope}/${login}`;
  const cached = isFinal || logins.length === 0 ? [] : await store.getMany(cache, logins.map(id));
  const known = new Map(logins.map((login, index) => [login, cached[index] as Value]));
  const missing = logins.filter((_, index) => cached[index] === undefined);
  if (missing.length === 0) return known;
  const answers = await ask(missing);
  for (const [index, login] of missing.entries()) known.set(login, answers[index] as Value);
  await store.write(
    missing.map((login) => put(cache, id(login), known.get(login), MEMBERSHIP_TTL)),
  );
  return known;
}

/** By a run's own `Repo` object. */
const gathering = new WeakMap<Repo, { logins: Login[]; answer: Promise<Map<Login, Access>> }>();

/** Loaders that ask before their first `await` share one request, and its whole answer. */
export function lookUpAccess(
  lookup: Lookup,
  logins: readonly Login[],
): Promise<Map<Login, Access>> {
  const { github, repo } = lookup;
  const ask = (all: readonly Login[]): Promise<Map<Login, Access>> =>
    cachedMembership(lookup, `repo/${repo.id}`, [...new Set(all)], (missing) =>
      readAccess(github, repo, missing),
    );
  if (lookup.isFinal) return ask(logins);
  const shared = gathering.get(repo) ?? {
    logins: [] as Login[],
    answer: Promise.resolve().then((): Promise<Map<Login, Access>> => {
      gathering.delete(repo);
      return ask(shared.logins);
    }),
  };
  gathering.set(repo, shared);
  shared.logins.push(...logins);
  return shared.answer;
}

/** `known` is what the thread's own query already answered. */
export async function lookUpStandings(
  lookup: Lookup,
  logins: Iterable<Login>,
  known: ReadonlyMap<Login, Access> = new Map(),
): Promise<Map<Login, Standing>> {
  const { github, repo } = lookup;
  const users = [...new Set(logins)].filter(isUser);
  const lookedUp = await lookUpAccess(
    lookup,
    users.filter((login) => !known.has(login)),
  );
  const accessOf = (login: Login): Access =>
    known.get(login) ?? lookedUp.get(login) ?? { permission: "none" };
  const strangers = users.filter((login) => repo.isInOrg && accessOf(login).permission === "none");
  const isMember = await cachedMembership(lookup, "org", strangers, (missing) =>
    Promise.all(missing.map((login) => isOrgMember(github, repo.owner, login))),
  );
  return new Map(
    users.map((login) => [
      login,
      { ...accessOf(login), isOrgMember: isMember.get(login) ?? false },
    ]),
  );
}

/** Those of the asked memberships that exist. */
export async function lookUpTeams(
  lookup: Lookup,
  asked: readonly TeamMembership[],
): Promise<TeamMembership[]> {
  const { github, repo } = lookup;
  const teams = new Set(repo.isInOrg ? asked.map(({ team }) => team) : []);
  const found = [...teams].map(async (team) => {
    const logins = new Set(asked.filter((entry) => entry.team === team).map(({ login }) => login));
    const isMember = await cachedMembership(
      lookup,
      `team/${team}`,
      [...logins].filter(isUser),
      (missing) =>
        Promise.all(missing.map((login) => isTeamMember(github, repo.owner, team, login))),
    );
    return [...logins].filter((login) => isMember.get(login)).map((login) => ({ login, team }));
  });
  return (await Promise.all(found)).flat();
}

export function isUser(login: Login): boolean {
  return !isApp(login) && login !== "ghost";
}
