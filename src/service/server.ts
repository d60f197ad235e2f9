import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Logger } from "pino";
import { Probot } from "probot";
import { registerHandlers } from "../../handlers/index.ts";
import { PlainOctokit } from "../github/app.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { Storage } from "../storage/index.ts";
import { createRoutes } from "./routes.ts";
import { createRuntime, introduce, startWorkers } from "./runtime.ts";
import type { Settings } from "./settings.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";

/** GitHub sends nothing larger. */
const MAX_WEBHOOK_BYTES = 25 * 1024 * 1024;

export interface RunningApp {
  url: string;
  runtime: Runtime;
  /** Stops taking requests. Closing the storage then lets running work finish. */
  close(): Promise<void>;
}

export async function startApp(
  settings: Settings,
  storage: Storage,
  log: Logger,
  now?: () => number,
): Promise<RunningApp> {
  const runtime = createRuntime(settings, storage, log, now);
  const { appId, privateKey, webhookSecret: secret, apiUrl: baseUrl } = settings;
  const probot = new Probot({ appId, privateKey, secret, baseUrl, log, Octokit: PlainOctokit });
  await probot.load((app) => registerHandlers(app, runtime));
  const receiveWebhook = await probot.getNodeMiddleware({ path: WEBHOOK_PATH });
  const serveRoute = getRequestListener(createRoutes(runtime, storage).fetch);

  const server = createServer((request, response) => {
    if (!request.url?.startsWith(WEBHOOK_PATH)) return void serveRoute(request, response);
    if (refusesSize(request, response)) return;
    receiveWebhook(request, response, () => response.writeHead(404).end()).catch(
      (error: unknown) => {
        log.error({ err: error }, "A webhook could not be answered");
        response.destroy();
      },
    );
  });
  await once(server.listen(settings.port, settings.host), "listening");
  const url = new URL(settings.publicUrl);
  if (url.port === "0") {
    url.port = String((server.address() as AddressInfo).port);
    settings.publicUrl = url.origin;
  }
  introduce(runtime);
  await startWorkers(runtime);
  return {
    url: settings.publicUrl,
    runtime,
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
}

function refusesSize(request: IncomingMessage, response: ServerResponse): boolean {
  if (Number(request.headers["content-length"]) > MAX_WEBHOOK_BYTES) {
    response.writeHead(413, { connection: "close" }).end("A webhook can have 25 MB.\n");
    return true;
  }
  let received = 0;
  request.on("data", (chunk: Buffer) => {
    received += chunk.length;
    if (received > MAX_WEBHOOK_BYTES) request.destroy();
  });
  return false;
}
