import { z } from "zod";
import type { Config } from "../../model/decision.ts";
import type { Login } from "../../model/people.ts";
import { appLogin, section } from "../../model/settings.ts";

export const settings = section({
  apps: z
    .array(appLogin)
    .default([])
    .describe("GitHub Apps that count as members, such as `renovate`."),
});

export type TrustSettings = z.infer<typeof settings>;

export function trustedApps(config: Config): Login[] {
  return (config.settings.trust as TrustSettings).apps;
}
