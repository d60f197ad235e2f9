import { canSee, demand, demandOn, may } from "../state/access.ts";
import { timestamp } from "../state/clock.ts";
import { ApiError, found } from "../state/errors.ts";
import { BRANCHES, findIssue, findLabel, pullsOf, sameName } from "../state/queries.ts";
import type { Issue, Pull, Repo } from "../state/types.ts";
import { findObject, findRef } from "./git.ts";
import { stateOf } from "./issues.ts";
import { repositoryQueueFields } from "./merge-queue.ts";
import { labelConnection } from "./labels.ts";
import {
  type Fields,
  lookUp,
  nodeFields,
  type Order,
  own,
  type Paging,
  type Query,
  refuseArguments,
  rows,
  type Types,
  upper,
} from "./resolver.ts";

interface ThreadFilter extends Paging {
  states?: string[] | null;
  labels?: string[] | null;
  orderBy?: Order | null;
}

interface IssueFilter extends ThreadFilter {
  filterBy?: Pick<ThreadFilter, "states" | "labels"> & {
    since?: string;
    createdBy?: string;
    assignee?: string;
  };
}

/** Unlike REST's, this filter wants any of the labels. */
function matches(thread: Issue | Pull, { states, labels }: ThreadFilter): boolean {
  if (states && !states.includes(stateOf(thread))) return false;
  return !labels || thread.labels.some(({ name }) => labels.some((label) => sameName(label, name)));
}

function listIssues(repo: Repo, args: IssueFilter, { caller, view }: Query): object {
  demand(caller, repo, "issues:read");
  const { states, labels, since, createdBy, assignee, ...others } = args.filterBy ?? {};
  refuseArguments("IssueFilters", others);
  const issues = view
    .all(repo.issues)
    .filter(
      (issue) =>
        issue.type === "Issue" &&
        matches(issue, args) &&
        matches(issue, { states, labels }) &&
        (!since || Date.parse(issue.updatedAt) >= Date.parse(since)) &&
        (!createdBy || sameName(issue.author.login, createdBy)) &&
        (!assignee ||
          issue.assignees.some(({ login }) => assignee === "*" || sameName(login, assignee))),
    );
  return rows(issues, args);
}

function numbered(description: string, ...types: string[]): Fields<Repo>[string] {
  return (repo, { number }: { number: number }, { caller, view }) => {
    const candidate = findIssue(repo, number, view);
    const thread = found(
      candidate && types.includes(candidate.type) ? candidate : undefined,
      `Could not resolve to ${description} with the number of ${number}.`,
    );
    demandOn(caller, thread, "read");
    return thread;
  };
}

function listCollaborators(
  repo: Repo,
  args: Paging & { login?: string; query?: string },
  { caller }: Query,
): object {
  if (!may(caller, repo, "metadata:read", "write"))
    throw new ApiError(403, "Must have push access to view repository collaborators.");
  const people = [...repo.collaborators.keys()].filter(
    ({ login }) =>
      sameName(login, args.login ?? login) &&
      login.toLowerCase().includes(args.query?.toLowerCase() ?? ""),
  );
  const result = rows(people, args);
  const edges = (result.edges as { node: (typeof people)[number] }[]).map((edge) => ({
    ...edge,
    permission: upper(repo.collaborators.get(edge.node) ?? null),
  }));
  return { ...result, edges };
}

const repository: Fields<Repo> = {
  ...nodeFields,
  ...own("name", "owner", "isPrivate", "parent"),
  nameWithOwner: ({ fullName }) => fullName,
  url: ({ htmlUrl }) => htmlUrl,
  isArchived: ({ archived }) => archived,
  isFork: ({ parent }) => parent !== undefined,
  isInOrganization: ({ owner }) => owner.type === "Organization",
  isEmpty: (repo, _, { view }) => view.all(repo.refs.values()).length === 0,
  ...repositoryQueueFields,
  mergeCommitAllowed: ({ allowsMergeCommits }) => allowsMergeCommits,
  squashMergeAllowed: () => true,
  rebaseMergeAllowed: () => true,
  defaultBranchRef: (repo, _, query) => findRef(repo, BRANCHES + repo.defaultBranch, query),
  ref: (repo, { qualifiedName: name }: { qualifiedName: string }, query) =>
    findRef(repo, name, query) ??
    findRef(repo, BRANCHES + name, query) ??
    findRef(repo, `refs/tags/${name}`, query),
  object: (repo, args: { oid?: string; expression?: string }, query) =>
    findObject(repo, args.oid ?? args.expression ?? "", query),
  collaborators: listCollaborators,
  labels: (repo, args: Paging, { view }) => labelConnection(view.all(repo.labels), args),
  label: (repo, { name }: { name: string }, { view }) => findLabel(repo, name, view),
  milestones: (repo, args: ThreadFilter & { query?: string }, { view }) =>
    rows(
      view
        .all(repo.milestones)
        .filter(
          ({ state, title }) =>
            (args.states?.includes(state.toUpperCase()) ?? true) &&
            title.includes(args.query ?? ""),
        ),
      args,
    ),
  milestone: (repo, { number }: { number: number }, { view }) =>
    view.see(repo.milestones[number - 1]),
  issues: listIssues,
  pullRequests(
    repo,
    args: ThreadFilter & { baseRefName?: string; headRefName?: string },
    { caller, view },
  ) {
    demand(caller, repo, "pull_requests:read");
    const pulls = pullsOf(repo, view).filter(
      (pull) =>
        matches(pull, args) &&
        (args.baseRefName ?? pull.baseRef) === pull.baseRef &&
        (args.headRefName ?? pull.headRef) === pull.headRef,
    );
    return rows(pulls, args);
  },
  issue: numbered("an Issue", "Issue"),
  pullRequest: numbered("a PullRequest", "PullRequest"),
  issueOrPullRequest: numbered("an issue or pull request", "Issue", "PullRequest"),
};

const root: Fields<unknown> = {
  repository(_, { owner, name }: { owner: string; name: string }, { world, caller }) {
    const repo = world.findRepo(`${owner}/${name}`);
    return found(
      repo && canSee(caller, repo) ? repo : undefined,
      `Could not resolve to a Repository with the name '${owner}/${name}'.`,
    );
  },
  user(_, { login }: { login: string }, { world }) {
    const user = world.findAccount(login);
    return found(
      user?.type === "User" ? user : undefined,
      `Could not resolve to a User with the login of '${login}'.`,
    );
  },
  // The schema says User, and for an App GitHub answers with its bot's REST login.
  viewer: (_, __, { caller }) => caller.account,
  node: (_, { id }: { id: string }, query) => lookUp(query, id),
  nodes: (_, { ids }: { ids: string[] }, query) => ids.map(async (id) => lookUp(query, id)),
  rateLimit: (_, __, { budget, cost }) =>
    budget && {
      ...budget,
      cost: cost.points,
      nodeCount: cost.nodes,
      resetAt: timestamp(budget.reset * 1000),
    },
};

export const repositoryTypes: Types = { Query: root, Repository: repository };
