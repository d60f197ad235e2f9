import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import type { Credentials } from "../github/app.ts";
import { byHand } from "../setup/instructions.ts";
import { withSavedCredentials } from "../setup/saved.ts";

/** What can be known before there is an App. */
export interface Options {
  apiUrl: string;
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

export interface Settings extends Options, Credentials {
  webhookSecret: string;
}

export type Environment = Record<string, string | undefined>;

const webUrl = z
  .url({ protocol: /^https?$/, error: "expected an http or https URL" })
  .transform((url) => url.replace(/\/+$/, ""));

const variables = z.object({
  GITHUB_API_URL: webUrl.default("https://api.github.com"),
  HOST: z.string().default("localhost"),
  PORT: z.coerce
    .number({ error: "expected a number from 0 to 65535" })
    .int()
    .min(0)
    .max(65_535)
    .default(3000),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
  REDIS_URL: z.string().optional(),
  BOWSPRIT_PUBLIC_URL: webUrl.optional(),
  BOWSPRIT_COMMENT_RATE: z
    .string()
    .regex(/^(off|[1-9]\d*)$/, "expected a number of comments a minute, or off")
    .default("60"),
  BOWSPRIT_SHADOW: z.string().default(""),
});

const CREDENTIALS = [["APP_ID"], ["PRIVATE_KEY", "PRIVATE_KEY_PATH"], ["WEBHOOK_SECRET"]];

function missingCredentials({ env }: Options): string[] {
  const missing = CREDENTIALS.filter((names) => !names.some((name) => env[name]));
  return missing.map((names) => names.join(" or "));
}

/** With some credentials set, an App exists already, and making another would be a mistake. */
export function isFirstRun(options: Options): boolean {
  return missingCredentials(options).length === CREDENTIALS.length;
}

/** The environment, over the credentials that set-up saved in the data folder. */
export function readSettings(given: Environment): Settings {
  const options = readOptions(given);
  const missing = `Not set: ${missingCredentials(options).join(", ")}.`;
  if (isFirstRun(options)) {
    const saved = `None are saved in ${options.dataDir} (BOWSPRIT_DATA_DIR).`;
    throw new Error(
      `${missing}\n${saved} 'bowsprit serve' can create the App for you.\n\n${byHand(options)}`,
    );
  }
  const { APP_ID, PRIVATE_KEY, PRIVATE_KEY_PATH, WEBHOOK_SECRET } = options.env;
  if (!APP_ID || !WEBHOOK_SECRET || !(PRIVATE_KEY || PRIVATE_KEY_PATH)) {
    throw new Error(
      `${missing} The other credentials are set, so take the rest from the App's settings page on ` +
        "GitHub. To create a new App instead, unset them all and run 'bowsprit serve'.",
    );
  }
  if (!/^\s*[1-9]\d*\s*$/.test(APP_ID))
    throw new Error("APP_ID: expected the number shown as App ID on the App's settings page");
  const privateKey = readPrivateKey(PRIVATE_KEY, PRIVATE_KEY_PATH);
  return { ...options, appId: Number(APP_ID), privateKey, webhookSecret: WEBHOOK_SECRET };
}

export function readOptions(given: Environment): Options {
  const dataDir = resolve(given.BOWSPRIT_DATA_DIR || ".bowsprit");
  const filled = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
  const set = withSavedCredentials(filled, dataDir);
  const { data, error } = variables.safeParse(set);
  if (error) {
    throw new Error(
      error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join("\n"),
    );
  }
  const host = data.HOST.includes(":") ? `[${data.HOST}]` : data.HOST;
  return {
    env: set,
    apiUrl: data.GITHUB_API_URL,
    host: data.HOST,
    port: data.PORT,
    logLevel: data.LOG_LEVEL,
    redisUrl: data.REDIS_URL,
    dataDir,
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
