import { z } from "zod";
import { section } from "../../model/settings.ts";

export const settings = section({
  projects: z
    .array(z.string().regex(/^[a-z][a-z\d_]*$/i, "expected a project key such as OSP"))
    .default([])
    .describe("Project keys, such as `OSP`. With none, the feature does nothing."),
  url: z
    .url({ protocol: /^https?$/ })
    .max(500)
    .optional()
    .describe(
      "Where Jira is, such as `https://issues.example.com`. Links go to `URL/browse/KEY-123`.",
    ),
  required: z
    .boolean()
    .default(false)
    .describe("Whether the gate waits for a ticket or `NO-JIRA:`."),
})
  .refine(({ projects, url }) => projects.length === 0 || url !== undefined, {
    path: ["projects"],
    message: "tickets also need `url`, for their links",
  })
  .refine(({ projects, required }) => projects.length > 0 || !required, {
    path: ["required"],
    message: "tickets can be required only once `projects` names their keys",
  });

export type TicketSettings = z.infer<typeof settings>;
