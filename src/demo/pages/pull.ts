import { html } from "hono/html";
import { present } from "../../sandbox/state/history.ts";
import { rulesFor } from "../../sandbox/state/queries.ts";
import type { Pull } from "../../sandbox/state/types.ts";
import { checkList } from "./checks.ts";
import { conversation } from "./conversation.ts";
import {
  button,
  card,
  commitLink,
  fileDiff,
  type Html,
  labelChip,
  live,
  type Page,
  rows,
  stateBadge,
  type Visit,
} from "./parts.ts";

function heading(pull: Pull): Html {
  const { title, number, author, baseRef, headRef, headRepo, repo, labels } = pull;
  const head = headRepo === repo ? headRef : `${headRepo.owner.login}:${headRef}`;
  return html`<h1>${title} <span class="muted">#${number}</span></h1>
    <div class="line">
      ${stateBadge(pull)}
      <span class="muted">
        By ${author.login}, from <code>${head}</code> into <code>${baseRef}</code>
      </span>
      ${present.all(labels).map(labelChip)}
    </div>`;
}

function composer({ htmlUrl }: Pull): Html {
  return html`<div class="row composer">
    <textarea name="text" rows="3" aria-label="Comment"
      placeholder="Try /approve, /lgtm, /hold, /hold cancel, /ok-to-test, /test ? or recheck"></textarea>
    <div class="buttons">
      ${button("Comment", `${htmlUrl}/comment`, "", "primary")}
      ${button("Review: approve", `${htmlUrl}/review`, "APPROVE")}
      ${button("Review: request changes", `${htmlUrl}/review`, "REQUEST_CHANGES")}
    </div>
  </div>`;
}

function branchControls({ example }: Visit, { htmlUrl, state }: Pull): Html {
  if (state !== "open" || example.changes.length === 0) return html``;
  const pushes = example.changes.map(({ name }) => button(name, `${htmlUrl}/push`, name));
  return card("Push a commit", html`<div class="row buttons">${pushes}</div>`);
}

function mergeControl({ merge, repo, state, htmlUrl, baseRef }: Pull): Html {
  if (merge)
    return html`<p class="row">Merged by <b>${merge.by.login}</b> as ${commitLink(repo, merge.oid)}.</p>`;
  if (state !== "open") return html``;
  const required = rulesFor(repo, baseRef)
    .flatMap(({ requiredChecks }) => requiredChecks)
    .map(({ context }) => html`<span class="muted">Requires <code>${context}</code></span>`);
  return html`<div class="row line">
    ${required}
    <span class="buttons">${button("Merge", `${htmlUrl}/merge`)}</span>
  </div>`;
}

export function pullPage(visit: Visit, pull: Pull): Page {
  const files = pull.files.map((file) => fileDiff(file, false));
  const body = html`${live("heading", heading(pull))}
    <div class="columns">
      <div>${live("conversation", conversation(pull))}${card("Say something", composer(pull))}</div>
      <aside aria-label="Commits and checks">
        ${live("branch", branchControls(visit, pull))}
        ${live("checks", card("Checks", [checkList(pull), mergeControl(pull)]))}
        ${live("files", card("Files changed", rows(files, "None.")))}
      </aside>
    </div>`;
  return { title: `${pull.title} #${pull.number}`, body };
}
