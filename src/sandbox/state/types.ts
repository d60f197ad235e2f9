import type { Commit } from "../git/commits.ts";
import type { FileChange } from "../git/diff.ts";
import type { GitStore } from "../git/store.ts";
import type { Row } from "./history.ts";
import type { World } from "./world.ts";

// A `readonly` field of a row is set through `change()`, which keeps its history.

export interface Node<Type extends string = string> extends Row {
  /** The GraphQL type. */
  readonly type: Type;
  readonly id: number;
  readonly nodeId: string;
  readonly createdAt: string;
}

export interface RepoNode<Type extends string = string> extends Node<Type> {
  readonly repo: Repo;
}

export const ROLES = ["read", "triage", "write", "maintain", "admin"] as const;
export type Role = (typeof ROLES)[number];
export type Permissions = Record<string, "read" | "write">;

export interface Account extends Node<"User" | "Organization" | "Bot"> {
  readonly world: World;
  /** As REST spells it, so a bot's ends in `[bot]`. */
  readonly login: string;
  readonly members: Map<Account, "admin" | "member">;
  readonly teams: Map<string, Team>;
  installation?: Installation;
  status?: { indicatesLimitedAvailability: boolean };
}

export interface Team extends Node<"Team"> {
  readonly org: Account;
  readonly slug: string;
  readonly members: Set<Account>;
}

export interface App extends Node<"App"> {
  readonly slug: string;
  readonly bot: Account;
}

export interface Installation extends Node<"Installation"> {
  readonly owner: Account;
  permissions: Permissions;
  events: string[];
  suspendedAt?: string;
}

/** Who is asking. Other Apps are installed everywhere and may do anything. */
export type Caller = { account: Account } & (
  | { kind: "anonymous" | "person" | "jwt" }
  | { kind: "other-app"; app: App }
  | {
      kind: "installation";
      app: App;
      installation: Installation;
      permissions: Permissions;
      repos: Repo[] | undefined;
    }
);

export interface BranchRule {
  /** A branch name or glob. */
  branch: string;
  /** Classic protection and rulesets are read through different fields. */
  kind: "ruleset" | "classic";
  requiredChecks: { context: string; integrationId?: number }[];
  strict: boolean;
  requirePullRequest: boolean;
  requiredApprovals: number;
  mergeQueue: boolean;
  /** Logins, such as `bowsprit[bot]`. */
  bypass: string[];
}

export interface Ref extends Row {
  readonly name: string;
  readonly oid: string;
}

/** A push to a branch. */
export interface Activity extends RepoNode<"Activity"> {
  readonly ref: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
  readonly forced: boolean;
  readonly actor: Account;
}

export interface Repo extends Node<"Repository"> {
  readonly world: World;
  readonly owner: Account;
  readonly name: string;
  readonly fullName: string;
  readonly apiUrl: string;
  readonly htmlUrl: string;
  readonly parent: Repo | undefined;
  readonly isPrivate: boolean;
  readonly archived: boolean;
  readonly allowsMergeCommits: boolean;
  readonly defaultBranch: string;
  readonly git: GitStore;
  readonly refs: Map<string, Ref>;
  readonly activity: Activity[];
  readonly collaborators: Map<Account, Role>;
  /** The authors of merged pull requests. */
  readonly contributors: Set<Account>;
  /** Issues and pull requests, in the order of their shared numbers. */
  readonly issues: (Issue | Pull)[];
  readonly labels: Label[];
  readonly milestones: Milestone[];
  /** Both by commit. */
  readonly suites: Map<string, CheckSuite[]>;
  readonly statuses: Map<string, Status[]>;
  readonly workflows: Map<string, Workflow>;
  readonly runs: WorkflowRun[];
  rules: BranchRule[];
  /** Set once something was enqueued. Any event may be what a queue waits for, so each `review`s. */
  mergeQueue?: { entries: QueueEntry[]; review(): void };
}

export interface QueueEntry extends RepoNode<"MergeQueueEntry"> {
  readonly pull: Pull;
  readonly branch: string;
  readonly headOid: string;
  readonly enqueuer: Account;
  /** The head merged onto the base's tip, or onto the group ahead of it. */
  readonly group: { oid: string; baseOid: string } | undefined;
}

export interface Label extends RepoNode<"Label"> {
  readonly name: string;
  readonly color: string;
  readonly description: string | null;
}

export interface Milestone extends RepoNode<"Milestone"> {
  readonly number: number;
  readonly title: string;
  readonly description: string | null;
  readonly state: "open" | "closed";
  readonly creator: Account;
}

export interface Reaction extends RepoNode<"Reaction"> {
  readonly user: Account;
  readonly content: string;
}

/** Anything that somebody wrote and others can edit or react to. */
export interface Post<Type extends string = string> extends RepoNode<Type> {
  readonly author: Account;
  readonly body: string;
  readonly htmlUrl: string;
  readonly updatedAt: string;
  readonly lastEditedAt: string | null;
  readonly editor: Account | null;
  readonly reactions: Reaction[];
}

export interface Thread<Type extends string> extends Post<Type> {
  readonly number: number;
  readonly title: string;
  readonly state: "open" | "closed";
  readonly stateReason: string | null;
  readonly closedAt: string | null;
  readonly labels: readonly Label[];
  readonly assignees: readonly Account[];
  readonly milestone: Milestone | null;
  readonly comments: Comment[];
  readonly timeline: TimelineEvent[];
}

export type Issue = Thread<"Issue">;

/** What a pull request proposes, as of its last synchronization. */
export interface Proposal {
  readonly baseRef: string;
  /** The base's tip back then: neither today's tip nor the merge base. */
  readonly baseOid: string;
  readonly headOid: string;
  readonly commits: Commit[];
  readonly files: FileChange[];
  /** Undefined on a conflict. It is not rebuilt when the base advances. */
  readonly testMerge: string | undefined;
}

export interface Pull extends Thread<"PullRequest">, Proposal {
  readonly headRepo: Repo;
  readonly headRef: string;
  readonly draft: boolean;
  readonly merge: { oid: string; by: Account } | null;
  readonly reviewers: readonly (Account | Team)[];
  readonly reviews: Review[];
  readonly reviewComments: ReviewComment[];
}

export interface Comment extends Post<"IssueComment"> {
  readonly issue: Issue | Pull;
}

export interface Review extends Post<"PullRequestReview"> {
  readonly pull: Pull;
  readonly state: "PENDING" | "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED" | "DISMISSED";
  readonly commitOid: string;
  readonly submittedAt: string | null;
}

export interface ReviewComment extends Post<"PullRequestReviewComment"> {
  readonly review: Review;
  readonly path: string;
  readonly line: number;
}

export interface TimelineEvent extends RepoNode {
  readonly actor: Account;
  /** The fields of this GraphQL type, by their GraphQL names. */
  readonly details: Record<string, unknown>;
}

export interface Status extends RepoNode<"StatusContext"> {
  readonly oid: string;
  readonly context: string;
  readonly state: "error" | "failure" | "pending" | "success";
  readonly description: string | null;
  readonly targetUrl: string | null;
  readonly creator: Account;
}

export interface CheckSuite extends RepoNode<"CheckSuite"> {
  readonly app: App;
  readonly oid: string;
  readonly runs: CheckRun[];
  workflowRun?: WorkflowRun;
}

export interface Progress {
  readonly status: string;
  readonly conclusion: string | null;
}

export interface CheckRun extends RepoNode<"CheckRun">, Progress {
  readonly suite: CheckSuite;
  readonly name: string;
  readonly externalId: string | null;
  readonly detailsUrl: string | null;
  readonly startedAt: string;
  readonly completedAt: string | null;
  readonly title: string | null;
  readonly summary: string | null;
  readonly text: string | null;
  readonly annotations: readonly object[];
}

export interface Workflow extends RepoNode<"Workflow"> {
  readonly path: string;
  readonly name: string;
}

export interface JobPlan {
  key: string;
  name: string;
  needs: string[];
}

export interface WorkflowRun extends RepoNode<"WorkflowRun">, Progress {
  readonly workflow: Workflow;
  readonly suite: CheckSuite;
  readonly number: number;
  readonly event: string;
  readonly title: string;
  readonly inputs: Record<string, string>;
  readonly head: Commit;
  readonly headRepo: Repo;
  readonly headBranch: string;
  readonly actor: Account;
  readonly triggeringActor: Account;
  readonly plan: JobPlan[];
  /** Each attempt's jobs, in the order of the plan. */
  readonly attempts: readonly CheckRun[][];
  readonly startedAt: string;
  readonly updatedAt: string;
}
