import {
  assign,
  openIssue,
  reword,
  setMilestone,
  unassign,
  type Wording,
} from "../behaviour/issues.ts";
import { setState } from "../behaviour/pulls.ts";
import type { Account, Issue, Milestone, Pull, Repo } from "../state/types.ts";
import { postFields } from "./comments.ts";
import { labelConnection } from "./labels.ts";
import {
  connection,
  type Fields,
  lookUp,
  type Mutations,
  nodeFields,
  own,
  type Paging,
  type Query,
  refuseArguments,
  rows,
  type Types,
  upper,
} from "./resolver.ts";
import { timelineItems } from "./timeline.ts";

export interface ThreadUpdate extends Partial<Wording> {
  state?: "OPEN" | "CLOSED";
  milestoneId?: string | null;
}

export function stateOf(thread: Issue | Pull): string {
  return thread.type === "PullRequest" && thread.merge ? "MERGED" : thread.state.toUpperCase();
}

export const threadFields: Fields<Issue | Pull> = {
  ...postFields,
  ...own("number", "title", "closedAt", "milestone"),
  state: stateOf,
  closed: ({ state }) => state === "closed",
  locked: () => false,
  labels: ({ labels }, args: Paging) => labelConnection(labels, args),
  assignees: ({ assignees }, args: Paging) => connection(assignees, args),
  comments: ({ comments }, args: Paging, { view }) => rows(view.all(comments), args),
  timelineItems,
};

const issue: Fields<Issue> = {
  ...threadFields,
  stateReason: ({ stateReason }) => upper(stateReason),
};

const milestone: Fields<Milestone> = {
  ...nodeFields,
  ...own("number", "title", "description", "creator"),
  state: ({ state }) => upper(state),
  closed: ({ state }) => state === "closed",
  url: ({ repo, number }) => `${repo.htmlUrl}/milestone/${number}`,
};

export async function updateThread(
  thread: Issue | Pull,
  update: ThreadUpdate,
  query: Query,
): Promise<void> {
  const { title, body, state, milestoneId, ...others } = update;
  refuseArguments(`update${thread.type}`, others);
  reword(query.caller, thread, { title, body });
  if (milestoneId !== undefined)
    setMilestone(
      query.caller,
      thread,
      milestoneId ? lookUp<Milestone>(query, milestoneId, "Milestone") : null,
    );
  if (state) await setState(query.caller, thread, state === "OPEN" ? "open" : "closed");
}

function reassign(apply: typeof assign): Mutations[string] {
  return (
    { assignableId, assigneeIds }: { assignableId: string; assigneeIds: string[] },
    query,
  ) => {
    const assignable = lookUp<Issue | Pull>(query, assignableId, "Issue", "PullRequest");
    apply(
      query.caller,
      assignable,
      assigneeIds.map((id) => lookUp<Account>(query, id, "User")),
    );
    return { assignable };
  };
}

function moveIssue(state: "open" | "closed"): Mutations[string] {
  return async ({ issueId, stateReason }: { issueId: string; stateReason?: string }, query) => {
    const moved = lookUp<Issue>(query, issueId, "Issue");
    await setState(query.caller, moved, state, stateReason?.toLowerCase());
    return { issue: moved };
  };
}

export const issueMutations: Mutations = {
  createIssue({ repositoryId, title, body, ...others }: Wording & { repositoryId: string }, query) {
    refuseArguments("createIssue", others);
    return {
      issue: openIssue(query.caller, lookUp<Repo>(query, repositoryId, "Repository"), {
        title,
        body,
      }),
    };
  },
  async updateIssue({ id, ...update }: ThreadUpdate & { id: string }, query) {
    const updated = lookUp<Issue>(query, id, "Issue");
    await updateThread(updated, update, query);
    return { issue: updated };
  },
  closeIssue: moveIssue("closed"),
  reopenIssue: moveIssue("open"),
  addAssigneesToAssignable: reassign(assign),
  removeAssigneesFromAssignable: reassign(unassign),
};

export const issueTypes: Types = { Issue: issue, Milestone: milestone };
