import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { dashboardPath } from "../model/paths.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { ASSETS } from "./assets/index.ts";
import { loadBuild, loadBuildset, loadBuildsets } from "./load/builds.ts";
import { loadCommands, loadConfig } from "./load/config.ts";
import { loadDashboard } from "./load/lists.ts";
import { loadPull } from "./load/pull.ts";
import { loadRepo, loadRepos } from "./load/repos.ts";
import { loadShadow } from "./load/shadow.ts";
import type { Loader } from "./load/shared.ts";
import { mountLogin, oauthClient, viewerOf } from "./login.ts";
import { NotFound, Viewer } from "./viewer.ts";
import { buildPage, buildsetPage, buildsetsPage } from "./views/builds.ts";
import { commandsPage, configPage } from "./views/config.ts";
import { dashboardPage, whoPage } from "./views/dashboard.ts";
import { errorPage, homePage } from "./views/home.ts";
import { layout, type Page } from "./views/layout.ts";
import type { Visit } from "./views/parts.ts";
import { pullPage } from "./views/pull.ts";
import { repoPage } from "./views/repo.ts";
import { shadowPage } from "./views/shadow.ts";

const API = "/api/v1";
const REPO = "/repos/:owner/:name";

const HEADERS = secureHeaders({
  // That is for whoever ends TLS to decide.
  strictTransportSecurity: false,
  referrerPolicy: "same-origin",
  xFrameOptions: "DENY",
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    formAction: ["'self'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
});

function visitOf({ req }: Context, { runtime, session }: Viewer): Visit {
  return {
    url: new URL(req.url),
    basePath: new URL(runtime.settings.publicUrl).pathname.replace(/\/$/, ""),
    now: runtime.now(),
    login: session?.login,
    canSignIn: oauthClient(runtime.settings) !== undefined,
  };
}

function mountPages(app: Hono, runtime: Runtime): void {
  /** Serves what `load` gives as a page, and as JSON. */
  function serve<Data extends object>(
    path: string,
    load: Loader<Data>,
    view: (data: Data, visit: Visit) => Page,
  ): void {
    app.on("GET", [path, API + path], async (context) => {
      const viewer = await viewerOf(runtime, context);
      const data = await load(viewer, { ...context.req.query(), ...context.req.param() });
      if (context.req.path.startsWith(API)) return context.json(data);
      const visit = visitOf(context, viewer);
      return context.html(layout(view(data, visit), visit));
    });
  }
  serve("/", loadRepos, homePage);
  serve("/repos", loadRepos, homePage);
  serve(REPO, loadRepo, repoPage);
  serve(`${REPO}/pulls/:number{\\d+}`, loadPull, pullPage);
  serve(`${REPO}/buildsets`, loadBuildsets, buildsetsPage);
  serve(`${REPO}/commands`, loadCommands, commandsPage);
  serve(`${REPO}/config`, loadConfig, configPage);
  serve(`${REPO}/shadow`, loadShadow, shadowPage);
  serve("/buildsets/:id", loadBuildset, buildsetPage);
  serve("/builds/:id", loadBuild, buildPage);
  serve("/dashboard/:login", loadDashboard, dashboardPage);

  app.get("/dashboard", async (context) => {
    const visit = visitOf(context, await viewerOf(runtime, context));
    const login = context.req.query("login")?.trim().replace(/^@/, "") || visit.login;
    if (login) return context.redirect(visit.basePath + dashboardPath(login));
    return context.html(layout(whoPage(visit), visit));
  });
}

function explain(error: Error, { log }: Runtime): [ContentfulStatusCode, string] {
  if (error instanceof NotFound) return [404, "Not found"];
  if (error instanceof HTTPException) return [error.status, error.message || "That was refused."];
  log.error({ err: error }, "A page could not be made");
  return [500, "This page could not be made. Try again in a moment."];
}

export function createWeb(runtime: Runtime): Hono {
  async function answerError(error: Error, context: Context): Promise<Response> {
    const [status, message] = explain(error, runtime);
    if (context.req.path.startsWith(API)) return context.json({ message }, status);
    const viewer = await viewerOf(runtime, context).catch(() => new Viewer(runtime, undefined));
    const visit = visitOf(context, viewer);
    return context.html(layout(errorPage(status, message, visit), visit), status);
  }
  const app = new Hono({ strict: false }).use(HEADERS);
  for (const { path, type, text } of Object.values(ASSETS)) {
    const headers = { "content-type": type, "cache-control": "max-age=31536000, immutable" };
    app.get(path, (context) => context.body(text, 200, headers));
  }
  // A repository can turn private at any time, so nothing about it is kept on the way.
  app.use((context, next) => {
    context.header("cache-control", "no-store");
    return next();
  });
  mountLogin(app, runtime);
  mountPages(app, runtime);
  return app.onError(answerError).notFound((context) => answerError(new NotFound(), context));
}
