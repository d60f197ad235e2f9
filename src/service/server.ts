import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Logger } from "pino";
import type { Runtime } from "../reconcile/runtime.ts";
import { WEBHOOK_PATH } from "../github/addresses.ts";
import type { Storage } from "../storage/index.ts";
import { type Listener, listen } from "./listener.ts";
import { createReceiver } from "./receiver.ts";
import { createRoutes } from "./routes.ts";
import { createRuntime, introduce, startWorkers } from "./runtime.ts";
import type { Settings } from "./settings.ts";

export { WEBHOOK_PATH };

/** `web` takes webhooks and serves pages, and `worker` works the queues. */
export type Role = "all" | "web" | "worker";

const WORKER_PATHS = /^\/(readyz|healthz|metrics)(\?|$)/;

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
  return startRole("all", runtime, storage, await listen(settings));
}

export async function startRole(
  role: Role,
  runtime: Runtime,
  storage: Storage,
  listener: Listener,
): Promise<RunningApp> {
  const { settings } = runtime;
  settings.publicUrl = listener.withPort(settings.publicUrl);
  const serveRoute = getRequestListener(createRoutes(runtime, storage).fetch);
  const serveWebhook = role === "worker" ? undefined : await webhookReceiver(runtime);
  introduce(runtime);
  if (role !== "web") await startWorkers(runtime);
  listener.answerWith((request, response) => {
    const { url = "" } = request;
    if (serveWebhook && url.startsWith(WEBHOOK_PATH)) return serveWebhook(request, response);
    if (serveWebhook || WORKER_PATHS.test(url)) return void serveRoute(request, response);
    response.writeHead(404).end("This is a worker. Send webhooks and visitors to the web role.\n");
  });
  return { url: settings.publicUrl, runtime, close: listener.close };
}

async function webhookReceiver(runtime: Runtime): Promise<RequestListener> {
  const { log } = runtime;
  const probot = await createReceiver(runtime);
  const receive = await probot.getNodeMiddleware({ path: WEBHOOK_PATH });
  return (request, response) => {
    response.once("finish", () => {
      const { statusCode: status } = response;
      const { "x-github-delivery": delivery, "x-github-event": event } = request.headers;
      runtime.metrics.webhooks.inc({ status });
      log.info({ delivery, event, status }, "Answered a webhook");
    });
    if (refusesSize(request, response)) return;
    receive(request, response, () => response.writeHead(404).end()).catch((error: unknown) => {
      log.error({ err: error }, "A webhook could not be answered");
      response.destroy();
    });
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
