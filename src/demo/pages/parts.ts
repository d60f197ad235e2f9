import { html } from "hono/html";
import type { FileChange } from "../../sandbox/git/diff.ts";
import type { Label, Pull, Repo } from "../../sandbox/state/types.ts";
import type { Example } from "../example.ts";

export type Html = ReturnType<typeof html>;

/** One person's look at one example repository. */
export interface Visit {
  example: Example;
  repo: Repo;
  login: string;
}

export interface Page {
  title: string;
  body: Html;
}

/** The client script refreshes these in place. What a visitor types stays outside them. */
export function live(id: string, content: Html | Html[]): Html {
  return html`<div id="${id}" data-live>${content}</div>`;
}

/** Submits the page's one form, and with it the chosen person, to the action at `path`. */
export function button(label: string, path: string, value = "", style = ""): Html {
  return html`<button class="${style}" formaction="${path}" name="value" value="${value}">${label}</button>`;
}

export function labelChip({ name, color }: Label): Html {
  return html`<span class="label" style="--label: #${color}">${name}</span> `;
}

export function stateBadge({ merge, state, draft }: Pull): Html {
  const open = draft ? "Draft" : "Open";
  const name = merge ? "Merged" : state === "open" ? open : "Closed";
  return html`<span class="state ${name.toLowerCase()}">${name}</span>`;
}

export function commitLink(repo: Repo, oid: string): Html {
  return html`<a href="${repo.htmlUrl}/commit/${oid}"><code>${oid.slice(0, 7)}</code></a>`;
}

export function card(heading: string, content: Html | Html[]): Html {
  return html`<section class="card"><h2>${heading}</h2>${content}</section>`;
}

export function rows(items: Html[], whenEmpty: string): Html {
  if (items.length === 0) return html`<p class="row muted">${whenEmpty}</p>`;
  return html`<ul class="rows">${items.map((item) => html`<li class="row">${item}</li>`)}</ul>`;
}

function diffLine(line: string): Html {
  const style = { "+": "added", "-": "removed", "@": "muted" }[line.charAt(0)];
  return html`<span class="${style}">${line}</span>`;
}

export function fileDiff({ path, additions, deletions, patch }: FileChange, isOpen: boolean): Html {
  return html`<details id="diff-${encodeURIComponent(path)}" ${isOpen && "open"}>
    <summary><code>${path}</code> <span class="muted">+${additions} −${deletions}</span></summary>
    <pre class="lines" tabindex="0">${(patch ?? "No diff to show.").split("\n").map(diffLine)}</pre>
  </details>`;
}
