import type { Context } from "hono";
import { html, raw } from "hono/html";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Answers, Problems } from "./choices.ts";

type Markup = ReturnType<typeof html>;

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
main { max-width: 36rem; margin: 3rem auto; padding: 0 1rem; }
label { display: block; margin-top: 1.25rem; font-weight: 600; }
small, strong { display: block; font-size: 0.875rem; }
strong { color: light-dark(#b3261e, #ffb4ab); }
input { box-sizing: border-box; width: 100%; margin-top: 0.25rem; padding: 0.5rem; font: inherit; }
input[readonly] { border: 1px dashed GrayText; background: none; }
button { margin-top: 1.5rem; padding: 0.6rem 1.2rem; border: 0; border-radius: 6px; font: inherit;
  color: white; background: #0b5cad; cursor: pointer; }`;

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
        <style nonce="${context.get("secureHeadersNonce")}">${raw(STYLE)}</style>
        <main><h1>${title}</h1>${body}</main>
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
      <small id="${name}-hint">
        ${fixed[name] ? "Set by the environment." : hint}
        ${problem && html`<strong role="alert">${problem}</strong>`}
      </small>
      <input id="${name}" name="${name}" value="${answers[name]}" aria-describedby="${name}-hint"
        aria-invalid="${String(Boolean(problem))}" spellcheck="false" ${fixed[name] && "readonly"} />`;
  });
  const body = html`<p>
      This creates a private GitHub App that belongs to you. Its credentials are saved on the machine
      that runs Bowsprit. You then choose the repositories to install it on.
    </p>
    <form method="post">${fields}<button>Create the App on GitHub</button></form>`;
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
      <button>Continue to GitHub</button>
    </form>
    <script nonce="${context.get("secureHeadersNonce")}">document.forms[0].submit();</script>`;
  return page(context, 200, "On to GitHub", body);
}
