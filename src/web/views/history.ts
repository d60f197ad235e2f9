import { html } from "hono/html";
import { buildPath } from "../../model/builds.ts";
import { buildsetPath } from "../../model/paths.ts";
import type { PullView } from "../load/pull.ts";
import {
  ago,
  type Content,
  card,
  commit,
  empty,
  icon,
  linkOut,
  pager,
  type Status,
  scroller,
  tag,
  type Visit,
} from "./parts.ts";
import { buildStatus, CHECK_STATES } from "./status.ts";

interface Run {
  job: string;
  column: string;
  at: number;
  sign: Content;
}

interface Column {
  key: string;
  sha: string;
  isQueue: boolean;
  at: number;
  /** The latest. */
  buildsetId?: string;
}

function sign({ tone, label }: Status, job: string, sha: string): Content {
  return icon(tone, `${job} on ${sha.slice(0, 7)}: ${label}`);
}

/** Declared jobs and other systems' checks. A commit's runs in a queue get a column of their own. */
function collect({ buildsets, commits }: PullView, isFirstPage: boolean): [Column[], Run[]] {
  const columns = new Map<string, Column>();
  const runs: Run[] = [];
  for (const { sha, seenAt, checks } of commits) {
    if (!isFirstPage && !buildsets.items.some(({ pull }) => pull.sha === sha)) continue;
    columns.set(sha, { key: sha, sha, isQueue: false, at: seenAt });
    for (const { name, state, url, at } of checks) {
      runs.push({
        job: name,
        column: sha,
        at,
        sign: linkOut(url, sign(CHECK_STATES[state], name, sha)),
      });
    }
  }
  for (const { id, pipeline, pull, builds, createdAt: at } of buildsets.items.toReversed()) {
    const isQueue = pipeline !== "check";
    const key = isQueue ? `queue ${pull.sha}` : pull.sha;
    columns.set(key, { key, sha: pull.sha, isQueue, at, ...columns.get(key), buildsetId: id });
    for (const build of builds) {
      const link = html`<a href="${buildPath(build.id)}">${sign(buildStatus(build), build.job, pull.sha)}</a>`;
      runs.push({ job: build.job, column: key, at, sign: link });
    }
  }
  return [
    [...columns.values()].sort((one, other) => other.at - one.at),
    runs.sort((one, other) => one.at - other.at),
  ];
}

function columnHead(pull: PullView, column: Column, visit: Visit): Content {
  const { sha, isQueue, at, buildsetId } = column;
  const name = buildsetId
    ? html`<a class="sha" href="${buildsetPath(buildsetId)}">${sha.slice(0, 7)}</a>`
    : commit(pull.repo, sha);
  const mark = isQueue ? tag("queue", "done") : sha === pull.head.sha && tag("head", "busy");
  return html`<th scope="col">${name} ${mark}<div class="quiet">${ago(at, visit)}</div></th>`;
}

function jobHead({ jobs }: PullView, name: string): Content {
  const job = jobs.find((declared) => declared.name === name);
  return html`<th scope="row">${name} ${job?.isRequired === false && tag("optional")}
    ${job?.isFlaky && tag("flaky", "wait")} ${job?.state === "stale" && tag("out of date", "wait")}
    ${job?.overriddenBy && tag(`overridden by ${job.overriddenBy}`, "done")}</th>`;
}

export function historyCard(pull: PullView, visit: Visit): Content {
  const [columns, runs] = collect(pull, !visit.url.searchParams.has("buildsets"));
  const byJob = Map.groupBy(runs, ({ job }) => job);
  const lines = [...byJob].map(([job, own]) => {
    const cells = columns.map(({ key }) => {
      const signs = own.filter(({ column }) => column === key).map((run) => run.sign);
      return html`<td><span class="signs">${signs}</span></td>`;
    });
    return html`<tr>${jobHead(pull, job)}${cells}</tr>`;
  });
  const table = html`<table class="history">
    <thead><tr><th scope="col">Job</th>${columns.map((column) => columnHead(pull, column, visit))}</tr></thead>
    <tbody>${lines}</tbody>
  </table>`;
  const body =
    runs.length > 0
      ? scroller("Jobs by commits", table)
      : empty(
          "Nothing has run yet",
          "Each job and check appears here, with every run on every commit.",
        );
  const hint = runs.length > 0 && html`<span class="quiet">Newest commit first</span>`;
  return card("Test history", [body, pager(visit, "buildsets", pull.buildsets.next)], hint);
}
