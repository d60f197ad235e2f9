import { Hono } from "hono";
import type { Storage } from "../storage/index.ts";

/** Everything that the App serves besides webhooks. */
export function createRoutes(storage: Storage): Hono {
  const routes = new Hono();
  routes.get("/readyz", async (context) =>
    (await storage.ready())
      ? context.text("ready\n")
      : context.text("storage is unavailable\n", 503),
  );
  return routes;
}
