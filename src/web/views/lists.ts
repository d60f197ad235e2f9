import { html } from "hono/html";
import { kindsOf } from "../../features/pages/types.ts";
import { buildsetPath, pullPath } from "../../model/paths.ts";
import { plural } from "../../text/markdown.ts";
import type { BuildsetItem } from "../load/builds.ts";
import type { PullItem } from "../load/lists.ts";
import type { RepoView } from "../load/shared.ts";
import {
  ago,
  type Content,
  commit,
  entry,
  icon,
  joined,
  person,
  tag,
  type Visit,
} from "./parts.ts";
import { blockerStatus, buildsetStatus, buildStatus, byUrgency, pullStatus } from "./status.ts";

export const PIPELINES: Record<BuildsetItem["pipeline"], string> = {
  check: "Check",
  gate: "Merge queue",
  "merge-group": "Merge group",
};

const BUILDS_SHOWN = 12;

/** `extra` goes under the title, and `place` before the number. */
export function pullRow(pull: PullItem, visit: Visit, place = "", extra?: Content): Content {
  const { repo, number, title, author, createdAt, isQueued } = pull;
  const overall = pullStatus(pull);
  const reasons = isQueued
    ? [overall]
    : kindsOf({ blockers: byUrgency(pull.blockers) }).map(blockerStatus);
  return entry(
    icon(overall.tone, overall.label),
    html`<a class="title" href="${pullPath(repo, number)}">${title}</a>`,
    html`${place}#${number} by ${person(author)}, opened ${ago(createdAt, visit)}${extra}`,
    reasons.map(({ tone, label }) => tag(label, tone)),
  );
}

export function buildsetRow(repo: RepoView, buildset: BuildsetItem, visit: Visit): Content {
  const { id, pipeline, cause, createdAt, pull, builds } = buildset;
  const { tone, label } = buildsetStatus(builds);
  const signs = builds.slice(0, BUILDS_SHOWN).map((build) => {
    const status = buildStatus(build);
    return icon(status.tone, `${build.job}: ${status.label}`);
  });
  const facts = [
    html`<a href="${pullPath(repo, pull.number)}">#${pull.number}</a> at ${commit(repo, pull.sha)}`,
    `started by ${cause}`,
    ago(createdAt, visit),
  ];
  return entry(
    icon(tone, label),
    html`<a class="title" href="${buildsetPath(id)}">${PIPELINES[pipeline]}: ${pull.title ?? `#${pull.number}`}</a>`,
    joined(facts),
    html`<span class="signs">${signs}</span>${plural(builds.length, "job")}`,
  );
}
