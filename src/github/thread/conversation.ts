import type { Said, ThreadEvent } from "../../model/events.ts";
import type { Move } from "../../model/history.ts";
import { toOwnComment } from "../../model/markers.ts";
import type { Login } from "../../model/people.ts";
import type { Bookmarks, OwnComment } from "../../model/record.ts";
import { ACTOR, type Actor, actorLogin, type Nodes } from "../graphql.ts";

interface Item {
  id: string;
  createdAt: string;
}

export interface TextNode extends Item {
  url: string;
  body: string;
  lastEditedAt: string | null;
  author: Actor;
}

interface CommentNode extends TextNode {
  fullDatabaseId: string;
}

interface ReviewNode extends CommentNode {
  state: string;
  submittedAt: string | null;
  commit: { oid: string } | null;
}

type TimelineNode = Item & { actor: Actor } & (
    | { __typename: "LabeledEvent" | "UnlabeledEvent"; label: { name: string } }
    | { __typename: "BaseRefChangedEvent"; previousRefName: string; currentRefName: string }
    | { __typename: "AutomaticBaseChangeSucceededEvent"; oldBase: string; newBase: string }
    | {
        __typename: "HeadRefForcePushedEvent";
        beforeCommit: { oid: string } | null;
        afterCommit: { oid: string } | null;
      }
  );

export interface LatestPage<Node> extends Nodes<Node> {
  pageInfo: { hasPreviousPage: boolean; startCursor: string | null };
}

export interface ConversationNode {
  comments: LatestPage<CommentNode>;
  reviews?: LatestPage<ReviewNode>;
  timelineItems: LatestPage<TimelineNode>;
}

export type ListName = keyof ConversationNode;

export const TEXT = `id url body createdAt lastEditedAt author ${ACTOR}`;
const WHEN = `id createdAt actor ${ACTOR}`;
const LABEL_ITEMS = `__typename
  ... on LabeledEvent { ${WHEN} label { name } }
  ... on UnlabeledEvent { ${WHEN} label { name } }`;
const BRANCH_ITEMS = `
  ... on HeadRefForcePushedEvent { ${WHEN} beforeCommit { oid } afterCommit { oid } }
  ... on BaseRefChangedEvent { ${WHEN} previousRefName currentRefName }
  ... on AutomaticBaseChangeSucceededEvent { ${WHEN} oldBase newBase }`;
const BRANCH_TYPES =
  "HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT";

/** The newest hundred of a list, or with `before` the hundred before `$before`. */
export function listField(list: ListName, type: "Issue" | "PullRequest", before = ""): string {
  const isPull = type === "PullRequest";
  const [filter, nodes] = {
    comments: ["", `${TEXT} fullDatabaseId`],
    reviews: ["", `${TEXT} fullDatabaseId state submittedAt commit { oid }`],
    timelineItems: [
      `itemTypes: [LABELED_EVENT, UNLABELED_EVENT ${isPull ? BRANCH_TYPES : ""}]`,
      LABEL_ITEMS + (isPull ? BRANCH_ITEMS : ""),
    ],
  }[list];
  return `${list}(last: 100 ${filter} ${before}) {
    pageInfo { hasPreviousPage startCursor } nodes { ${nodes} } }`;
}

/** Pages back until the list joins what an earlier read covered. */
export async function extendToBookmark(
  page: LatestPage<Item>,
  bookmark: Bookmarks[ListName],
  pageBefore: (cursor: string | null) => Promise<LatestPage<Item>>,
): Promise<void> {
  const isReached = ({ id, createdAt }: Item): boolean =>
    bookmark !== undefined && (id === bookmark.id || Date.parse(createdAt) < bookmark.at);
  while (page.pageInfo.hasPreviousPage && !page.nodes.some(isReached)) {
    const earlier = await pageBefore(page.pageInfo.startCursor);
    page.nodes.unshift(...earlier.nodes);
    page.pageInfo = earlier.pageInfo;
  }
}

export interface Conversation {
  /** By everyone but the App. Edited text is blank, as only a webhook can tell what was typed. */
  events: ThreadEvent[];
  edited: Set<string>;
  headMoves: Move[];
  baseMoves: Move[];
  ownComments: OwnComment[];
  /** Comments created after this time are all listed. */
  commentsListedAfter: number;
  bookmarks: Bookmarks;
}

export function toConversation(node: ConversationNode & TextNode, self: Login): Conversation {
  const reviews = (node.reviews?.nodes ?? []).filter((review) => review.submittedAt);
  const edited = new Set<string>();
  const said = (kind: Said["kind"], id: string, text: TextNode): Said => {
    if (text.lastEditedAt) edited.add(id);
    const body = text.lastEditedAt ? "" : text.body;
    const at = Date.parse(text.createdAt);
    return { kind, id, nodeId: text.id, url: text.url, by: actorLogin(text.author), at, body };
  };
  const events = [
    said("description", "description", node),
    ...node.comments.nodes.map((text) => said("comment", `comment:${text.fullDatabaseId}`, text)),
    ...reviews.flatMap((text) =>
      reviewEvents(said("review", `review:${text.fullDatabaseId}`, text), text),
    ),
    ...node.timelineItems.nodes.flatMap(labelEvents),
  ];
  const { nodes: comments, pageInfo } = node.comments;
  return {
    events: events.filter((event) => event.by !== self),
    edited,
    headMoves: node.timelineItems.nodes.flatMap(headMoves),
    baseMoves: node.timelineItems.nodes.flatMap(baseMoves),
    ownComments: comments
      .filter((comment) => actorLogin(comment.author) === self)
      .flatMap(({ id, body, createdAt }) => toOwnComment(id, body, Date.parse(createdAt)) ?? []),
    commentsListedAfter: pageInfo.hasPreviousPage ? Date.parse(comments[0]?.createdAt ?? "") : 0,
    bookmarks: {
      comments: bookmarkOf(comments),
      reviews: bookmarkOf(reviews),
      timelineItems: bookmarkOf(node.timelineItems.nodes),
    },
  };
}

function bookmarkOf(items: readonly Item[]): Bookmarks[ListName] {
  const newest = items.at(-1);
  return newest && { id: newest.id, at: Date.parse(newest.createdAt) };
}

export function toVerdict(reviewState: string): Said["verdict"] {
  if (/^approved$/i.test(reviewState)) return "approve";
  return /^changes_requested$/i.test(reviewState) ? "request-changes" : undefined;
}

function reviewEvents(said: Said, { state, submittedAt, commit }: ReviewNode): ThreadEvent[] {
  const at = Date.parse(submittedAt ?? "");
  const review = { ...said, at, commit: commit?.oid, verdict: toVerdict(state) };
  return state === "DISMISSED" ? [review, dismissalOf(review)] : [review];
}

export function dismissalOf({ id, by, at, url }: Said): ThreadEvent & { kind: "dismissal" } {
  return { kind: "dismissal", id: `dismissed-${id}`, reviewId: id, by, at, url };
}

function whoAndWhen({ id, actor, createdAt }: TimelineNode): { id: string; by: Login; at: number } {
  return { id, by: actorLogin(actor), at: Date.parse(createdAt) };
}

function labelEvents(node: TimelineNode): ThreadEvent[] {
  if (!("label" in node)) return [];
  const present = node.__typename === "LabeledEvent";
  return [{ kind: "label", ...whoAndWhen(node), name: node.label.name, present }];
}

function headMoves(node: TimelineNode): Move[] {
  if (node.__typename !== "HeadRefForcePushedEvent") return [];
  const value = node.afterCommit?.oid ?? "unknown";
  return [{ ...whoAndWhen(node), source: "timeline", value, before: node.beforeCommit?.oid }];
}

function baseMoves(node: TimelineNode): Move[] {
  const move = (before: string, value: string): Move[] => [
    { ...whoAndWhen(node), source: "timeline", value, before },
  ];
  if ("currentRefName" in node) return move(node.previousRefName, node.currentRefName);
  return "newBase" in node ? move(node.oldBase, node.newBase) : [];
}
