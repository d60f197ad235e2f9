import { Hono } from "hono";
import { features } from "../features/registry.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { Storage } from "../storage/index.ts";
import { mountWeb } from "../web/index.ts";

/** Everything that the App serves besides webhooks. */
export function createRoutes(runtime: Runtime, storage: Storage): Hono {
  const routes = new Hono();
  routes.get("/readyz", async (context) =>
    (await storage.ready())
      ? context.text("ready\n")
      : context.text("storage is unavailable\n", 503),
  );
  for (const feature of features) feature.mount?.(routes, runtime);
  mountWeb(routes, runtime);
  return routes;
}
