import type { Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { HTTPException } from "hono/http-exception";
import type { CookieOptions } from "hono/utils/cookie";
import {
  asUser,
  authorizeUrl,
  exchangeCode,
  type OAuthClient,
  readOwnLogin,
} from "../github/users.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { Settings } from "../service/settings.ts";
import { endSession, newSecret, readSession, SESSION_LIFE, startSession } from "./sessions.ts";
import { found, Viewer } from "./viewer.ts";

const SESSION_COOKIE = "bowsprit_session";
const ATTEMPT_COOKIE = "bowsprit_login";
const ATTEMPT_LIFE = 10 * MINUTE;
const HOME = "/repos";

/** Undefined until the operator has set up login. */
export function oauthClient({ env, apiUrl, publicUrl }: Settings): OAuthClient | undefined {
  const { GITHUB_CLIENT_ID: clientId, GITHUB_CLIENT_SECRET: clientSecret } = env;
  if (!clientId || !clientSecret) return undefined;
  return { apiUrl, clientId, clientSecret, redirectUri: `${publicUrl}/auth/callback` };
}

/** `Lax`, so that a link from GitHub arrives signed in. */
function cookieOptions({ publicUrl }: Settings, lifeMs = 0): CookieOptions {
  const prefix = publicUrl.startsWith("https:") ? "host" : undefined;
  return { httpOnly: true, sameSite: "Lax", path: "/", prefix, maxAge: lifeMs / SECOND };
}

function readCookie(context: Context, settings: Settings, name: string): string | undefined {
  return getCookie(context, name, cookieOptions(settings).prefix);
}

export async function viewerOf(runtime: Runtime, context: Context): Promise<Viewer> {
  const secret = readCookie(context, runtime.settings, SESSION_COOKIE);
  return new Viewer(runtime, secret ? await readSession(runtime.store, secret) : undefined);
}

/** It is appended to the App's own address, so any path stays on this site. */
function returnPath(asked = ""): string {
  return /^\/(?![/\\])[!-~]{0,1000}$/.test(asked) ? asked : HOME;
}

async function finishLogin(runtime: Runtime, context: Context): Promise<Response> {
  const { settings, store, log } = runtime;
  const client = found(oauthClient(settings));
  const [state, next] = readCookie(context, settings, ATTEMPT_COOKIE)?.split(" ") ?? [];
  deleteCookie(context, ATTEMPT_COOKIE, cookieOptions(settings));
  if (!state || context.req.query("state") !== state) {
    const message = "This sign-in was not begun in this browser, or took over ten minutes.";
    throw new HTTPException(400, { message });
  }
  const code = context.req.query("code");
  if (!code) throw new HTTPException(400, { message: "The sign-in was cancelled on GitHub." });
  try {
    const token = await exchangeCode(client, code);
    const login = await readOwnLogin(asUser(settings.apiUrl, token));
    const secret = await startSession(store, login, token);
    setCookie(context, SESSION_COOKIE, secret, cookieOptions(settings, SESSION_LIFE));
  } catch (error) {
    log.info({ err: error }, "A sign-in failed");
    throw new HTTPException(502, { message: `The sign-in failed. ${(error as Error).message}` });
  }
  return context.redirect(settings.publicUrl + returnPath(next));
}

export function mountLogin(app: Hono, runtime: Runtime): void {
  const { settings, store } = runtime;
  app.get("/auth/login", (context) => {
    const client = found(oauthClient(settings));
    const state = newSecret();
    const attempt = `${state} ${returnPath(context.req.query("next"))}`;
    setCookie(context, ATTEMPT_COOKIE, attempt, cookieOptions(settings, ATTEMPT_LIFE));
    return context.redirect(authorizeUrl(client, state));
  });
  app.get("/auth/callback", (context) => finishLogin(runtime, context));
  const sameOrigin = csrf({ origin: (origin) => origin === new URL(settings.publicUrl).origin });
  app.post("/auth/logout", sameOrigin, async (context) => {
    const { session } = await viewerOf(runtime, context);
    if (session) await endSession(store, session);
    deleteCookie(context, SESSION_COOKIE, cookieOptions(settings));
    return context.redirect(settings.publicUrl + HOME, 303);
  });
}
