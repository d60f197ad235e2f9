import type { Context, Hono } from "hono";
import { gate, type Intent, json, type Services } from "../gateway/gate.ts";
import { exceededMessage } from "../gateway/limits.ts";
import { ApiError, notImplemented } from "../state/errors.ts";
import { actionRoutes } from "./actions.ts";
import { activityRoutes } from "./activity.ts";
import { appRoutes } from "./apps.ts";
import { checkRoutes } from "./checks.ts";
import { commentRoutes } from "./comments.ts";
import { contentRoutes } from "./contents.ts";
import { gitRoutes } from "./git.ts";
import { issueRoutes } from "./issues.ts";
import { labelRoutes } from "./labels.ts";
import { protectionRoutes } from "./protection.ts";
import { pullRoutes } from "./pulls.ts";
import { repoRoutes } from "./repos.ts";
import { reviewRoutes } from "./reviews.ts";
import { type Route, toCall } from "./route.ts";

export const routes: Route[] = [
  ...actionRoutes,
  ...activityRoutes,
  ...appRoutes,
  ...checkRoutes,
  ...commentRoutes,
  ...contentRoutes,
  ...gitRoutes,
  ...issueRoutes,
  ...labelRoutes,
  ...protectionRoutes,
  ...pullRoutes,
  ...repoRoutes,
  ...reviewRoutes,
];

const CREATES_CONTENT = /^POST .*\/(comments|issues|pulls|reviews)$/;

function honoPath(path: string): string {
  return path.replace(/\{(\w+)(\+?)\}/g, (_, name: string, slashes: string) => {
    if (slashes) return `:${name}{.+}`;
    return /_number$|(?<!workflow)_id$/.test(name) ? `:${name}{[0-9]+}` : `:${name}`;
  });
}

function plan(context: Context, route: Route): Intent {
  const { owner, repo } = context.req.param();
  const { method } = context.req;
  return {
    // Minting a token changes nothing that anyone can see.
    write: method !== "GET" && !route.path.endsWith("/access_tokens"),
    repo: repo && `${owner}/${repo}`,
    async run(visit) {
      const { caller, limits, headers } = visit;
      if (caller.kind === "installation") {
        const { installation } = caller;
        if (limits.spend(installation, "core", 1, headers).exceeded)
          throw new ApiError(403, exceededMessage(installation));
        if (CREATES_CONTENT.test(`${method} ${route.path}`))
          limits.createContent(installation, 1, headers);
      }
      const answer = await route.handle(toCall(context, visit));
      return answer instanceof Response ? answer : json(answer);
    },
  };
}

const unknown: Route = {
  method: "ALL",
  path: "/*",
  handle({ context: { req } }) {
    throw notImplemented(`${req.method} ${req.path}`);
  },
};

export function mountRest(app: Hono, services: Services): void {
  for (const route of [...routes, unknown]) {
    app.on(
      route.method,
      `/api/v3${honoPath(route.path)}`,
      gate(services, (context) => plan(context, route)),
    );
  }
}
