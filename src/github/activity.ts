import type { Act, OpenThread } from "../model/activity.ts";
import { toOwnComment } from "../model/markers.ts";
import { toLogin } from "../model/people.ts";
import type { RepoRef } from "../model/thread.ts";
import { type GitHub, repoParameters } from "./client.ts";
import { isRefusal } from "./errors.ts";
import {
  ACTOR,
  type Actor,
  actorLogin,
  allNodes,
  NEXT_PAGE,
  type Nodes,
  type Page,
} from "./graphql.ts";
import { queryRepository, type RepoName } from "./repository.ts";

type Kind = OpenThread["kind"];

interface Text {
  createdAt: string;
  author: Actor;
  lastEditedAt: string | null;
  editor: Actor;
}

interface ListNodes {
  comments: Text & { id: string; body: string };
  reviews: Text & { submittedAt: string | null };
  timelineItems: { __typename: string; createdAt: string; actor: Actor; label?: { name: string } };
}

type ListName = keyof ListNodes;
type List<Node> = Page<Node> & { pageInfo: { hasPreviousPage: boolean } };

interface ThreadNode extends Text, Lists {
  __typename: "Issue" | "PullRequest";
  id: string;
  number: number;
  title: string;
  updatedAt: string;
  closed: boolean;
  locked: boolean;
  labels: Nodes<{ name: string }>;
  assignees: Nodes<{ login: string }>;
  milestone: { title: string } | null;
  isDraft?: boolean;
  headRefOid?: string;
  headRefName?: string;
  headRepository?: { name: string; owner: { login: string } } | null;
  commits?: Nodes<{ commit: { committedDate: string } }>;
}

type Lists = { [Name in ListName]?: List<ListNodes[Name]> };

/** Enough to see past the usual few acts of bots, and few enough for a hundred threads at once. */
const LATEST = "last: 5";
const FROM_THE_START = "first: 100";

const ISSUE_EVENTS = [
  "Labeled",
  "Unlabeled",
  "Reopened",
  "Assigned",
  "Unassigned",
  "Milestoned",
  "Demilestoned",
  "RenamedTitle",
];
const PULL_EVENTS = [
  "HeadRefForcePushed",
  "BaseRefChanged",
  "ReadyForReview",
  "ConvertToDraft",
  "ReviewRequested",
  "ReviewRequestRemoved",
  "ReviewDismissed",
];
const ACT_KINDS: Record<string, Act["kind"]> = {
  LabeledEvent: "labeled",
  UnlabeledEvent: "unlabeled",
  ReopenedEvent: "reopened",
  HeadRefForcePushedEvent: "push",
};
const TEXT = `createdAt author ${ACTOR} lastEditedAt editor ${ACTOR}`;

function listsOf(kind: Kind): ListName[] {
  return kind === "pull" ? ["comments", "reviews", "timelineItems"] : ["comments", "timelineItems"];
}

function listField(list: ListName, kind: Kind, paging: string): string {
  const events = [...ISSUE_EVENTS, ...(kind === "pull" ? PULL_EVENTS : [])].map(
    (name) => `${name}Event`,
  );
  const types = events.map((name) => name.replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase());
  const fragments = events.map(
    (name) =>
      `... on ${name} { createdAt actor ${ACTOR} ${/labeled/i.test(name) ? "label { name }" : ""} }`,
  );
  const [filter, nodes] = {
    comments: ["", `${TEXT} id body`],
    reviews: ["", `${TEXT} submittedAt`],
    timelineItems: [`itemTypes: [${types.join()}]`, `__typename ${fragments.join(" ")}`],
  }[list];
  return `${list}(${paging} ${filter}) { pageInfo { hasPreviousPage } ${NEXT_PAGE} nodes { ${nodes} } }`;
}

function threadFields(kind: Kind, paging: string): string {
  return `__typename id number title updatedAt closed locked ${TEXT} milestone { title }
    labels(first: 100) { nodes { name } } assignees(first: 10) { nodes { login } }
    ${kind === "pull" ? "isDraft headRefOid" : ""}
    ${listsOf(kind)
      .map((list) => listField(list, kind, paging))
      .join("\n")}`;
}

/** A page at a time, oldest first, each with its latest acts. None in an archived repository. */
export async function* listOpenThreads(
  github: GitHub,
  repo: RepoName,
  kind: Kind,
): AsyncGenerator<OpenThread[]> {
  for (let after: string | null = null; ;) {
    const { isArchived, threads }: { isArchived: boolean; threads: Page<ThreadNode> } =
      await queryRepository(github, repo, {
        fields: `isArchived threads: ${kind === "pull" ? "pullRequests" : "issues"}(states: OPEN, first: 100, after: $after) {
        ${NEXT_PAGE} nodes { ${threadFields(kind, LATEST)} } }`,
        declarations: ", $after: String",
        variables: { after },
      });
    if (isArchived) return;
    yield threads.nodes.map((node) => {
      const isCut = listsOf(kind).some((list) => node[list]?.pageInfo.hasPreviousPage);
      return { ...toOpenThread(node), isWhole: kind === "issue" && !isCut };
    });
    if (!threads.pageInfo.hasNextPage) return;
    after = threads.pageInfo.endCursor;
  }
}

/** With every act, pushes too. Undefined unless it is open. */
export async function readOpenThread(
  github: GitHub,
  repo: RepoName,
  number: number,
): Promise<OpenThread | undefined> {
  const ask = async (selection: string, after?: string | null): Promise<ThreadNode | null> => {
    const { thread } = await queryRepository<{ thread: ThreadNode | null }>(github, repo, {
      fields: `thread: issueOrPullRequest(number: $number) { ${selection} }`,
      declarations: `, $number: Int! ${after ? ", $after: String" : ""}`,
      variables: { number, after },
    });
    return thread;
  };
  const node = await ask(`... on Issue { ${threadFields("issue", FROM_THE_START)} }
    ... on PullRequest { ${threadFields("pull", FROM_THE_START)} headRefName
      headRepository { name owner { login } } commits(last: 1) { nodes { commit { committedDate } } } }`);
  if (!node || node.closed) return undefined;
  const kind = kindOf(node);
  for (const list of listsOf(kind)) {
    const field = listField(list, kind, `${FROM_THE_START} after: $after`);
    const nodes = await allNodes<unknown>(async (after) => {
      const page = (await ask(`... on ${node.__typename} { ${field} }`, after))?.[list];
      if (!page) throw new Error(`#${number} disappeared while it was read`);
      return page;
    }, node[list]);
    Object.assign(node[list] ?? {}, { nodes });
  }
  const thread = toOpenThread(node);
  const pushes = kind === "pull" ? await readPushes(github, node) : [];
  return { ...thread, acts: [...thread.acts, ...pushes], isWhole: true };
}

/**
 * An ordinary push leaves nothing in the timeline, and a commit's date is its maker's to choose.
 * The branch's activity has the true time and pusher. The date serves only where that is closed.
 */
async function readPushes(github: GitHub, node: ThreadNode): Promise<Act[]> {
  const { headRepository: source, headRefName } = node;
  try {
    if (source) {
      const pushes = await github.rest<{ timestamp: string; actor: { login: string } | null }[]>(
        "GET /repos/{owner}/{repo}/activity",
        {
          ...repoParameters({ owner: source.owner.login, name: source.name }),
          ref: `refs/heads/${headRefName}`,
          per_page: 100,
        },
      );
      return pushes.map(({ timestamp, actor }) => ({
        kind: "push",
        by: toLogin(actor),
        at: Date.parse(timestamp),
      }));
    }
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
  const committedAt = Date.parse(node.commits?.nodes[0]?.commit.committedDate ?? "");
  return committedAt <= Date.parse(node.updatedAt)
    ? [{ kind: "other", by: toLogin(null), at: committedAt }]
    : [];
}

function kindOf({ __typename }: ThreadNode): Kind {
  return __typename === "Issue" ? "issue" : "pull";
}

function act(kind: Act["kind"], actor: Actor, time: string): Act {
  return { kind, by: actorLogin(actor), at: Date.parse(time) };
}

function actsOf(node: ThreadNode): Act[] {
  const comments = node.comments?.nodes ?? [];
  const reviews = node.reviews?.nodes ?? [];
  return [
    ...comments.map(({ id, body, author, createdAt }) => ({
      ...act("comment", author, createdAt),
      marker: toOwnComment(id, body, 0)?.marker,
    })),
    ...reviews.flatMap(({ author, submittedAt }) =>
      submittedAt ? act("other", author, submittedAt) : [],
    ),
    ...[node, ...comments, ...reviews].flatMap(({ editor, lastEditedAt }) =>
      lastEditedAt ? act("other", editor, lastEditedAt) : [],
    ),
    ...(node.timelineItems?.nodes ?? []).map(({ __typename, actor, createdAt, label }) => ({
      ...act(ACT_KINDS[__typename] ?? "other", actor, createdAt),
      label: label?.name,
    })),
  ];
}

function toOpenThread(node: ThreadNode): Omit<OpenThread, "isWhole"> {
  return {
    kind: kindOf(node),
    nodeId: node.id,
    number: node.number,
    title: node.title,
    createdAt: Date.parse(node.createdAt),
    updatedAt: Date.parse(node.updatedAt),
    isLocked: node.locked,
    isDraft: node.isDraft ?? false,
    labels: node.labels.nodes.map(({ name }) => name),
    assignees: node.assignees.nodes.map(toLogin),
    milestone: node.milestone?.title,
    head: node.headRefOid,
    acts: actsOf(node),
  };
}

export async function listInstalledRepos(
  github: GitHub,
): Promise<Omit<RepoRef, "installationId">[]> {
  type Listing = { repositories: { id: number; name: string; owner: { login: string } }[] };
  const repos = [];
  for await (const { repositories } of github.pages<Listing>("GET /installation/repositories")) {
    repos.push(...repositories.map(({ id, name, owner }) => ({ id, name, owner: owner.login })));
  }
  return repos;
}
