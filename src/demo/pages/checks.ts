import { html } from "hono/html";
import { latestJobs } from "../../sandbox/behaviour/runs.ts";
import { runUrl } from "../../sandbox/json/checks.ts";
import { passed, rollup, suitesOn } from "../../sandbox/state/queries.ts";
import type { CheckRun, Progress, Pull, Repo, WorkflowRun } from "../../sandbox/state/types.ts";
import { markdown } from "./markdown.ts";
import { button, card, commitLink, type Html, live, type Page, rows } from "./parts.ts";

function wording({ status, conclusion }: Progress): string {
  if (conclusion === "action_required") return "waiting for approval";
  return (conclusion ?? status).replaceAll("_", " ");
}

function mark(progress: Progress): Html {
  const isWaiting = !progress.conclusion || progress.conclusion === "action_required";
  const ended = passed(progress) ? ["passed", "✓"] : ["failed", "✕"];
  const [style, sign] = isWaiting ? ["waiting", "●"] : ended;
  return html`<span class="mark ${style}" role="img" aria-label="${wording(progress)}">${sign}</span>`;
}

function jobLine(job: CheckRun, run: WorkflowRun): Html {
  const path = `${runUrl(run)}/job/${job.id}`;
  const attempt = run.attempts.findIndex((jobs) => jobs.includes(job)) + 1;
  const buttons = [button("Pass", path, "success"), button("Fail", path, "failure")];
  return html`<div class="line" role="group" aria-label="${job.name}">
    ${mark(job)} <b><a href="${path}">${run.workflow.name} / ${job.name}</a></b>
    <span class="muted">${wording(job)}${attempt > 1 && `, attempt ${attempt}`}</span>
    ${!job.conclusion && html`<span class="buttons">${buttons}</span>`}
  </div>`;
}

function runLine(run: WorkflowRun): Html {
  return html`<div class="line">
    ${mark(run)} <b><a href="${runUrl(run)}">${run.workflow.name} #${run.number}</a></b>
    <span class="muted">${run.title}: ${wording(run)}</span>
  </div>`;
}

function checkLine(check: CheckRun): Html {
  const { suite, repo, name, title, summary, text, detailsUrl } = check;
  if (suite.workflowRun) return jobLine(check, suite.workflowRun);
  const report = [summary, text].filter(Boolean).join("\n\n");
  return html`<details id="check-${encodeURIComponent(name)}" open>
    <summary>${mark(check)} <b>${name}</b> <span class="muted">${title}</span></summary>
    ${markdown(report, suite.app === repo.world.app)}
    ${detailsUrl && html`<a href="${detailsUrl}">Details</a>`}
  </details>`;
}

export function checkList({ repo, headOid }: Pull): Html {
  const unstarted = suitesOn(repo, headOid)
    .flatMap(({ workflowRun }) => workflowRun ?? [])
    .filter((run) => latestJobs(run).length === 0);
  const checks = rollup(repo, headOid).filter((result) => result.type === "CheckRun");
  // Jobs come first, so that their buttons stay put while the reports below them change.
  const jobs = checks.filter(({ suite }) => suite.workflowRun);
  const reports = checks
    .filter(({ suite }) => !suite.workflowRun)
    .sort((one, other) => one.name.localeCompare(other.name));
  return rows(
    [...unstarted.map(runLine), ...[...jobs, ...reports].map(checkLine)],
    "No checks yet.",
  );
}

export function runsPage(repo: Repo): Page {
  const list = rows(repo.runs.toReversed().map(runLine), "Nothing has run yet.");
  const body = html`<h1>Workflow runs</h1>${live("runs", card("Newest first", list))}`;
  return { title: "Workflow runs", body };
}

export function runPage(run: WorkflowRun): Page {
  const title = `${run.workflow.name} #${run.number}`;
  const attempts = run.attempts.map((jobs, index) => {
    const lines = jobs.map((job) => jobLine(job, run));
    return card(`Attempt ${index + 1}`, rows(lines, "No job has started."));
  });
  const body = html`<h1>${title} <span class="muted">${run.title}</span></h1>
    <p class="muted">Started by <code>${run.event}</code> on ${commitLink(run.repo, run.head.oid)}.
      Jobs run no steps here: you decide how each one ends.</p>
    ${live("attempts", attempts.reverse())}`;
  return { title, body };
}

export function checkPage(check: CheckRun): Page {
  const body = html`<h1>${check.name}</h1>
    <p class="muted">On ${commitLink(check.repo, check.suite.oid)}</p>
    ${live("check", card("Result", html`<div class="row">${checkLine(check)}</div>`))}`;
  return { title: check.name, body };
}
