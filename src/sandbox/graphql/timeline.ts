import type { Issue, Node, Pull, Review, TimelineEvent } from "../state/types.ts";
import { serialOf } from "../state/world.ts";
import { commitNode } from "./git.ts";
import {
  connection,
  type Fields,
  nodeFields,
  own,
  type Paging,
  type Query,
  refuseArguments,
  type Types,
} from "./resolver.ts";

interface TimelineArguments extends Paging {
  itemTypes?: string[];
  since?: string;
  skip?: number;
}

/** The events that the sandbox records, with the details that each has. */
const DETAILS = {
  AssignedEvent: ["assignee"],
  UnassignedEvent: ["assignee"],
  BaseRefChangedEvent: ["previousRefName", "currentRefName"],
  ClosedEvent: [],
  ReopenedEvent: [],
  ConvertToDraftEvent: [],
  ReadyForReviewEvent: [],
  LabeledEvent: ["label"],
  UnlabeledEvent: ["label"],
  MergedEvent: ["mergeRefName"],
  MilestonedEvent: ["milestoneTitle"],
  DemilestonedEvent: ["milestoneTitle"],
  RenamedTitleEvent: ["previousTitle", "currentTitle"],
  ReviewRequestedEvent: ["requestedReviewer"],
  ReviewRequestRemovedEvent: ["requestedReviewer"],
};

function eventFields(details: string[]): Fields<TimelineEvent> {
  const readers = details.map(
    (name) => [name, (event: TimelineEvent) => event.details[name]] as const,
  );
  return { ...nodeFields, ...own("actor"), ...Object.fromEntries(readers) };
}

function itemType({ type }: { type: string }): string {
  return type.replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase();
}

export function pullCommits({ repo, commits }: Pull): { type: string; commit: object }[] {
  return commits.map(({ oid }) => ({ type: "PullRequestCommit", commit: commitNode(repo, oid) }));
}

export function timelineItems(
  thread: Issue | Pull,
  args: TimelineArguments,
  { view }: Query,
): object {
  refuseArguments("timelineItems", { skip: args.skip });
  const reviews =
    thread.type === "PullRequest" ? thread.reviews.filter(({ submittedAt }) => submittedAt) : [];
  const happened = view
    .all<Node>([...thread.timeline, ...thread.comments, ...reviews])
    .sort((a, b) => serialOf(a) - serialOf(b));
  // A commit has no time of its own here, so a timeline cannot say when it was pushed.
  const all = [...(thread.type === "PullRequest" ? pullCommits(thread) : []), ...happened];
  const items = all.filter(
    (item) =>
      (args.itemTypes?.includes(itemType(item)) ?? true) &&
      (!args.since ||
        ("createdAt" in item && Date.parse(item.createdAt) >= Date.parse(args.since))),
  );
  // GitHub's totalCount ignores the filters.
  return { ...connection(items, args), totalCount: all.length, filteredCount: items.length };
}

const forcePush: Fields<TimelineEvent> = {
  ...eventFields([]),
  beforeCommit: ({ repo, details }) => commitNode(repo, details.before as string),
  afterCommit: ({ repo, details }) => commitNode(repo, details.after as string),
};

const dismissal: Fields<TimelineEvent> = {
  ...eventFields(["previousReviewState", "dismissalMessage"]),
  review: ({ details }, _, { view }) => view.see(details.review as Review),
};

export const timelineTypes: Types = {
  ...Object.fromEntries(
    Object.entries(DETAILS).map(([type, details]) => [type, eventFields(details)]),
  ),
  HeadRefForcePushedEvent: forcePush,
  ReviewDismissedEvent: dismissal,
};
