import { parseCommands } from "../../commands/parse.ts";
import { isTeamMember } from "../../github/people.ts";
import { isApp } from "../../model/people.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { OVERRIDE_COMMANDS, override } from "./override.ts";
import type { Overrides } from "./waivers.ts";

export const overrideWithIo: FeatureWithIo<Overrides> = {
  ...override,
  async load({ github, repo, settings: { teams }, events }) {
    if (teams.length === 0 || !repo.isInOrg) return [];
    const asking = events.filter(
      (event) =>
        "body" in event &&
        !event.isHistoric &&
        !isApp(event.by) &&
        parseCommands(event.body).some(({ name }) => OVERRIDE_COMMANDS.includes(name)),
    );
    const members = [...new Set(asking.map(({ by }) => by))].flatMap((login) =>
      teams.map(async (team) =>
        (await isTeamMember(github, repo.owner, team, login)) ? [login] : [],
      ),
    );
    return (await Promise.all(members)).flat();
  },
};
