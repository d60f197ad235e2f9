import { readTeamIds, readUserIds } from "../../github/accounts.ts";
import type { FeatureWithIo, LoadContext } from "../../reconcile/feature-io.ts";
import { cachedMembership, lookUpAccess } from "../../reconcile/read/people.ts";
import { upcoming } from "../upcoming.ts";
import { ASSIGN_COMMANDS, type Assign, assign, CC_COMMANDS, whyNot } from "./assign.ts";
import { isName, isTeam, namesIn, slugOf } from "./names.ts";

type Ids = [name: string, nodeId: string | null | undefined][];

function namedBy(context: LoadContext<Assign>, commands: readonly string[]): string[] {
  const names = upcoming(context.events, commands).flatMap((command) => {
    const given = namesIn(command);
    return whyNot(context, command.by, given) ? [] : given.filter(isName);
  });
  return [...new Set(names)];
}

async function collaboratorIds(context: LoadContext<Assign>, logins: string[]): Promise<Ids> {
  const access = await lookUpAccess(context, logins);
  return logins.map((login) => [login, access.get(login)?.nodeId]);
}

async function teamIds(context: LoadContext<Assign>, teams: string[]): Promise<Ids> {
  const { github, repo } = context;
  const own = teams.filter((team) => team.startsWith(`${repo.owner.toLowerCase()}/`));
  return [
    ...(await cachedMembership(context, "team-id", own, (missing) =>
      readTeamIds(github, repo, missing.map(slugOf)),
    )),
  ];
}

export const assignWithIo: FeatureWithIo<Assign> = {
  ...assign,
  async load(context) {
    const { people, github, thread } = context;
    const assignees = namedBy(context, ASSIGN_COMMANDS);
    const reviewers = thread.kind === "pull" ? namedBy(context, CC_COMMANDS) : [];
    // The thread's own query has brought the ids of the collaborators who take part in it.
    const known = (names: string[]): Ids => names.map((name) => [name, people.nodeIdOf(name)]);
    const unknown = (names: string[]): string[] =>
      names.filter((name) => !isTeam(name) && !people.nodeIdOf(name));
    const [users, collaborators, teams] = await Promise.all([
      cachedMembership(context, "user-id", unknown(assignees), (missing) =>
        readUserIds(github, missing),
      ),
      collaboratorIds(context, unknown(reviewers)),
      teamIds(context, reviewers.filter(isTeam)),
    ]);
    const found = (ids: Ids): Map<string, string> =>
      new Map(ids.flatMap(([name, id]) => (id ? [[name, id]] : [])));
    return {
      users: found([...known(assignees), ...users]),
      reviewers: found([...known(reviewers), ...collaborators, ...teams]),
    };
  },
};
