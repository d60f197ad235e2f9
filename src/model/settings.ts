import { z } from "zod";
import type { Login } from "./people.ts";

type Switch = { enabled: z.ZodDefault<z.ZodBoolean> };

/** A feature's section of the config: its own keys, each with a default, plus `enabled`. */
export function section<Keys extends z.ZodRawShape>(
  keys: Keys,
  { enabled } = { enabled: true },
): z.ZodObject<Switch & Keys, z.core.$strict> {
  const onOff = z.boolean().default(enabled).describe("Whether the feature is on.");
  return z.strictObject({ enabled: onOff, ...keys });
}

export const userLogin = z
  .string()
  .min(1)
  .transform((name): Login => name.toLowerCase().replace(/^@/, ""));

/** A team of the repository's organization, with or without `@org/`. */
export const teamSlug = z
  .string()
  .min(1)
  .transform((name) => name.toLowerCase().replace(/^.*[/@]/, ""));

export const labelName = z.string().min(1).max(50);

/** An App's name, with or without `[bot]`. */
export const appLogin = z
  .string()
  .transform((name): Login => `${name.toLowerCase().replace(/^@|\[bot\]$/g, "")}[bot]`);
