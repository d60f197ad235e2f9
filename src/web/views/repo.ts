import { html } from "hono/html";
import { formatDuration } from "../../features/jobs/durations.ts";
import { buildPath } from "../../model/builds.ts";
import { buildsetPath, pullPath, repoPath } from "../../model/paths.ts";
import { fullName } from "../../model/thread.ts";
import { plural } from "../../text/markdown.ts";
import type { QueueEntry } from "../load/queue.ts";
import type { JobHealth, RepoOverview, RepoSummary } from "../load/repos.ts";
import { MERGE_MODES } from "./home.ts";
import { heading, type Page } from "./layout.ts";
import { pullRow } from "./lists.ts";
import {
  ago,
  badge,
  banner,
  type Content,
  card,
  empty,
  entry,
  inline,
  joined,
  pager,
  person,
  rows,
  type Status,
  type Visit,
} from "./parts.ts";
import { blockerStatus } from "./status.ts";

const QUEUE_STATES: Record<QueueEntry["state"], Status> = {
  waiting: { tone: "wait", label: "Waiting" },
  running: { tone: "busy", label: "Testing" },
  passed: { tone: "good", label: "Passed" },
  failed: { tone: "bad", label: "Failed" },
  merging: { tone: "done", label: "Merging" },
};

const RECENT_SHOWN = 20;

export function queueProgress({ state, jobs, delay }: QueueEntry): Content {
  if (delay) return inline(delay);
  const links = joined(
    jobs.map(({ name, buildId }) => html`<a href="${buildPath(buildId)}">${name}</a>`),
  );
  if (state === "failed")
    return html`Failed${jobs.length > 0 && [" in ", links]}. The cause may be ahead of it.`;
  if (state === "running") return html`Waits for ${jobs.length > 0 ? links : "its jobs"}.`;
  return state === "merging" ? "It is being merged." : "Waits for its turn.";
}

function queueRow(home: RepoSummary, item: QueueEntry, index: number, visit: Visit): Content {
  const pulls = item.pulls.map(({ repo, number, title, author, base, readySince }) => {
    const place = fullName(repo) === fullName(home) ? "" : fullName(repo);
    return html`<a class="title" href="${pullPath(repo, number)}">${title}</a>
      <div class="quiet">${place}#${number} by ${person(author)} into <code>${base}</code>, queued ${ago(readySince, visit)}</div>`;
  });
  const buildsetId = item.pulls.find((pull) => pull.buildsetId)?.buildsetId;
  const state = badge(QUEUE_STATES[item.state]);
  return entry(
    html`<span class="place">${index + 1}</span>`,
    pulls,
    queueProgress(item),
    buildsetId ? html`<a class="plain" href="${buildsetPath(buildsetId)}">${state}</a>` : state,
  );
}

function queueCards({ repo, queues }: RepoOverview, visit: Visit): Content {
  if (queues.length === 0 && repo.mergeMode !== "off") {
    return card(
      "Merge queue",
      empty("The queue is empty", "A pull request joins it as soon as nothing blocks it."),
    );
  }
  return queues.map(({ length, entries }) => {
    const items = entries.map((item, index) => queueRow(repo, item, index, visit));
    const left = length - entries.length;
    const rest = left > 0 ? [html`<a href="?blocker=ready">${left} more behind them</a>`] : [];
    return card(
      "Merge queue",
      rows([...items, ...rest]),
      html`<span class="quiet">${length} in line</span>`,
    );
  });
}

function pullsCard({ repo, blockers, blocker, pulls }: RepoOverview, visit: Visit): Content {
  const filter = (kind: string | undefined, { tone, label }: Status, count: number): Content =>
    html`<a class="filter ${tone}" href="${repoPath(repo)}${kind && `?blocker=${kind}`}" aria-current="${String(kind === blocker)}">${label} <b>${count.toLocaleString("en-US")}</b></a>`;
  const filters = html`<nav class="filters" aria-label="By blocker">
    ${filter(undefined, { tone: "idle", label: "All" }, repo.openPulls)}
    ${blockers.map(({ kind, count }) => filter(kind, blockerStatus(kind), count))}
  </nav>`;
  const none = blocker
    ? empty("None of these", "No open pull request has this blocker now.")
    : empty("No open pull requests", "Each appears here once Bowsprit has looked at it.");
  return card("Open pull requests", [
    repo.openPulls > 0 && filters,
    pulls.items.length > 0 ? rows(pulls.items.map((pull) => pullRow(pull, visit))) : none,
    pager(visit, "before", pulls.next),
  ]);
}

function slowRow({ job, medianMs }: JobHealth, slowestMs: number): Content {
  const width = Math.max((100 * medianMs) / slowestMs, 1).toFixed(1);
  return html`<div class="grow">
    <div class="spread"><b>${job}</b><span class="quiet">${formatDuration(medianMs)}</span></div>
    <svg class="meter" aria-hidden="true"><rect width="${width}%" height="100%" rx="3"/></svg>
  </div>`;
}

function flakyRow({ job, flakes, latestFlake, retries, recent, count }: JobHealth): Content {
  const latest = recent.slice(-RECENT_SHOWN);
  const failed = latest.filter(({ hasPassed }) => !hasPassed).length;
  const ticks = latest.map(({ hasPassed }) => html`<i class="${hasPassed ? "good" : "bad"}"></i>`);
  const facts = [
    latestFlake && html`<a href="${buildPath(latestFlake)}">${plural(flakes, "flake")}</a>`,
    retries > 0 && plural(retries, "lost attempt"),
  ];
  return entry(
    "",
    html`<b>${job}</b>`,
    [joined(facts), ` in ${plural(count, "run")}`],
    html`<span class="ticks" role="img" aria-label="${failed} of the last ${latest.length} failed">${ticks}</span>`,
  );
}

function jobCards({ repo, slowest, flakiest }: RepoOverview): Content {
  const slowestMs = slowest[0]?.medianMs ?? 1;
  const declared = html`Jobs declared in the <a href="${repoPath(repo)}/config">config</a> are timed here.`;
  return [
    card(
      "Slowest jobs",
      slowest.length > 0
        ? rows(slowest.map((job) => slowRow(job, slowestMs)))
        : empty("No job runs yet", declared),
      slowest.length > 0 && html`<span class="quiet">Median</span>`,
    ),
    card(
      "Flakiest jobs",
      flakiest.length > 0
        ? rows(flakiest.map(flakyRow))
        : empty(
            "No flakes",
            "A job is listed once it has failed and then passed on the same code.",
          ),
    ),
  ];
}

export function shadowBanner(repo: { owner: string; name: string }): Content {
  const text = html`Bowsprit decides everything here, but writes nothing to GitHub and starts nothing.
    <a href="${repoPath(repo)}/shadow">See where it differs from the present bot.</a>`;
  return banner("done", "Shadow mode", text);
}

export function repoPage(overview: RepoOverview, visit: Visit): Page {
  const { repo } = overview;
  const seeWhy = html`<a href="${repoPath(repo)}/config">See what is wrong with it.</a>`;
  const body = html`${heading("Pull requests", `${MERGE_MODES[repo.mergeMode]}.`)}
    ${repo.isConfigBroken && banner("bad", "The config is broken", seeWhy)}
    ${repo.isShadow && shadowBanner(repo)}
    <div class="split">
      <div>${queueCards(overview, visit)}${pullsCard(overview, visit)}</div>
      <div>${jobCards(overview)}</div>
    </div>`;
  return { title: fullName(repo), body, within: { repo, tab: "" }, isLive: true };
}
