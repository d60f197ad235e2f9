import { html } from "hono/html";
import { subject } from "../../sandbox/git/commits.ts";
import { diff } from "../../sandbox/git/diff.ts";
import { entryType, findEntry, walkTree } from "../../sandbox/git/trees.ts";
import { found } from "../../sandbox/state/errors.ts";
import { present } from "../../sandbox/state/history.ts";
import { findCommit, pullsOf } from "../../sandbox/state/queries.ts";
import type { Pull, Repo } from "../../sandbox/state/types.ts";
import type { Example } from "../example.ts";
import {
  card,
  fileDiff,
  type Html,
  labelChip,
  live,
  type Page,
  rows,
  stateBadge,
  type Visit,
} from "./parts.ts";

function pullLine(pull: Pull): Html {
  return html`<div class="line">
    ${stateBadge(pull)} <b><a href="${pull.htmlUrl}">${pull.title}</a></b>
    <span class="muted">#${pull.number} by ${pull.author.login}</span>
    ${present.all(pull.labels).map(labelChip)}
  </div>`;
}

function pullList(repo: Repo): Html {
  return rows(pullsOf(repo).map(pullLine), "No pull requests.");
}

export function homePage(repos: { example: Example; repo: Repo }[]): Page {
  const sections = repos.map(
    ({ example, repo }) => html`<section class="card">
      <h2><a href="${repo.htmlUrl}">${repo.fullName}</a> <span class="muted">${example.about}</span></h2>
      ${pullList(repo)}
    </section>`,
  );
  const body = html`<h1>Pull requests</h1>
    <p class="muted">Open one, pick who you are, and type a command.</p>
    ${live("repos", sections)}`;
  return { title: "Pull requests", body };
}

export async function repoPage({ example, repo }: Visit): Promise<Page> {
  const { tree } = found(await findCommit(repo, "HEAD"));
  const files = (await walkTree(repo.git, tree))
    .filter((entry) => entryType(entry) === "blob")
    .map(({ path }) => {
      const location = `${repo.defaultBranch}/${path}`.split("/").map(encodeURIComponent);
      return html`<a href="${repo.htmlUrl}/blob/${location.join("/")}"><code>${path}</code></a>`;
    });
  const body = html`<h1>${repo.fullName}</h1>
    <p class="muted">${example.about}</p>
    <div class="columns">
      ${live("pulls", card("Pull requests", pullList(repo)))}${card("Files", rows(files, "None."))}
    </div>`;
  return { title: repo.fullName, body };
}

/** A branch's name may hold slashes, so the location is split wherever it names a commit. */
async function findFile(repo: Repo, location: string): Promise<string | undefined> {
  for (const { index } of location.matchAll(/\//g)) {
    const commit = await findCommit(repo, location.slice(0, index));
    const entry = commit && (await findEntry(repo.git, commit.tree, location.slice(index)));
    if (entry && entryType(entry) === "blob")
      return (await repo.git.load(entry.oid, "blob")).toString();
  }
  return undefined;
}

export async function filePage(repo: Repo, location: string): Promise<Page> {
  const lines = found(await findFile(repo, location))
    .trimEnd()
    .split("\n")
    .map((text, index) => ({ text, number: index + 1 }))
    .map(
      ({ text, number }) =>
        html`<span id="L${number}"><a href="#L${number}">${number}</a>${text}</span>`,
    );
  const body = html`<h1>${location}</h1>
    <div class="card"><pre class="lines" tabindex="0">${lines}</pre></div>`;
  return { title: location, body };
}

export async function commitPage(repo: Repo, name: string): Promise<Page> {
  const commit = found(await findCommit(repo, name));
  const [parent] = commit.parents;
  const files = parent ? await diff(repo.git, parent, commit.oid) : [];
  const diffs = files.map((file) => fileDiff(file, true));
  const body = html`<h1>${subject(commit)}</h1>
    <p class="muted"><code>${commit.oid}</code> by ${commit.author.name}</p>
    ${card("Files changed", rows(diffs, parent ? "None." : "This is the first commit."))}`;
  return { title: subject(commit), body };
}
