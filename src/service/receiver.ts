import { Probot } from "probot";
import { registerHandlers } from "../../handlers/index.ts";
import { PlainOctokit } from "../github/app.ts";
import type { Runtime } from "../reconcile/runtime.ts";

/** A Probot that hands webhooks to the handlers. */
export async function createReceiver(runtime: Runtime): Promise<Probot> {
  const { log, settings } = runtime;
  // Handlers never call GitHub. With the App's key, Probot would build a client for each webhook.
  const probot = new Probot({
    githubToken: "unused",
    secret: settings.webhookSecret,
    baseUrl: settings.apiUrl,
    log,
    Octokit: PlainOctokit,
  });
  await probot.load((app) => registerHandlers(app, runtime));
  return probot;
}
