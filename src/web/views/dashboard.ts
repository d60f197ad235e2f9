import { html } from "hono/html";
import type { Blocker } from "../../model/feature.ts";
import { fullName } from "../../model/thread.ts";
import type { Dashboard, PullItem } from "../load/lists.ts";
import { heading, type Page, signInLink } from "./layout.ts";
import { pullRow } from "./lists.ts";
import { type Content, card, empty, inline, pager, rows, type Visit } from "./parts.ts";
import { byUrgency } from "./status.ts";

const STEPS_SHOWN = 3;

function steps(blockers: readonly Blocker[], first?: Content): Content {
  const left = blockers.length - STEPS_SHOWN;
  const lines = [
    first,
    ...blockers
      .slice(0, STEPS_SHOWN)
      .map(({ reason, nextStep }) => inline(`${reason} ${nextStep}`)),
    left > 0 && `And ${left} more.`,
  ].filter(Boolean);
  return (
    lines.length > 0 && html`<ul class="steps">${lines.map((line) => html`<li>${line}</li>`)}</ul>`
  );
}

export function dashboardPage({ login, own, waiting }: Dashboard, visit: Visit): Page {
  const who = login === visit.login ? "you" : login;
  const list = (pulls: PullItem[], explain: (pull: PullItem) => Content): Content =>
    pulls.length > 0 &&
    rows(pulls.map((pull) => pullRow(pull, visit, fullName(pull.repo), explain(pull))));
  const asked = list(waiting.items, ({ blockers, requestedReviewers }) =>
    steps(
      blockers.filter(({ waitsFor }) => waitsFor?.includes(login)),
      requestedReviewers.includes(login) && `A review from ${who} is requested.`,
    ),
  );
  const opened = list(own.items, ({ blockers }) => steps(byUrgency(blockers)));
  const title = login === visit.login ? "Your dashboard" : `${login}'s dashboard`;
  const body = [
    heading(
      title,
      visit.canSignIn && !visit.login && "Private repositories appear once you sign in.",
    ),
    card(`Waiting for ${who}`, [
      asked ||
        empty(
          "All clear",
          `No pull request needs a review, an approval or a lifted hold from ${who}.`,
        ),
      pager(visit, "waiting", waiting.next),
    ]),
    card(`Opened by ${who}`, [
      opened || empty("No open pull requests", "New ones appear here with what each waits for."),
      pager(visit, "own", own.next),
    ]),
  ];
  return { title, body, isLive: true };
}

export function whoPage(visit: Visit): Page {
  const body = html`<div class="card notice">
    <h1>Whose dashboard?</h1>
    <p>It lists a person's pull requests, and those that wait for them.</p>
    <form class="search" action="/dashboard">
      <input name="login" aria-label="GitHub login" placeholder="GitHub login" autocapitalize="off" required>
      <button class="button primary">Show</button>
    </form>
    ${visit.canSignIn && html`<p>${signInLink(visit, "")} to include private repositories.</p>`}
  </div>`;
  return { title: "Dashboard", body, hasJson: false };
}
