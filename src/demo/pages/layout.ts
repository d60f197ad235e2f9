import { html } from "hono/html";
import type { Html, Page, Visit } from "./parts.ts";

export const STYLE_PATH = "/_demo.css";
export const SCRIPT_PATH = "/_demo.js";
/** Leads to the App, whose address is not known when these pages are set up. */
export const APP_PATH = "/_bowsprit";

function personPicker({ example, login: chosen }: Visit): Html {
  const choices = example.cast.map(
    ({ login, role }) => html`<label>
      <input type="radio" name="person" value="${login}" ${login === chosen && "checked"}>
      <span><b>${login}</b><small>${role}</small></span>
    </label>`,
  );
  return html`<div class="people" role="radiogroup" aria-labelledby="you">
    <span id="you" class="muted">You are</span>${choices}
  </div>`;
}

function repoLinks({ repo }: Visit): Html {
  return html`<a href="${repo.htmlUrl}">${repo.fullName}</a>
    <a href="${repo.htmlUrl}/actions">Workflow runs</a>`;
}

export function layout({ title, body }: Page, visit?: Visit): Html {
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Bowsprit demo</title>
  <link rel="icon" href="data:,">
  <link rel="stylesheet" href="${STYLE_PATH}">
  <script type="module" src="${SCRIPT_PATH}"></script>
</head>
<body>
  <form method="post">
    <header>
      <nav>
        <a class="brand" href="/">Bowsprit demo</a>
        ${visit && repoLinks(visit)}
        <a href="${APP_PATH}">Bowsprit's pages</a>
        <span class="muted">GitHub is simulated. The App is real.</span>
      </nav>
      ${visit && personPicker(visit)}
    </header>
    <main>${body}</main>
  </form>
  <p id="notice" role="alert"></p>
</body>
</html>`;
}
