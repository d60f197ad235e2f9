import { z } from "zod";
import type { FeatureKey, Parts } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { appLogin } from "../../model/settings.ts";

export const waiver = z
  .strictObject({
    app: appLogin.optional().describe("The App that must have opened the PR and made every push."),
    user: z
      .string()
      .transform((name): Login => name.toLowerCase().replace(/^@/, ""))
      .optional()
      .describe("The same, for a robot's user account."),
    label: z
      .string()
      .optional()
      .describe(
        "A label that it must have. Without `app` or `user`, someone with write access other " +
          "than the author must have added it to this very code.",
      ),
    paths: z
      .array(z.string().min(1))
      .min(1)
      .describe("Every changed file must match one. `*` stands for any text, slashes too."),
  })
  .refine(({ app, user, label }) => app ?? user ?? label, "name an app, a user or a label")
  .refine(({ app, user }) => !app || !user, "name an app or a user, not both");

export type Waiver = z.infer<typeof waiver>;

export type Waivers = Parts<{
  settings: Waiver[];
  /** Who last added each waiver's label, and to which code. */
  state: { labelled: { name: string; by: Login; content: string; target: string }[] };
  /** `reason` is Markdown that reads on from "waived". */
  report: { reason: string } | undefined;
}>;

export const WAIVERS: FeatureKey<Waivers> = { name: "waivers" };
