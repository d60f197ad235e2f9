import { getRequestListener } from "@hono/node-server";
import type { ApplicationFunctionOptions, Probot } from "probot";
import { registerHandlers } from "../handlers/index.ts";
import { createRoutes } from "./service/routes.ts";
import { createRuntime, introduce, startWorkers } from "./service/runtime.ts";
import { readSettings } from "./service/settings.ts";
import { openStorage } from "./storage/index.ts";

/** Bowsprit as a Probot app function. It takes the same environment as `bowsprit serve`. */
export default async function bowsprit(
  probot: Probot,
  { addHandler }: ApplicationFunctionOptions,
): Promise<void> {
  const settings = readSettings(process.env);
  const storage = await openStorage({ ...settings, log: probot.log });
  const runtime = createRuntime(settings, storage, probot.log);
  registerHandlers(probot, runtime);
  const serveRoute = getRequestListener(createRoutes(runtime, storage).fetch);
  addHandler(async (request, response) => {
    if (request.url?.startsWith(probot.webhookPath)) return false;
    await serveRoute(request, response);
    return true;
  });
  introduce(runtime);
  await startWorkers(runtime);
}
