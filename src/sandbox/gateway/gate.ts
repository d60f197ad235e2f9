import { setTimeout as sleep } from "node:timers/promises";
import type { Context, Handler } from "hono";
import { ZodError } from "zod";
import { ApiError } from "../state/errors.ts";
import { present, type View } from "../state/history.ts";
import type { Caller } from "../state/types.ts";
import type { World } from "../state/world.ts";
import type { Faults, Place, Scoped } from "./faults.ts";
import type { Limits } from "./limits.ts";
import type { Tokens } from "./tokens.ts";

export interface LoggedRequest extends Partial<Place> {
  /** Epoch milliseconds when it was answered. */
  at: number;
  method: string;
  path: string;
  status: number;
  write: boolean;
  /** A GraphQL request's operation name. */
  operation?: string;
}

export interface Services {
  world: World;
  tokens: Tokens;
  limits: Limits;
  faults: Scoped<Faults>;
  requests: LoggedRequest[];
  latencyMs: number;
}

/** One authenticated request. */
export interface Visit extends Pick<Services, "world" | "tokens" | "limits"> {
  caller: Caller;
  /** What this request reads: the present, unless it is the App's and reads lag. */
  view: View;
  mergeableDelayMs: number;
  /** The answer's headers. */
  headers: Headers;
}

/** What is known of a request before it runs. */
export interface Intent {
  write: boolean;
  repo: string | undefined;
  operation?: string;
  run(visit: Visit): Promise<Response>;
}

export function json(body: unknown, status = 200): Response {
  return jsonText(JSON.stringify(body), status);
}

export function jsonText(text: string, status = 200): Response {
  return new Response(text, {
    status,
    headers: { "content-type": "application/json; charset=utf-8" },
  });
}

export function errorResponse(error: unknown): Response {
  if (error instanceof ZodError) {
    const problems = error.issues.map(
      ({ path, message }) => `For '${path.join("/")}', ${message}.`,
    );
    return errorResponse(new ApiError(422, ["Invalid request.", "", ...problems].join("\n")));
  }
  if (!(error instanceof ApiError)) {
    console.error(error);
    return errorResponse(new ApiError(500, `The sandbox failed: ${String(error)}`));
  }
  const { message, errors, status } = error;
  return json(
    { message, errors, documentation_url: "https://docs.github.com/rest", status: String(status) },
    status,
  );
}

export async function readJson(context: Context): Promise<unknown> {
  try {
    return JSON.parse((await context.req.text()) || "{}");
  } catch {
    throw new ApiError(400, "Problems parsing JSON");
  }
}

/** Half of the injected errors come after the request took effect. */
async function answer(intent: Intent, visit: Visit, strike: number | undefined): Promise<Response> {
  const response = (strike ?? 1) >= 0.5 ? await intent.run(visit).catch(errorResponse) : undefined;
  return response && strike === undefined ? response : json({ message: "Server Error" }, 502);
}

/** Authenticates a request. The App's also get latency, faults and a line in the log. */
export function gate(
  services: Services,
  plan: (context: Context, caller: Caller) => Intent | Promise<Intent>,
): Handler {
  const { world, tokens, limits, latencyMs } = services;
  return async (context) => {
    const { caller, refusal } = tokens.identify(context.req.header("authorization"));
    const isApp = caller.kind === "installation" || caller.kind === "jwt";
    const delay = isApp && latencyMs > 0 ? sleep(latencyMs) : undefined;
    const intent = await plan(context, caller);
    const repo = intent.repo?.toLowerCase();
    const owner =
      caller.kind === "installation"
        ? caller.installation.owner.login.toLowerCase()
        : repo?.split("/")[0];
    const faults = isApp ? services.faults.at({ owner, repo }) : undefined;
    const { readLagMs = 0, mergeableDelayMs = 0 } = faults?.settings ?? {};
    const view = present.earlier(intent.write ? 0 : readLagMs);
    const visit = { world, tokens, limits, caller, view, mergeableDelayMs, headers: new Headers() };
    const response = refusal
      ? errorResponse(refusal)
      : await answer(intent, visit, faults?.strike("errorRate"));
    await delay;
    for (const [name, value] of visit.headers) response.headers.set(name, value);
    response.headers.set("date", new Date(world.clock.now()).toUTCString());
    const { method, path } = context.req;
    const { write, operation } = intent;
    if (isApp)
      services.requests.push({
        at: Date.now(),
        method,
        path,
        status: response.status,
        write,
        owner,
        repo,
        operation,
      });
    return response;
  };
}
