import { stripVTControlCharacters } from "node:util";
import { html } from "hono/html";
import { buildsetPath, pullPath, repoPath } from "../../model/paths.ts";
import { fullName } from "../../model/thread.ts";
import type { BuildDetails, BuildsetItem, BuildsetView, BuildView } from "../load/builds.ts";
import type { Paged, RepoView } from "../load/shared.ts";
import { jobGraph } from "./graph.ts";
import { heading, type Page } from "./layout.ts";
import { buildsetRow, PIPELINES } from "./lists.ts";
import {
  ago,
  badge,
  banner,
  type Content,
  card,
  commit,
  duration,
  empty,
  entry,
  icon,
  linkOut,
  pager,
  person,
  rows,
  scroller,
  tag,
  type Visit,
} from "./parts.ts";
import { buildsetStatus, buildStatus } from "./status.ts";
import { endOf, timeline } from "./timeline.ts";

const EXECUTORS = { actions: "GitHub Actions", kubernetes: "Kubernetes", http: "another CI" };

export function buildsetsPage(
  { repo, buildsets }: { repo: RepoView; buildsets: Paged<BuildsetItem> },
  visit: Visit,
): Page {
  const hint = html`Jobs declared under <code>jobs</code> in the <a href="${repoPath(repo)}/config">config</a> are listed here.
    Other checks are on each pull request's page.`;
  const list =
    buildsets.items.length > 0
      ? rows(buildsets.items.map((buildset) => buildsetRow(repo, buildset, visit)))
      : empty("No builds yet", hint);
  const body = html`${heading("Builds", "Each is a buildset: jobs that were started together on the same code.")}
    <div class="card">${list}${pager(visit, "before", buildsets.next)}</div>`;
  const title = `Builds of ${fullName(repo)}`;
  return { title, body, within: { repo, tab: "/buildsets" }, isLive: true };
}

function refsCard({ checkouts }: BuildsetView): Content {
  const lines = checkouts.flatMap(({ repo, base, pulls }) => [
    entry(
      tag("base"),
      html`<b>${fullName(repo)}</b> <code>${base.ref}</code>`,
      "",
      commit(repo, base.sha, 40),
    ),
    ...pulls.map(({ number, sha, title, author }) =>
      entry(
        tag("merge", "done"),
        html`${linkOut(repo.url && `${repo.url}/pull/${number}`, `#${number}`)} ${title} <span class="quiet">by ${person(author)}</span>`,
        "",
        commit(repo, sha, 40),
      ),
    ),
  ]);
  return card(
    "What was tested",
    rows(lines),
    html`<span class="quiet">Merged in this order</span>`,
  );
}

function origin({ repo, pull, cause, createdAt }: BuildsetView, visit: Visit): Content {
  return html`<a href="${pullPath(repo, pull.number)}">#${pull.number} ${pull.title}</a> · started by ${cause}, ${ago(createdAt, visit)}`;
}

export function buildsetPage(buildset: BuildsetView, visit: Visit): Page {
  const { repo, pull, pipeline, builds, createdAt } = buildset;
  const title = `${PIPELINES[pipeline]} buildset for #${pull.number}`;
  const finishedAt = endOf(buildset);
  const took = duration({ startedAt: createdAt, finishedAt }, visit);
  const body = [
    heading(title, html`${badge(buildsetStatus(builds))}<span>${origin(buildset, visit)}</span>`),
    card("Jobs", jobGraph(builds, visit)),
    card(
      "Timeline",
      timeline(buildset, visit),
      html`<span class="quiet">${took} ${finishedAt ? "in all" : "so far"}</span>`,
    ),
    refsCard(buildset),
  ];
  return { title, body, within: { repo, tab: "/buildsets" }, isLive: !finishedAt };
}

function logCards({ build, buildset, logs }: BuildDetails): Content {
  if (buildset.isOutputWithheld) {
    return card("Log", empty("Not shown here", "This run's output may hold private code."));
  }
  if (logs.length > 0) {
    return logs.toReversed().map(({ attempt, text }) => {
      const title =
        build.attempt > 1 ? `The end of attempt ${attempt}'s log` : "The end of the log";
      const log = scroller(`${title}, as text`, html`<pre>${stripVTControlCharacters(text)}</pre>`);
      return card(title, html`<div class="log">${log}</div>`);
    });
  }
  const where = build.executor && EXECUTORS[build.executor];
  const none = empty(
    "No log",
    build.result ? "This job left none." : "A link appears once the job has one.",
  );
  const elsewhere = empty(
    `The log is on ${where}`,
    linkOut(build.logUrl, "Open the log ↗", "button primary"),
  );
  return card("Log", build.logUrl ? elsewhere : none);
}

function attemptsCard(build: BuildView, visit: Visit): Content {
  const { retried = [], attempt, startedAt, logUrl } = build;
  const { tone, label } = buildStatus(build);
  const log = (url: string | undefined): Content => url && [" · ", linkOut(url, "log")];
  const lost = retried.map((earlier, index) =>
    entry(
      icon("idle"),
      [`Attempt ${index + 1}: lost`, log(earlier.logUrl)],
      earlier.reason,
      duration(earlier, visit),
    ),
  );
  const latest = entry(
    icon(tone),
    [`Attempt ${attempt}: ${label.toLowerCase()}`, log(logUrl)],
    startedAt ? html`Started ${ago(startedAt, visit)}` : "Not started",
    duration(build, visit),
  );
  return card("Attempts", rows([...lost, latest]));
}

function outputsCard({ outputs = {} }: BuildView): Content {
  const names = Object.keys(outputs).map((name) => html`<code>${name}</code>`);
  return names.length > 0 && card("Handed to its children", rows(names));
}

export function buildPage(details: BuildDetails, visit: Visit): Page {
  const { buildset, build } = details;
  const status = buildStatus(build);
  const again = buildset.pipeline === "check" ? `/test ${build.job}` : "/requeue";
  const advice =
    status.tone === "bad" &&
    html` To try again, comment <code>${again}</code> on the pull request.`;
  const facts = html`${badge(status)}${build.isOptional && tag("optional")}<span>${origin(buildset, visit)}</span>`;
  const body = html`${heading(build.job, facts)}
    ${(build.detail || advice) && banner(status.tone, status.label, [build.detail, advice])}
    <div class="split">
      <div>${logCards(details)}</div>
      <div>${attemptsCard(build, visit)}${outputsCard(build)}</div>
    </div>
    ${card("Its buildset", jobGraph(buildset.builds, visit, build.id), html`<a href="${buildsetPath(buildset.id)}">See the timeline</a>`)}
    ${refsCard(buildset)}`;
  const title = `${build.job} for #${buildset.pull.number}`;
  return {
    title,
    body,
    within: { repo: buildset.repo, tab: "/buildsets" },
    isLive: !endOf(buildset),
  };
}
