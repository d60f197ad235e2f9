import { html } from "hono/html";
import { type Commit, subject } from "../../sandbox/git/commits.ts";
import { present } from "../../sandbox/state/history.ts";
import type { Label, Node, Post, Pull, Review, TimelineEvent } from "../../sandbox/state/types.ts";
import { serialOf } from "../../sandbox/state/world.ts";
import { markdown } from "./markdown.ts";
import { commitLink, type Html, labelChip } from "./parts.ts";

interface Entry {
  /** Gives its place in time. */
  row: Node;
  view: Html;
}

const EMOJI: Record<string, string> = {
  "+1": "👍",
  "-1": "👎",
  laugh: "😄",
  hooray: "🎉",
  confused: "😕",
  heart: "❤️",
  rocket: "🚀",
  eyes: "👀",
};

const VERDICTS: Record<Review["state"], string> = {
  PENDING: "started a review",
  COMMENTED: "reviewed",
  APPROVED: "approved these changes",
  CHANGES_REQUESTED: "requested changes",
  DISMISSED: "left a review that was dismissed",
};

const DEEDS: Record<string, string> = {
  LabeledEvent: "added",
  UnlabeledEvent: "removed",
  MergedEvent: "merged this",
  ClosedEvent: "closed this",
  ReopenedEvent: "reopened this",
  HeadRefForcePushedEvent: "force-pushed",
};

function post({ author, body, htmlUrl, lastEditedAt, reactions, repo }: Post, deed: string): Html {
  const isByApp = author === repo.world.app.bot;
  const anchor = new URL(htmlUrl).hash.slice(1) || "description";
  const answers = present
    .all(reactions)
    .map(
      ({ content, user }) => html`<span class="reaction">${EMOJI[content]} ${user.login}</span>`,
    );
  return html`<article class="card ${isByApp && "app"}" id="${anchor}">
    <h2>${author.login} <a class="muted" href="#${anchor}">${deed}${lastEditedAt && ", edited"}</a></h2>
    ${(body || answers.length > 0) && html`<div class="row">${markdown(body, isByApp)}${answers}</div>`}
  </article>`;
}

/** One line for each run of like events, such as the labels that one write added. */
function events({ timeline }: Pull): Entry[] {
  const runs: [TimelineEvent, ...TimelineEvent[]][] = [];
  for (const event of timeline.filter(({ type }) => type in DEEDS)) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    const isAlike = last?.type === event.type && last.actor === event.actor;
    if (run && isAlike && serialOf(event) === serialOf(last) + 1) run.push(event);
    else runs.push([event]);
  }
  return runs.map((run) => {
    const [row] = run;
    const labels = run.flatMap(({ details }) => (details.label as Label | undefined) ?? []);
    const deed = html`${DEEDS[row.type]} ${labels.map(labelChip)}`;
    return { row, view: html`<p class="event"><b>${row.actor.login}</b> ${deed}</p>` };
  });
}

function push({ repo }: Pull, commit: Commit): Html {
  return html`<p class="event">
    <b>${commit.author.name}</b> pushed ${commitLink(repo, commit.oid)} ${subject(commit)}
  </p>`;
}

export function conversation(pull: Pull): Html[] {
  const entries: Entry[] = [
    { row: pull, view: post(pull, "opened this") },
    ...pull.commits.map((commit) => ({
      // GitHub records no event for a push, so the commit's first check suite dates it.
      row: pull.repo.suites.get(commit.oid)?.[0] ?? pull,
      view: push(pull, commit),
    })),
    ...present.all(pull.comments).map((row) => ({ row, view: post(row, "commented") })),
    ...present.all(pull.reviews).map((row) => ({ row, view: post(row, VERDICTS[row.state]) })),
    ...present.all(pull.reviewComments).map((row) => ({ row, view: post(row, `on ${row.path}`) })),
    ...events(pull),
  ];
  return entries
    .sort((one, other) => serialOf(one.row) - serialOf(other.row))
    .map(({ view }) => view);
}
