import type { Hono } from "hono";
import type { Runtime } from "../reconcile/runtime.ts";

const SECTIONS = ["repos", "dashboard", "builds", "buildsets"];

/** No more than these, since the server may be someone else's. */
const ADDRESSES = [
  "/",
  ...SECTIONS.flatMap((section) => [`/${section}/*`, `/api/v1/${section}/*`]),
  "/auth/:step{(?:login|callback|logout)}",
  "/assets/bowsprit/*",
];

/** The pages and their API. Their code is loaded when the first one is asked for. */
export function mountWeb(routes: Hono, runtime: Runtime): void {
  let loading: Promise<Hono> | undefined;
  routes.on(["GET", "POST"], ADDRESSES, async ({ req }) => {
    loading ??= import("./app.ts").then(({ createWeb }) => createWeb(runtime));
    return (await loading).fetch(req.raw);
  });
}
