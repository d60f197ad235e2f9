import type { CommandLine } from "../../commands/parse.ts";
import type { TeamMembership } from "../../model/people.ts";
import { hasLabel } from "../../model/thread.ts";
import type { FeatureWithIo, LoadContext } from "../../reconcile/feature-io.ts";
import { lookUpTeams } from "../../reconcile/read/people.ts";
import { upcoming } from "../upcoming.ts";
import { labelCommands, labels, readings } from "./labels.ts";
import type { AnyLabelling, Labels, LabelsSettings } from "./settings.ts";

/** Asks only about the teams of the restricted labels that these commands are about to change. */
export function loadLabelTeams(
  context: LoadContext<AnyLabelling>,
  commands: readonly string[],
  labelsOf: (command: CommandLine) => readonly string[],
): Promise<TeamMembership[]> {
  const { restricted } = context.config.settings[labels.name] as LabelsSettings;
  const asked = upcoming(restricted.length > 0 ? context.events : [], commands).flatMap((command) =>
    restricted
      .filter(({ label }) => hasLabel({ labels: labelsOf(command) }, label))
      .flatMap(({ teams }) => teams.map((team) => ({ team, login: command.by }))),
  );
  return lookUpTeams(context, asked);
}

export const labelsWithIo: FeatureWithIo<Labels> = {
  ...labels,
  load: (context) =>
    loadLabelTeams(
      context,
      labelCommands(context.settings).flatMap(({ names }) => names),
      (command) => {
        const { whole, each } = readings(command);
        return [whole, ...each];
      },
    ),
};
