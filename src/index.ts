import { getRequestListener } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { ApplicationFunctionOptions, Probot } from "probot";
import { registerHandlers } from "../handlers/index.ts";
import { createRoutes } from "./service/routes.ts";
import { createRuntime, introduce, serializers, startWorkers } from "./service/runtime.ts";
import { readSettings } from "./service/settings.ts";
import { openStorage } from "./storage/index.ts";

/** Bowsprit as a Probot app function. It takes the same environment as `bowsprit serve`. */
export default async function bowsprit(
  probot: Probot,
  { addHandler }: ApplicationFunctionOptions,
): Promise<void> {
  const settings = readSettings(process.env);
  const log = probot.log.child({}, { serializers });
  const storage = await openStorage({ ...settings, log });
  const runtime = createRuntime(settings, storage, log);
  registerHandlers(probot, runtime);
  // The server is someone else's: its other addresses, request bodies and globals are left alone.
  const routes = createRoutes(runtime, storage).notFound(() => RESPONSE_ALREADY_SENT);
  const serveRoute = getRequestListener(routes.fetch, {
    autoCleanupIncoming: false,
    overrideGlobalObjects: false,
  });
  addHandler(async (request, response) => {
    if (request.url?.split("?")[0] === "/") return false;
    await serveRoute(request, response);
    return response.headersSent;
  });
  introduce(runtime);
  await startWorkers(runtime);
}
