import { type Login, toLogin } from "../model/people.ts";
import type { ReviewWithdrawal, ThreadWrite } from "../model/writes.ts";
import { type GitHub, repoParameters } from "./client.ts";
import type { Mutation, Nodes } from "./graphql.ts";

export const ASSIGNEES = "{ assignable { assignees(first: 10) { nodes { login } } } }";

/** GitHub leaves out people without an error. Undefined when the payload holds no answer. */
export function droppedAssignees(
  wanted: readonly Login[],
  payload: { assignable?: { assignees: Nodes<{ login: string }> } | null } | null | undefined,
): Login[] | undefined {
  const assignees = payload?.assignable?.assignees.nodes.map(toLogin);
  return assignees && wanted.filter((login) => !assignees.includes(login));
}

export function toThreadMutation(write: ThreadWrite): Mutation {
  const { threadId } = write;
  switch (write.kind) {
    case "close-issue":
      return {
        field: "closeIssue",
        input: { issueId: threadId, stateReason: write.reason.toUpperCase() },
      };
    case "close-pull":
      return { field: "closePullRequest", input: { pullRequestId: threadId } };
    case "reopen-issue":
      return { field: "reopenIssue", input: { issueId: threadId } };
    case "reopen-pull":
      return { field: "reopenPullRequest", input: { pullRequestId: threadId } };
    case "edit-issue":
      return { field: "updateIssue", input: { id: threadId, ...write.changes } };
    case "edit-pull":
      return { field: "updatePullRequest", input: { pullRequestId: threadId, ...write.changes } };
    case "request-reviews": {
      const { userIds, teamIds } = write;
      return {
        field: "requestReviews",
        input: { pullRequestId: threadId, userIds, teamIds, union: true },
      };
    }
    case "assign":
    case "unassign": {
      const { users } = write;
      const input = { assignableId: threadId, assigneeIds: users.map(({ nodeId }) => nodeId) };
      if (write.kind === "unassign") return { field: "removeAssigneesFromAssignable", input };
      return {
        field: "addAssigneesToAssignable",
        input,
        assigned: users.map(({ login }) => login),
      };
    }
  }
}

export async function withdrawReviews(
  github: GitHub,
  { repo, number, users, teams }: ReviewWithdrawal,
): Promise<void> {
  await github.rest("DELETE /repos/{owner}/{repo}/pulls/{number}/requested_reviewers", {
    ...repoParameters(repo),
    number,
    reviewers: users,
    team_reviewers: teams,
  });
}
