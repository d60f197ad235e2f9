import { Hono } from "hono";
import { features } from "../features/registry.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { failingWork } from "../recovery/tables.ts";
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
  routes.get("/healthz", (context) => context.text("alive\n"));
  routes.get("/metrics", async (context) => {
    const { metrics, store, now } = runtime;
    const { text, type } = await metrics.scrape(now(), () => store.count(failingWork));
    return context.body(text, 200, { "content-type": type });
  });
  for (const feature of features) feature.mount?.(routes, runtime);
  mountWeb(routes, runtime);
  return routes;
}
