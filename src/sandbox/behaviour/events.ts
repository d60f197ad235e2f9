import { type Json, organizationJson, userJson } from "../json/accounts.ts";
import { issueJson } from "../json/issues.ts";
import { pullJson } from "../json/pulls.ts";
import { repoJson } from "../json/repos.ts";
import { grants } from "../state/access.ts";
import { change } from "../state/history.ts";
import type { Account, Issue, Pull, Repo, TimelineEvent } from "../state/types.ts";

/** The permission without which an App does not get the event. */
const UNLOCKED_BY = {
  check_run: "checks",
  check_suite: "checks",
  issue_comment: "issues",
  issues: "issues",
  label: "metadata",
  member: "members",
  membership: "members",
  merge_group: "merge_queues",
  organization: "members",
  pull_request: "pull_requests",
  pull_request_review: "pull_requests",
  pull_request_review_comment: "pull_requests",
  push: "contents",
  repository: "metadata",
  status: "statuses",
  workflow_run: "actions",
};

/** Sends a webhook if the App is installed there and subscribed to the event. */
export function emit(
  source: Repo | Account,
  event: keyof typeof UNLOCKED_BY,
  sender: Account,
  payload: Json,
): void {
  const [repo, owner] = source.type === "Repository" ? [source, source.owner] : [undefined, source];
  const { installation } = owner;
  repo?.mergeQueue?.review();
  if (!installation?.events.includes(event) || installation.suspendedAt) return;
  if (!grants(installation.permissions, `${UNLOCKED_BY[event]}:read`)) return;
  owner.world.deliveries.send({
    event,
    installation,
    repo,
    payload: {
      ...payload,
      repository: repo && repoJson(repo),
      organization: owner.type === "Organization" ? organizationJson(owner) : undefined,
      sender: userJson(sender),
      installation: { id: installation.id, node_id: installation.nodeId },
    },
  });
}

export function touch(issue: Issue | Pull): void {
  change(issue, { updatedAt: issue.repo.world.clock.timestamp() });
}

/** Marks the issue or pull request as updated, and sends its webhook. */
export function announce(
  issue: Issue | Pull,
  action: string,
  sender: Account,
  extra: Json = {},
): void {
  touch(issue);
  const { repo, number } = issue;
  if (issue.type === "Issue")
    emit(repo, "issues", sender, { action, ...extra, issue: issueJson(issue) });
  else
    emit(repo, "pull_request", sender, { action, number, ...extra, pull_request: pullJson(issue) });
}

export function record(
  issue: Issue | Pull,
  type: string,
  actor: Account,
  details: Json = {},
): void {
  const { repo } = issue;
  issue.timeline.push(repo.world.add<TimelineEvent>(type, () => ({ repo, actor, details })));
}
