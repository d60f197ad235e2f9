import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Options } from "../service/settings.ts";
import { apiUrlOf, isOutOfReach, WEBHOOK_PATH, webUrlOf } from "../github/addresses.ts";
import { readManifest } from "./manifest.ts";

/** The form's fields, as typed. */
export type Answers = Record<"organization" | "github" | "publicUrl" | "webhookUrl", string>;

export interface Choices {
  /** Empty for the visitor's own account. */
  organization: string;
  apiUrl: string;
  publicUrl: string;
  webhookUrl: string;
}

export type Problems = Partial<Answers>;

const MAX_NAME_LENGTH = 34;

const address = z
  .string()
  .trim()
  .transform((text) => (text.includes("://") ? text : `https://${text}`))
  .pipe(z.url({ protocol: /^https?$/, error: "Give an address such as https://example.com." }))
  .transform((text) => new URL(text));

const form = z.object({
  organization: z
    .string()
    .trim()
    .transform((text) => text.replace(/^@|^https?:\/\/[^/]+\/(orgs\/)?|\/$/g, ""))
    .pipe(z.string().regex(/^[\w-]{0,39}$/, "Give its name as it is in its address on GitHub.")),
  github: address,
  publicUrl: address.transform(({ origin, pathname }) =>
    (origin + pathname).replace(WEBHOOK_PATH, "").replace(/\/+$/, ""),
  ),
  webhookUrl: address.optional(),
});

/** A field that the environment sets cannot be changed here, since the environment would win. */
export function fixedAnswers({ env, apiUrl, publicUrl }: Options): Partial<Answers> {
  return {
    ...(env.GITHUB_API_URL && { github: webUrlOf(apiUrl) }),
    ...(env.BOWSPRIT_PUBLIC_URL && { publicUrl }),
  };
}

export function choose(
  answers: Answers,
  options: Options,
): { choices: Choices } | { problems: Problems } {
  const { data, error } = form.safeParse({
    ...answers,
    webhookUrl: answers.webhookUrl.trim() || undefined,
  });
  if (error)
    return { problems: Object.fromEntries(error.issues.map((it) => [it.path[0], it.message])) };
  const { organization, github, publicUrl } = data;
  const apiUrl = options.env.GITHUB_API_URL ? options.apiUrl : apiUrlOf(github.href);
  const webhookUrl = data.webhookUrl?.href ?? publicUrl + WEBHOOK_PATH;
  if (!isOutOfReach(webhookUrl, apiUrl))
    return { choices: { organization, apiUrl, publicUrl, webhookUrl } };
  const problem = `GitHub cannot deliver webhooks to ${webhookUrl}. Give a public address, a tunnel's or a relay's.`;
  return { problems: { [data.webhookUrl ? "webhookUrl" : "publicUrl"]: problem } };
}

export function manifestFor(choices: Choices, redirectUrl: string): object {
  const { organization, publicUrl, webhookUrl } = choices;
  const manifest = readManifest();
  // No two Apps on a GitHub can share a name. Its page lets the visitor choose another.
  const name = `${manifest.name} ${organization || randomBytes(3).toString("hex")}`;
  return {
    ...manifest,
    name: name.slice(0, MAX_NAME_LENGTH),
    url: publicUrl,
    hook_attributes: { url: webhookUrl },
    redirect_url: redirectUrl,
    callback_urls: [`${publicUrl}/auth/callback`],
    setup_url: `${publicUrl}/`,
  };
}
