import { z } from "zod";
import type { AnyFeature } from "../model/feature.ts";

const shadow = z
  .boolean()
  .optional()
  .describe(
    "Decide everything, but write and start nothing. Unset, it is on where Prow is at work.",
  );

/** The keys of `.github/bowsprit.yml`: `shadow`, and one section for each feature. */
export function configSchema(features: readonly AnyFeature[]): z.ZodObject {
  const sections = features.map(({ name, summary, settings }) => [
    name,
    settings.prefault(settings instanceof z.ZodArray ? [] : {}).describe(summary),
  ]);
  return z.strictObject({ shadow, ...Object.fromEntries(sections) });
}
