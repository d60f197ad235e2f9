import { html } from "hono/html";
import { formatDuration } from "../../features/jobs/durations.ts";
import { buildPath } from "../../model/builds.ts";
import { SECOND } from "../../model/time.ts";
import type { BuildsetView } from "../load/builds.ts";
import { type Content, duration, icon, type Tone, type Visit } from "./parts.ts";
import { buildStatus } from "./status.ts";

/** Undefined while a job is unfinished. */
export function endOf({ builds, createdAt }: BuildsetView): number | undefined {
  if (builds.some(({ result }) => !result)) return undefined;
  return Math.max(createdAt, ...builds.map(({ finishedAt = 0 }) => finishedAt));
}

/** A thin line is time spent waiting. Attempts that the infrastructure lost come before the last. */
export function timeline(buildset: BuildsetView, visit: Visit): Content {
  const { createdAt, builds } = buildset;
  const end = endOf(buildset) ?? visit.now;
  const total = Math.max(end - createdAt, SECOND);
  const percent = (ms: number): string => `${((100 * ms) / total).toFixed(2)}%`;
  const bar = (tone: Tone, from: number, to = end): Content =>
    html`<rect class="${tone}" x="${percent(from - createdAt)}" y="3" width="${percent(Math.max(to - from, total / 200))}" height="14" rx="3"/>`;
  const lines = builds.map((build) => {
    const { id, job, startedAt, finishedAt, retried = [], attempt } = build;
    const { tone, label } = buildStatus(build);
    return html`<tr>
      <th scope="row"><a href="${buildPath(id)}">${icon(tone, label)}${job}</a></th>
      <td class="track"><svg aria-hidden="true">
        <line x2="${percent((startedAt ?? finishedAt ?? end) - createdAt)}" y1="10" y2="10"/>
        ${retried.map((lost) => bar("idle", lost.startedAt, lost.finishedAt))}
        ${startedAt && bar(tone, startedAt, finishedAt)}
      </svg></td>
      <td>${duration(build, visit) || label}${attempt > 1 && html`<div class="quiet">attempt ${attempt}</div>`}</td>
    </tr>`;
  });
  const ticks = [0, total / 2, total].map((ms) => html`<span>${formatDuration(ms)}</span>`);
  return html`<table class="timeline">
    <thead><tr><th scope="col">Job</th><th scope="col"><div class="spread">${ticks}</div></th><th scope="col">Took</th></tr></thead>
    <tbody>${lines}</tbody>
  </table>`;
}
