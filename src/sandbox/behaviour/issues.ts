import { userJson } from "../json/accounts.ts";
import { milestoneJson } from "../json/issues.ts";
import { demand, demandOn, hasRole, unlessAuthor } from "../state/access.ts";
import { invalid, limitLength } from "../state/errors.ts";
import { change, present } from "../state/history.ts";
import type { Account, Caller, Issue, Milestone, Node, Pull, Repo } from "../state/types.ts";
import { announce, record } from "./events.ts";
import { checkBody, newPost, rewrite } from "./posts.ts";

export interface Wording {
  title: string;
  body?: string | null;
}

const MAX_ASSIGNEES = 10;

function checkWording({ title, body }: Wording): void {
  if (title.trim() === "") throw invalid("Issue", "title", "title can't be blank", "missing_field");
  limitLength("Issue", "title", title, 256);
  checkBody("Issue", body ?? "");
}

export function newThread(
  repo: Repo,
  author: Account,
  kind: "issues" | "pull",
  wording: Wording,
): Omit<Issue, keyof Node> {
  checkWording(wording);
  const number = repo.issues.length + 1;
  return {
    ...newPost(repo, author, wording.body ?? "", `${repo.htmlUrl}/${kind}/${number}`),
    number,
    title: wording.title,
    state: "open",
    stateReason: null,
    closedAt: null,
    labels: [],
    assignees: [],
    milestone: null,
    comments: [],
    timeline: [],
  };
}

export function openIssue(caller: Caller, repo: Repo, wording: Wording): Issue {
  demand(caller, repo, "issues:write", "read");
  const issue = repo.world.add<Issue>("Issue", () =>
    newThread(repo, caller.account, "issues", wording),
  );
  repo.issues.push(issue);
  announce(issue, "opened", caller.account);
  return issue;
}

export function reword(caller: Caller, issue: Issue | Pull, wording: Partial<Wording>): void {
  const title = wording.title ?? issue.title;
  const body = wording.body === undefined ? issue.body : (wording.body ?? "");
  if (title === issue.title && body === issue.body) return;
  demandOn(caller, issue, "write", unlessAuthor(caller, issue, "write"));
  checkWording({ title, body });
  const changes = {
    ...(body !== issue.body && rewrite(issue, caller.account, body)),
    ...(title !== issue.title && { title: { from: issue.title } }),
  };
  if (changes.title)
    record(issue, "RenamedTitleEvent", caller.account, {
      previousTitle: issue.title,
      currentTitle: title,
    });
  change(issue, { title });
  announce(issue, "edited", caller.account, { changes });
}

export function markClosed(issue: Issue | Pull, actor: Account, reason = "completed"): void {
  const closedAt = issue.repo.world.clock.timestamp();
  change(issue, { state: "closed", closedAt, stateReason: issue.type === "Issue" ? reason : null });
  record(issue, "ClosedEvent", actor);
  announce(issue, "closed", actor);
}

export function markReopened(issue: Issue | Pull, actor: Account): void {
  change(issue, {
    state: "open",
    closedAt: null,
    stateReason: issue.type === "Issue" ? "reopened" : null,
  });
  record(issue, "ReopenedEvent", actor);
  announce(issue, "reopened", actor);
}

function canBeAssigned({ repo, author, comments }: Issue | Pull, account: Account): boolean {
  if (account.type !== "User" || !hasRole(repo, account, "read")) return false;
  const tookPart =
    account === author || present.all(comments).some((comment) => comment.author === account);
  return tookPart || hasRole(repo, account, "write") || repo.owner.members.has(account);
}

/** Drops ineligible people, and anyone after the tenth, without a word. */
export function assign(caller: Caller, issue: Issue | Pull, accounts: Account[]): void {
  demandOn(caller, issue, "write", "triage");
  for (const assignee of accounts.filter((account) => canBeAssigned(issue, account))) {
    if (issue.assignees.includes(assignee) || issue.assignees.length >= MAX_ASSIGNEES) continue;
    change(issue, { assignees: [...issue.assignees, assignee] });
    record(issue, "AssignedEvent", caller.account, { assignee });
    announce(issue, "assigned", caller.account, { assignee: userJson(assignee) });
  }
}

export function unassign(caller: Caller, issue: Issue | Pull, accounts: Account[]): void {
  demandOn(caller, issue, "write", "triage");
  for (const assignee of issue.assignees.filter((account) => accounts.includes(account))) {
    change(issue, { assignees: issue.assignees.filter((other) => other !== assignee) });
    record(issue, "UnassignedEvent", caller.account, { assignee });
    announce(issue, "unassigned", caller.account, { assignee: userJson(assignee) });
  }
}

export function setMilestone(
  caller: Caller,
  issue: Issue | Pull,
  milestone: Milestone | null,
): void {
  demandOn(caller, issue, "write", "triage");
  const previous = issue.milestone;
  if (previous === milestone) return;
  change(issue, { milestone });
  if (previous) {
    record(issue, "DemilestonedEvent", caller.account, { milestoneTitle: previous.title });
    announce(issue, "demilestoned", caller.account, { milestone: milestoneJson(previous) });
  }
  if (milestone) {
    record(issue, "MilestonedEvent", caller.account, { milestoneTitle: milestone.title });
    announce(issue, "milestoned", caller.account, { milestone: milestoneJson(milestone) });
  }
}
