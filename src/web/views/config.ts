import { html } from "hono/html";
import yaml from "js-yaml";
import { CONFIG_PATH } from "../../config/files.ts";
import { fullName } from "../../model/thread.ts";
import { plural } from "../../text/markdown.ts";
import type { CommandList, CommandView, ConfigView } from "../load/config.ts";
import { heading, type Page } from "./layout.ts";
import {
  banner,
  type Content,
  card,
  empty,
  entry,
  icon,
  inline,
  joined,
  rows,
  scroller,
} from "./parts.ts";

function commandRow({ usage, description, who, worksOn }: CommandView): Content {
  return html`<tr>
    <th scope="row">${usage.map((form) => html`<code>${form}</code>`)}</th>
    <td>${inline(description)} <div class="quiet">On ${worksOn}</div></td>
    <td class="who">${inline(who)}</td>
  </tr>`;
}

function codes(names: readonly string[]): Content {
  return joined(
    names.map((name) => html`<code>${name}</code>`),
    " ",
  );
}

export function commandsPage({ repo, query, commands, jobs, off }: CommandList): Page {
  const table = html`<table class="commands">
    <thead><tr><th scope="col">Type</th><th scope="col">What it does</th><th scope="col">Who</th></tr></thead>
    <tbody>${commands.map(commandRow)}</tbody>
  </table>`;
  const none = empty("No command matches", html`Try fewer words, or <a href="?">see them all</a>.`);
  const body = html`${heading("Commands", "Type one at the start of a line in a comment. Bowsprit reacts, or says why not.")}
    <form class="search" role="search">
      <input type="search" name="q" value="${query}" aria-label="Search the commands" placeholder="Search, or press /">
      <button class="button">Search</button>
    </form>
    <p class="quiet" role="status">${plural(commands.length, "command")}</p>
    <div class="card">${commands.length > 0 ? table : none}</div>
    ${jobs.length > 0 && card("Jobs for /test", html`<p class="padded">${codes(jobs)}</p>`)}
    ${off.length > 0 && html`<p class="quiet">These features have more, but are off here: ${codes(off)}</p>`}`;
  return { title: `Commands in ${fullName(repo)}`, body, within: { repo, tab: "/commands" } };
}

function fileCard({ problems }: ConfigView, { name, text }: ConfigView["files"][number]): Content {
  const wrong = new Set(problems.filter(({ file }) => file === name).map(({ line }) => line));
  const lines = text
    .trimEnd()
    .split(/\r?\n/)
    .map((line, index) =>
      wrong.has(index + 1) ? html`<mark>${line}</mark>` : html`<span>${line}</span>`,
    );
  return card(name, scroller(name, html`<pre class="numbered">${lines}</pre>`));
}

function health({ problems, hiddenProblems, isUsable }: ConfigView): Content {
  if (problems.length + hiddenProblems === 0) return false;
  const effect = isUsable
    ? "The last valid one stays in use."
    : "There is no earlier one to use, so every pull request is blocked until it is repaired.";
  const lines = problems.map(({ file, line, cause }) =>
    entry(icon("bad"), cause, `${file}, line ${line}`),
  );
  if (hiddenProblems > 0) {
    lines.push(
      entry(
        icon("bad"),
        "The organization's file has a problem.",
        "It is in a private repository.",
      ),
    );
  }
  return [banner("bad", "The config is broken", effect), card("Problems", rows(lines))];
}

function effectCard({ settings, changed, withheld }: ConfigView): Content {
  const listing = (name: string, values: object): Content =>
    scroller(name, html`<pre>${yaml.dump(values, { skipInvalid: true, noRefs: true })}</pre>`);
  const isDefault = Object.keys(changed).length === 0;
  return card("In effect", [
    !isDefault && listing("What differs from the defaults", changed),
    withheld.length > 0
      ? html`<p class="padded quiet">Not shown, as the organization's private file sets them: ${codes(withheld)}</p>`
      : isDefault && empty("The defaults", "No setting differs from its default."),
    html`<details><summary>Every setting, with the defaults</summary>${listing("Every setting", settings)}</details>`,
  ]);
}

export function configPage(config: ConfigView): Page {
  const { repo, files } = config;
  const none = empty(
    "No file here",
    html`Add <code>${CONFIG_PATH}</code> to the default branch to change a setting.`,
  );
  const body = html`${heading("Config", "This repository's file overrides the organization's, which overrides the defaults.")}
    ${health(config)}
    <div class="split even">
      <div>${files.length > 0 ? files.map((file) => fileCard(config, file)) : card("Source", none)}</div>
      <div>${effectCard(config)}</div>
    </div>`;
  return { title: `Config of ${fullName(repo)}`, body, within: { repo, tab: "/config" } };
}
