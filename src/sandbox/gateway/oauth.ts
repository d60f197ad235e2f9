import { randomBytes } from "node:crypto";
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import { ApiError } from "../state/errors.ts";
import type { Account } from "../state/types.ts";
import type { World } from "../state/world.ts";
import { readJson, type Services } from "./gate.ts";

export const OAUTH_CLIENT = {
  GITHUB_CLIENT_ID: "Iv23liSandbox",
  GITHUB_CLIENT_SECRET: "sandbox-client-secret",
};

const CODE_LIFE_MS = 600_000;
const TOKEN_LIFE_SECONDS = 28_800;
const MOST_SUGGESTED = 20;

/** The sandbox knows no callback URLs, so it needs one in the request, and takes any. */
const authorization = z.object({
  client_id: z.string(),
  redirect_uri: z.url({ protocol: /^https?$/ }),
  state: z.string().optional(),
});

const exchange = z.record(z.string(), z.string());

const REFUSALS = {
  incorrect_client_credentials: "The client_id and/or client_secret passed are incorrect.",
  redirect_uri_mismatch:
    "The redirect_uri MUST match the registered callback URL for this application.",
  bad_verification_code: "The code passed is incorrect or expired.",
};

interface Grant {
  account: Account;
  redirectUri: string;
  expiresAt: number;
}

function readAuthorization({ req }: Context): z.infer<typeof authorization> {
  const asked = authorization.parse(req.query());
  if (asked.client_id !== OAUTH_CLIENT.GITHUB_CLIENT_ID) throw new ApiError(404, "Not Found");
  return asked;
}

/** Stands for GitHub's sign-in and consent. There are no passwords. */
function consentPage({ nodes, manifest }: World): ReturnType<typeof html> {
  const people = [...nodes.values()]
    .flatMap((node) => (node.type === "User" ? (node as Account).login : []))
    .filter((login) => login !== "ghost")
    .slice(0, MOST_SUGGESTED);
  return html`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Authorize ${manifest.name}</title>
<style>
  body { color-scheme: light dark; font: 16px/1.5 system-ui; max-width: 30rem; margin: 15vh auto; padding: 1rem }
  button { font: inherit; padding: .4rem 1rem; margin: 0 .4rem .4rem 0 }
</style>
<main><form method="post">
  <h1>Authorize ${manifest.name}</h1>
  <p>This GitHub is simulated. Sign in as:</p>
  ${people.map((login) => html`<button name="login" value="${login}">${login}</button>`)}
  <p><button>Cancel</button></p>
</form></main>
</html>`;
}

async function readExchange(context: Context): Promise<Record<string, string | undefined>> {
  const { req } = context;
  const isJson = req.header("content-type")?.includes("json");
  const body = exchange.parse(isJson ? await readJson(context) : await req.parseBody());
  return { ...req.query(), ...body };
}

function refusalOf(
  given: Record<string, string | undefined>,
  grant: Grant,
): keyof typeof REFUSALS | undefined {
  if (grant.expiresAt < Date.now()) return "bad_verification_code";
  const { redirect_uri: redirectUri = grant.redirectUri } = given;
  return redirectUri === grant.redirectUri ? undefined : "redirect_uri_mismatch";
}

/** The web application flow, which ends in a user access token. Refresh tokens are left out. */
export function mountOAuth(app: Hono, { world, tokens }: Services): void {
  const grants = new Map<string, Grant>();
  app.get("/login/oauth/authorize", (context) => {
    readAuthorization(context);
    return context.html(consentPage(world));
  });
  app.post("/login/oauth/authorize", async (context) => {
    const { redirect_uri: redirectUri, state } = readAuthorization(context);
    const { login } = exchange.parse(await context.req.parseBody());
    const target = new URL(redirectUri);
    if (login) {
      const code = randomBytes(10).toString("hex");
      const expiresAt = Date.now() + CODE_LIFE_MS;
      grants.set(code, { account: world.account(login), redirectUri, expiresAt });
      target.searchParams.set("code", code);
    } else target.searchParams.set("error", "access_denied");
    if (state) target.searchParams.set("state", state);
    return context.redirect(target);
  });

  function redeem(given: Record<string, string | undefined>): Record<string, string | number> {
    const refuse = (error: keyof typeof REFUSALS): Record<string, string> => ({
      error,
      error_description: REFUSALS[error],
    });
    const { GITHUB_CLIENT_ID: id, GITHUB_CLIENT_SECRET: secret } = OAUTH_CLIENT;
    const { client_id, client_secret, code = "" } = given;
    if (client_id !== id || client_secret !== secret) return refuse("incorrect_client_credentials");
    const grant = grants.get(code);
    grants.delete(code);
    if (!grant) return refuse("bad_verification_code");
    const refusal = refusalOf(given, grant);
    if (refusal) return refuse(refusal);
    const token = tokens.issueForPerson(grant.account, TOKEN_LIFE_SECONDS * 1000);
    return { access_token: token, expires_in: TOKEN_LIFE_SECONDS, scope: "", token_type: "bearer" };
  }
  app.post("/login/oauth/access_token", async (context) => {
    const answer = redeem(await readExchange(context));
    if (context.req.header("accept")?.includes("json")) return context.json(answer);
    const fields = Object.entries(answer).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    return new Response(new URLSearchParams(fields));
  });
}
