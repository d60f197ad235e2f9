import { randomBytes } from "node:crypto";
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { z } from "zod";
import { json } from "./gateway/gate.ts";
import { OAUTH_CLIENT } from "./gateway/oauth.ts";
import { appJson } from "./json/accounts.ts";
import { ApiError, found } from "./state/errors.ts";
import type { World } from "./state/world.ts";

const CODE_LIFE_MS = 3600_000;

const manifestSchema = z.strictObject({
  name: z.string().max(34),
  description: z.string().optional(),
  url: z.url(),
  hook_attributes: z.strictObject({ url: z.url(), active: z.boolean().optional() }),
  redirect_url: z.url(),
  callback_urls: z.array(z.url()).max(10).optional(),
  setup_url: z.url().optional(),
  public: z.boolean().optional(),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])).default({}),
  default_events: z.array(z.string()).default([]),
});

type Submitted = z.infer<typeof manifestSchema>;

/** The page comes back to its own address with the form's one visible field filled in. */
async function formPage(
  context: Context,
  title: string,
  field: string,
  fields: object,
): Promise<Response> {
  const inputs = Object.entries(fields).map(([name, value]) =>
    name === field
      ? html`<label>${name} <input name="${name}" value="${value}" required /></label>`
      : html`<input type="hidden" name="${name}" value="${value}" />`,
  );
  const page = html`<!doctype html>
    <html lang="en">
      <title>${title}</title>
      <main>
        <h1>Simulated GitHub</h1>
        <form method="post">${inputs} <button>${title}</button></form>
      </main>
    </html>`;
  return context.html(page);
}

function readManifest(text: string): Submitted {
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch (error) {
    throw new ApiError(422, `Invalid GitHub App configuration: ${(error as Error).message}`);
  }
}

/**
 * GitHub's manifest flow and installation page. There is one App under test, so a manifest
 * replaces its name, permissions, events and webhook URL, and its id, slug and keys stay.
 */
export function mountRegistration(app: Hono, world: World, pem: string): void {
  const codes = new Map<string, number>();
  let setupUrl: string | undefined;

  app.on(
    "POST",
    ["/settings/apps/new", "/organizations/:org/settings/apps/new"],
    async (context) => {
      const org = context.req.param("org");
      if (org) found(world.findAccount(org)?.type === "Organization" || undefined);
      const form = new URLSearchParams(await context.req.text());
      const manifest = readManifest(form.get("manifest") ?? "");
      const name = form.get("name");
      if (!name) {
        const fields = { manifest: form.get("manifest"), name: manifest.name };
        return formPage(context, "Create GitHub App", "name", fields);
      }
      const { default_permissions, default_events } = manifest;
      Object.assign(world.manifest, { name, default_permissions, default_events });
      world.deliveries.url = manifest.hook_attributes.url;
      setupUrl = manifest.setup_url;
      const code = randomBytes(20).toString("hex");
      codes.set(code, world.clock.now() + CODE_LIFE_MS);
      const state = context.req.query("state");
      const query = new URLSearchParams({ code, ...(state && { state }) });
      return context.redirect(`${manifest.redirect_url}?${query.toString()}`);
    },
  );

  app.post("/api/v3/app-manifests/:code/conversions", ({ req }) => {
    found((codes.get(req.param("code")) ?? 0) > world.clock.now() || undefined);
    codes.delete(req.param("code"));
    const { GITHUB_CLIENT_ID: client_id, GITHUB_CLIENT_SECRET: client_secret } = OAUTH_CLIENT;
    const secrets = { pem, webhook_secret: world.deliveries.secret, client_id, client_secret };
    return json({ ...appJson(world.app), ...secrets }, 201);
  });

  const installPath = `/apps/${world.app.slug}/installations/new`;
  app.get(installPath, (context) => formPage(context, "Install", "account", { account: "" }));
  app.post(installPath, async (context) => {
    const login = new URLSearchParams(await context.req.text()).get("account") ?? "";
    const owner = world.account(login, "Organization");
    world.install(owner);
    if (!setupUrl) return context.text("Installed.\n");
    return context.redirect(
      `${setupUrl}?installation_id=${owner.installation?.id}&setup_action=install`,
    );
  });
}
