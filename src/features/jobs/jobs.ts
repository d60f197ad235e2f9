import type { Feature } from "../../model/feature.ts";
import { settings } from "./settings.ts";
import { JOBS, type Jobs } from "./types.ts";

export const jobs: Feature<Jobs> = {
  ...JOBS,
  summary: "The jobs that test a pull request. [Jobs](jobs.md) explains them.",
  runsOn: "pull requests",
  settings,
};
