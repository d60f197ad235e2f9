import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { loadLabelTeams } from "../labels/io.ts";
import { LIFECYCLE_COMMANDS, lifecycle, STAGES } from "./lifecycle.ts";
import type { Lifecycle } from "./reopening.ts";

export const lifecycleWithIo: FeatureWithIo<Lifecycle> = {
  ...lifecycle,
  load: (context) =>
    loadLabelTeams(context, LIFECYCLE_COMMANDS, () => STAGES.map(({ name }) => name)),
};
