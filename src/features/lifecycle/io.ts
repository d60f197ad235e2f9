import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { loadLabelTeams } from "../labels/io.ts";
import type { Labelling } from "../labels/settings.ts";
import { LIFECYCLE_COMMANDS, lifecycle, STAGES } from "./lifecycle.ts";

export const lifecycleWithIo: FeatureWithIo<Labelling> = {
  ...lifecycle,
  load: (context) =>
    loadLabelTeams(context, LIFECYCLE_COMMANDS, () => STAGES.map(({ name }) => name)),
};
