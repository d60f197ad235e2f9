import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import type { Credentials } from "../github/app.ts";

export interface Settings extends Credentials {
  webhookSecret: string;
  host: string;
  port: number;
  logLevel: string;
  redisUrl: string | undefined;
  dataDir: string;
  publicUrl: string;
  /** Undefined turns pacing off. */
  commentsPerMinute: number | undefined;
  /** Organizations and users, in lower case, whose repositories are all in shadow mode. */
  shadowOwners: string[];
  /** For the variables that a single feature defines and checks. */
  env: Environment;
}

export type Environment = Record<string, string | undefined>;

const webUrl = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ""));

const variables = z.object({
  APP_ID: z.coerce.number().int().positive(),
  PRIVATE_KEY: z.string().optional(),
  PRIVATE_KEY_PATH: z.string().optional(),
  WEBHOOK_SECRET: z.string(),
  GITHUB_API_URL: webUrl.default("https://api.github.com"),
  HOST: z.string().default("localhost"),
  PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
  REDIS_URL: z.string().optional(),
  BOWSPRIT_DATA_DIR: z.string().default(".bowsprit"),
  BOWSPRIT_PUBLIC_URL: webUrl.optional(),
  BOWSPRIT_COMMENT_RATE: z
    .string()
    .regex(/^(off|[1-9]\d*)$/, "expected a number of comments a minute, or off")
    .default("60"),
  BOWSPRIT_SHADOW: z.string().default(""),
});

const HOW_TO_GET_CREDENTIALS = `
  1. Create a GitHub App at https://github.com/settings/apps/new, or in your organization's settings,
     with the permissions and events in app.yml.
  2. Set its webhook URL to https://YOUR-HOST/api/github/webhooks and choose a webhook secret.
  3. Generate a private key on the App's page, and install the App on your repositories.
  4. Set APP_ID, PRIVATE_KEY_PATH (or PRIVATE_KEY) and WEBHOOK_SECRET, and start again.

To try Bowsprit without GitHub, run 'bowsprit demo' ('npm run demo' in a checkout).`;

export function missingCredentials(env: Environment): string[] {
  return [
    ...(env.APP_ID ? [] : ["APP_ID"]),
    ...(env.PRIVATE_KEY || env.PRIVATE_KEY_PATH ? [] : ["PRIVATE_KEY or PRIVATE_KEY_PATH"]),
    ...(env.WEBHOOK_SECRET ? [] : ["WEBHOOK_SECRET"]),
  ];
}

export function readSettings(env: Environment): Settings {
  const missing = missingCredentials(env);
  if (missing.length > 0)
    throw new Error(`Not set: ${missing.join(", ")}.\n${HOW_TO_GET_CREDENTIALS}`);
  const set = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
  const { data, error } = variables.safeParse(set);
  if (error) {
    throw new Error(
      error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join("\n"),
    );
  }
  const host = data.HOST.includes(":") ? `[${data.HOST}]` : data.HOST;
  return {
    env: set,
    appId: data.APP_ID,
    privateKey: readPrivateKey(data.PRIVATE_KEY, data.PRIVATE_KEY_PATH),
    webhookSecret: data.WEBHOOK_SECRET,
    apiUrl: data.GITHUB_API_URL,
    host: data.HOST,
    port: data.PORT,
    logLevel: data.LOG_LEVEL,
    redisUrl: data.REDIS_URL,
    dataDir: resolve(data.BOWSPRIT_DATA_DIR),
    publicUrl: data.BOWSPRIT_PUBLIC_URL ?? `http://${host}:${data.PORT}`,
    commentsPerMinute: Number(data.BOWSPRIT_COMMENT_RATE) || undefined,
    shadowOwners: data.BOWSPRIT_SHADOW.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean),
  };
}

/** Like Probot, takes PRIVATE_KEY as PEM, as PEM with `\n` spelled out, or in base64. */
function readPrivateKey(inline: string | undefined, path = ""): string {
  try {
    const text = inline ?? readFileSync(path, "utf8");
    const pem = text.includes("-----") ? text.replaceAll("\\n", "\n") : Buffer.from(text, "base64");
    return createPrivateKey(pem).export({ type: "pkcs8", format: "pem" }).toString();
  } catch (error) {
    const source = inline ? "PRIVATE_KEY" : `PRIVATE_KEY_PATH (${path})`;
    throw new Error(`${source} must be the App's .pem private key: ${(error as Error).message}`);
  }
}
