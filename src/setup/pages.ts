import type { Context } from "hono";
import { html, raw } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { STYLE } from "../web/assets/style.ts";
import type { Answers, Problems } from "./choices.ts";

type Markup = ReturnType<typeof html>;

const FORM_STYLE = `
label { display: block; margin-top: 1rem; font-weight: 600 }
input { width: 100%; margin-top: .25rem; padding: .45rem .8rem; border: 1px solid var(--quiet); border-radius: 8px; background: var(--card); color: inherit }
input[readonly] { border-style: dashed; background: var(--wash) }
[role=alert] { display: block; color: var(--tone) }
.button { margin-block: 1.5rem 1rem }`;

const FIELDS: [name: keyof Answers, label: string, hint: string][] = [
  [
    "organization",
    "Organization",
    "The App can be installed only there. Leave it empty for your personal account.",
  ],
  ["publicUrl", "Public address", "Where GitHub and people reach this Bowsprit, or its tunnel."],
  ["webhookUrl", "Webhook relay", "Only if webhooks go elsewhere, such as to a smee channel."],
  ["github", "GitHub", "github.com, NAME.ghe.com, or your Enterprise Server."],
];

async function page(
  context: Context,
  status: ContentfulStatusCode,
  title: string,
  body: Markup,
): Promise<Response> {
  return context.html(
    html`<!doctype html>
      <html lang="en">
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        <style nonce="${context.get("secureHeadersNonce")}">${raw(STYLE + FORM_STYLE)}</style>
        <main class="card notice"><h1>${title}</h1>${body}</main>
      </html>`,
    status,
  );
}

export function noticePage(
  context: Context,
  status: ContentfulStatusCode,
  title: string,
  text: string,
): Promise<Response> {
  return page(context, status, title, html`<p>${text}</p>`);
}

export function formPage(
  context: Context,
  answers: Answers,
  fixed: Partial<Answers>,
  problems?: Problems,
): Promise<Response> {
  const fields = FIELDS.map(([name, label, hint]) => {
    const problem = problems?.[name];
    return html`<label for="${name}">${label}</label>
      <div class="quiet" id="${name}-hint">
        ${fixed[name] ? "Set by the environment." : hint}
        ${problem && html`<strong class="bad" role="alert">${problem}</strong>`}
      </div>
      <input id="${name}" name="${name}" value="${answers[name]}" aria-describedby="${name}-hint"
        aria-invalid="${String(Boolean(problem))}" spellcheck="false" ${fixed[name] && "readonly"} />`;
  });
  const body = html`<p>
      This creates a private GitHub App that belongs to you. Its credentials are saved on the machine
      that runs Bowsprit. You then choose the repositories to install it on.
    </p>
    <form method="post">${fields}<button class="button primary">Create the App on GitHub</button></form>`;
  return page(context, problems ? 422 : 200, "Set up Bowsprit", body);
}

/** GitHub takes a manifest only as a form that the visitor's browser posts. */
export function handOverPage(
  context: Context,
  target: string,
  manifest: object,
): Promise<Response> {
  const body = html`<form method="post" action="${target}">
      <input type="hidden" name="manifest" value="${JSON.stringify(manifest)}" />
      <button class="button primary">Continue to GitHub</button>
    </form>
    <script nonce="${context.get("secureHeadersNonce")}">document.forms[0].submit();</script>`;
  return page(context, 200, "On to GitHub", body);
}
