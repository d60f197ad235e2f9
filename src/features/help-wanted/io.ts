import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { loadLabelTeams } from "../labels/io.ts";
import { HELP_COMMANDS, HELP_LABELS, type HelpWanted, helpWanted } from "./help-wanted.ts";

export const helpWantedWithIo: FeatureWithIo<HelpWanted> = {
  ...helpWanted,
  load: (context) =>
    loadLabelTeams(context, HELP_COMMANDS, () => HELP_LABELS.map(({ name }) => name)),
};
