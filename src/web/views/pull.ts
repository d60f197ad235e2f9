import { html } from "hono/html";
import type { AreaReport } from "../../features/approve/types.ts";
import type { Blocker } from "../../model/feature.ts";
import { repoPath } from "../../model/paths.ts";
import type { AuditEntry } from "../../model/record.ts";
import { fileUrl } from "../../model/thread.ts";
import { plural } from "../../text/markdown.ts";
import type { PullView } from "../load/pull.ts";
import { historyCard } from "./history.ts";
import { heading, type Page } from "./layout.ts";
import {
  ago,
  badge,
  banner,
  type Content,
  card,
  commit,
  empty,
  entry,
  icon,
  inline,
  linkOut,
  markdown,
  pager,
  people,
  person,
  rows,
  tag,
  type Visit,
} from "./parts.ts";
import { queueProgress, shadowBanner } from "./repo.ts";
import { blockerStatus, byUrgency, PULL_STATES, pullStatus } from "./status.ts";

const AREAS_SHOWN = 100;

function blockerRow({ kind, reason, nextStep }: Blocker): Content {
  const { tone, label } = blockerStatus(kind);
  const step = nextStep && html`<span class="next">${inline(nextStep)}</span>`;
  return entry(
    icon(tone),
    inline(reason),
    step,
    html`<span class="kind">${tag(label, tone)}</span>`,
  );
}

function verdict(pull: PullView): Content {
  const { repo, state, blockers, merged, place } = pull;
  if (merged) {
    const as = merged.sha && [" as ", commit(repo, merged.sha)];
    return banner("done", "Merged", html`By ${merged.by}${as}.`);
  }
  if (state === "closed") return banner("idle", "Closed", "It was not merged.");
  if (place && blockers.length === 0) {
    const queue = html` <a href="${repoPath(repo)}">See the queue.</a>`;
    return banner("busy", `Position ${place.position} in the merge queue`, [
      queueProgress(place),
      queue,
    ]);
  }
  if (blockers.length === 0)
    return banner("good", "Ready to merge", "Nothing blocks this pull request.");
  return card(
    "Why it is not merging",
    rows(byUrgency(blockers).map(blockerRow)),
    html`<span class="quiet">${plural(blockers.length, "blocker")}</span>`,
  );
}

function areaRow({ repo: { url }, base }: PullView, area: AreaReport): Content {
  const { ownersFile, files, uncovered, coveredBy, canApprove } = area;
  const name = ownersFile
    ? linkOut(url && fileUrl({ url }, base, ownersFile), ownersFile, "title")
    : html`<b>Files without an OWNERS file</b>`;
  const standing = [
    coveredBy.length > 0 && html`Approved by ${people(coveredBy)}. `,
    uncovered > 0 &&
      canApprove.length > 0 &&
      html`Waits for ${canApprove.length > 1 && "one of "}${people(canApprove)}.`,
  ];
  const sign = uncovered === 0 ? icon("good", "Approved") : icon("wait", "Not approved");
  return entry(sign, name, standing, `${files - uncovered} of ${plural(files, "file")}`);
}

function approvalCard(pull: PullView): Content {
  const { approval, lgtmBy, requestedReviewers } = pull;
  if (!approval) return false;
  const areas = approval.areas.toSorted((one, other) => other.uncovered - one.uncovered);
  const covered = areas.filter(({ uncovered }) => uncovered === 0).length;
  const lines = [
    ...areas.slice(0, AREAS_SHOWN).map((area) => areaRow(pull, area)),
    areas.length > AREAS_SHOWN && `And ${plural(areas.length - AREAS_SHOWN, "more area")}.`,
    lgtmBy.length > 0 && entry(icon("good"), html`Looks good to ${people(lgtmBy)}`),
    requestedReviewers.length > 0 &&
      entry(icon("wait"), html`Review requested from ${people(requestedReviewers)}`),
  ];
  const tally = html`<span class="quiet">${covered} of ${plural(areas.length, "area")}</span>`;
  return card("Approval", rows(lines.filter(Boolean)), tally);
}

function dependencyCard({ dependencies }: PullView): Content {
  const lines = dependencies.map(({ repo, number, url, title, author, state, isInCycle }) => {
    const { tone, label } = PULL_STATES[state];
    const facts = html`${repo}#${number} by ${person(author)}${isInCycle && ". They merge together."}`;
    return entry(icon(tone), linkOut(url, title, "title"), facts, label);
  });
  return lines.length > 0 && card("Depends on", rows(lines));
}

function semverCard({ semver }: PullView): Content {
  if (!semver) return false;
  const { bump, override } = semver;
  const tones = { major: "bad", minor: "wait", patch: "good" } as const;
  const overruled =
    override &&
    html`<p>${person(override.by)} set this to <b>${override.bump}</b>. ${override.reason}</p>`;
  return card(
    "API changes",
    html`<div class="padded">${overruled}${markdown(semver.markdown)}</div>`,
    bump ? tag(bump, tones[bump]) : undefined,
  );
}

function auditRow({ repo }: PullView, item: AuditEntry, visit: Visit): Content {
  const { by, at, url, command, outcome, detail, sha } = item;
  return entry(
    outcome === "done" ? icon("good", "Done") : icon("bad", "Refused"),
    html`${person(by)} <code>${command}</code> ${outcome === "refused" && tag("Refused", "bad")}`,
    [linkOut(url, ago(at, visit)), sha && [" on ", commit(repo, sha)], detail && markdown(detail)],
  );
}

function auditCard(pull: PullView, visit: Visit): Content {
  const { items, next } = pull.audit;
  const commands = html`<a href="${repoPath(pull.repo)}/commands">What can I type?</a>`;
  const list =
    items.length > 0
      ? rows(items.map((item) => auditRow(pull, item, visit)))
      : empty("No commands yet", "Each one is listed here with what came of it.");
  return card("Commands", [list, pager(visit, "audit", next)], commands);
}

export function pullPage(pull: PullView, visit: Visit): Page {
  const { repo, number, title, author, head, base, size, labels, url, notes } = pull;
  const facts = html`${badge(pullStatus(pull))}
    <span>${person(author)} · <code>${head.ref}</code> into <code>${base}</code> · ${plural(size.files, "file")}, +${size.additions} −${size.deletions}</span>
    ${labels.map((label) => tag(label))}`;
  const body = html`${heading(html`${title} <span class="number">#${number}</span>`, facts, linkOut(url, "Open on GitHub ↗", "button"))}
    ${pull.isShadow && shadowBanner(repo)}
    <div class="split">
      <div>
        ${verdict(pull)}
        ${notes.length > 0 && card("Also", rows(notes.map(markdown)))}
        ${historyCard(pull, visit)}${semverCard(pull)}
      </div>
      <div>${approvalCard(pull)}${dependencyCard(pull)}${auditCard(pull, visit)}</div>
    </div>`;
  return {
    title: `${title} #${number}`,
    body,
    within: { repo, tab: "" },
    isLive: pull.state === "open",
  };
}
