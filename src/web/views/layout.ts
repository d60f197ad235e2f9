import { html, raw } from "hono/html";
import { repoPath } from "../../model/paths.ts";
import { ASSETS } from "../assets/index.ts";
import type { RepoView } from "../load/shared.ts";
import { type Content, type Html, linkOut, tag, type Visit } from "./parts.ts";

/** By address under the repository's. */
const TABS = {
  "": "Pull requests",
  "/buildsets": "Builds",
  "/commands": "Commands",
  "/config": "Config",
};

export interface Page {
  title: string;
  body: Content;
  /** Adds the repository's name and tabs. */
  within?: { repo: RepoView; tab: keyof typeof TABS };
  /** The script keeps it fresh. */
  isLive?: boolean;
  hasJson?: false;
}

export function heading(title: Content, below?: Content, end?: Content): Html {
  return html`<div class="heading"><div class="grow"><h1>${title}</h1>${below && html`<div class="facts">${below}</div>`}</div>${end}</div>`;
}

export function signInLink({ url }: Visit, style: string): Html {
  const next = url.pathname.startsWith("/auth/") ? "" : url.pathname + url.search;
  return html`<a class="${style}" href="/auth/login?next=${encodeURIComponent(next)}">Sign in<span class="wide"> with GitHub</span></a>`;
}

function account(visit: Visit): Content {
  if (!visit.login) return visit.canSignIn && signInLink(visit, "account");
  return html`<form class="account" method="post" action="/auth/logout"><b class="wide">${visit.login}</b> <button>Sign out</button></form>`;
}

function repoBar({ repo, tab }: NonNullable<Page["within"]>): Html {
  const tabs = Object.entries(TABS).map(
    ([path, name]) =>
      html`<a href="${repoPath(repo) + path}" aria-current="${String(path === tab)}">${name}</a>`,
  );
  return html`<nav class="repo" aria-label="Repository"><div class="column">
    <div class="name"><a href="${repoPath(repo)}">${repo.owner} / <b>${repo.name}</b></a>${repo.isPrivate && tag("Private")}</div>
    <div class="tabs">${tabs}${repo.url && linkOut(repo.url, "GitHub ↗", "away")}</div>
  </div></nav>`;
}

function document({ title, body, within, isLive, hasJson }: Page, visit: Visit): Html {
  const { pathname, search } = visit.url;
  const json = `/api/v1${pathname === "/" ? "/repos" : pathname}${search}`;
  return html`<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title} · Bowsprit</title>
  <link rel="icon" href="${ASSETS.logo.path}">
  <link rel="stylesheet" href="${ASSETS.style.path}">
  <script type="module" src="${ASSETS.script.path}"></script>
</head>
<body>
  <header>
    <a class="skip" href="#main">Skip to the content</a>
    <nav class="top" aria-label="Site"><div class="column">
      <a class="brand" href="/repos"><img src="${ASSETS.logo.path}" alt="" width="26" height="26">Bowsprit</a>
      <a class="wide" href="/repos">Repositories</a>
      <a href="/dashboard">Dashboard</a>
      ${account(visit)}
    </div></nav>
    ${within && repoBar(within)}
  </header>
  <main id="main" class="column" ${isLive && "data-live"}>${body}</main>
  <footer class="column">
    ${isLive && html`<label id="live" hidden><input type="checkbox" checked> Update live <span role="status"></span></label>`}
    ${hasJson ?? html`<a href="${json}">This page as JSON</a>`}
  </footer>
</body>
</html>`;
}

/** Views link from the root. Quotes in text are escaped, so only real links get the base path. */
export async function layout(page: Page, visit: Visit): Promise<Awaited<Html>> {
  const text = String(await document(page, visit));
  return raw(text.replace(/ (?:href|src|action)="(?=\/)/g, (start) => start + visit.basePath));
}
