import { html } from "hono/html";
import { repoPath } from "../../model/paths.ts";
import { plural } from "../../text/markdown.ts";
import type { RepoSummary } from "../load/repos.ts";
import type { Paged } from "../load/shared.ts";
import { heading, type Page, signInLink } from "./layout.ts";
import { type Content, empty, entry, pager, rows, tag, type Visit } from "./parts.ts";

export const MERGE_MODES: Record<RepoSummary["mergeMode"], string> = {
  off: "Merging is left to people",
  direct: "Bowsprit merges when the gate is green",
  gate: "Merges through Bowsprit's queue",
  "github-queue": "Merges through GitHub's queue",
};

function repoRow(repo: RepoSummary): Content {
  const name = html`<a class="title" href="${repoPath(repo)}">${repo.owner} / ${repo.name}</a>
    ${repo.isPrivate && tag("Private")} ${repo.isShadow && tag("Shadow mode", "done")}
    ${repo.isConfigBroken && tag("Broken config", "bad")}`;
  return entry("", name, MERGE_MODES[repo.mergeMode], plural(repo.openPulls, "open PR"));
}

export function homePage({ items, next }: Paged<RepoSummary>, visit: Visit): Page {
  const list =
    items.length > 0
      ? rows(items.map(repoRow))
      : empty(
          "No repositories yet",
          "Install the App on a repository and open a pull request. It then appears here.",
        );
  const hint = visit.canSignIn && !visit.login && "Private repositories appear once you sign in.";
  const body = html`${heading("Repositories", ["See why a pull request is waiting, what failed, and what you can type. ", hint])}
    <div class="card">${list}${pager(visit, "after", next)}</div>`;
  return { title: "Repositories", body };
}

function notFoundHint(visit: Visit): Content {
  return html`<p>There is nothing at this address that ${visit.login ?? "the public"} can see. A pull request
    has a page once Bowsprit has looked at it, as it does on <code>/refresh</code>. Old history is removed.</p>
    ${visit.canSignIn && !visit.login && html`<p>If it is in a private repository, sign in.</p>`}`;
}

export function errorPage(status: number, message: string, visit: Visit): Page {
  const title = status === 404 ? "Not found" : "That did not work";
  const body = html`<div class="card notice">
    <h1>${title}</h1>
    ${status === 404 ? notFoundHint(visit) : html`<p>${message}</p>`}
    <p>${visit.canSignIn && !visit.login && signInLink(visit, "button primary")}
      <a class="button" href="/repos">See the repositories</a></p>
  </div>`;
  return { title, body, hasJson: false };
}
