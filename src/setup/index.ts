import { randomBytes } from "node:crypto";
import { getRequestListener } from "@hono/node-server";
import type { NewApp } from "../github/registration.ts";
import type { Listener } from "../service/listener.ts";
import type { Options } from "../service/settings.ts";
import type { Choices } from "./choices.ts";
import { byHand } from "./instructions.ts";
import { createSetupRoutes } from "./routes.ts";
import { credentialsFile, prepareToSave, saveCredentials } from "./saved.ts";

export async function announce(options: Options): Promise<void> {
  console.log(`Bowsprit has no GitHub credentials yet.\n\n${byHand(options)}\n`);
  await prepareToSave(options.dataDir);
  // A new store takes some seconds, in which nobody should start on the steps above.
  console.log("Or let Bowsprit create the App. Its set-up page is starting...");
}

/** Serves the set-up page until it has made an App, then calls `start`, which takes over the port. */
export function offer(options: Options, listener: Listener, start: () => Promise<void>): void {
  const token = randomBytes(24).toString("base64url");
  const ownUrl = listener.withPort(options.publicUrl);
  const keep = async (app: NewApp, { apiUrl, publicUrl }: Choices): Promise<void> => {
    await saveCredentials(options.dataDir, {
      APP_ID: String(app.id),
      PRIVATE_KEY: Buffer.from(app.pem).toString("base64"),
      WEBHOOK_SECRET: app.webhook_secret,
      GITHUB_CLIENT_ID: app.client_id,
      GITHUB_CLIENT_SECRET: app.client_secret,
      GITHUB_API_URL: apiUrl,
      // The default follows HOST and PORT, so it is not pinned.
      BOWSPRIT_PUBLIC_URL:
        publicUrl === ownUrl && !options.env.BOWSPRIT_PUBLIC_URL ? undefined : publicUrl,
    });
    console.log(`Created the App. Its credentials are in ${credentialsFile(options.dataDir)}`);
    console.log(`Install it at ${app.html_url}/installations/new`);
    await start();
  };
  // Browsers do not open the address that means "every interface".
  const url = ownUrl.replace(/\/\/(0\.0\.0\.0|\[::\]):/, "//localhost:");
  const answer = getRequestListener(createSetupRoutes({ options, token, url, keep }).fetch);
  listener.answerWith((request, response) => void answer(request, response));
  console.log("Open this link, and keep it to yourself:\n");
  console.log(`  ${url}/setup?token=${token}\n`);
}
