import type { ConfigFile } from "../../config/files.ts";
import { type Login, toLogin } from "../../model/people.ts";
import type { Bookmarks } from "../../model/record.ts";
import type { BarePull, Issue, Repo, RepoRef } from "../../model/thread.ts";
import type { GitHub, GraphQLProblem } from "../client.ts";
import { CONFIG, type ConfigAnswer, SHARED_CONFIG, toConfigFiles } from "../config-files.ts";
import { actorLogin, aliased, type Nodes, type Page } from "../graphql.ts";
import { LABEL_PAGE, type RepoLabel, readRepoLabels } from "../labels.ts";
import { type Access, type CollaboratorAnswer, collaboratorField, toAccess } from "../people.ts";
import { REPO, type RepoNode, toRepo } from "../repository.ts";
import {
  type Conversation,
  type ConversationNode,
  extendToBookmark,
  listField,
  TEXT,
  type TextNode,
  toConversation,
} from "./conversation.ts";
import { PULL, type PullNode, toPull } from "./pull.ts";
import { type CommitResults, readCommitResults } from "./results.ts";
import { hidesRules, readBranchRules } from "./rules.ts";

interface CommonNode extends TextNode, ConversationNode {
  number: number;
  title: string;
  updatedAt: string;
  labels: Nodes<RepoLabel>;
  assignees: Nodes<{ login: string }>;
  milestone: { title: string } | null;
}

type ThreadNode = CommonNode &
  (
    | { __typename: "Issue"; issueState: string }
    | ({ __typename: "PullRequest"; state: string } & PullNode)
  );

interface RepositoryNode extends RepoNode, Record<`person${number}`, CollaboratorAnswer | null> {
  labels?: Page<RepoLabel>;
  thread: ThreadNode | null;
}

export interface ThreadRequest {
  repo: RepoRef;
  number: number;
  app: { id: number; login: Login };
  /** Whose access to ask for in the same request. */
  people: readonly Login[];
  bookmarks: Bookmarks;
  wantsRepoLabels: boolean;
}

export interface ThreadAnswer {
  repo: Repo;
  thread: Issue | BarePull;
  conversation: Conversation;
  threadLabels: RepoLabel[];
  repoLabels: RepoLabel[] | undefined;
  ownChecks: CommitResults["ownChecks"];
  configFiles: ConfigFile[];
  access: Map<Login, Access>;
}

const COMMON = `${TEXT} number title updatedAt milestone { title }
  labels(first: 100) { nodes { id name } } assignees(first: 10) { nodes { login } }`;

const THREAD = `thread: issueOrPullRequest(number: $number) { __typename
  ... on Issue { ${COMMON} issueState: state
    ${listField("comments", "Issue")} ${listField("timelineItems", "Issue")} }
  ... on PullRequest { ${COMMON} state ${PULL} ${listField("comments", "PullRequest")}
    ${listField("reviews", "PullRequest")} ${listField("timelineItems", "PullRequest")} } }`;

/** One request, plus one for each further page. Undefined when GitHub has no such thread. */
export async function readThread(
  github: GitHub,
  request: ThreadRequest,
): Promise<ThreadAnswer | undefined> {
  const { owner, name } = request.repo;
  const people = aliased("person", "String!", request.people, collaboratorField);
  const { data: answer, problems } = await github.partialQuery<
    ConfigAnswer & { repository: RepositoryNode | null }
  >(
    `query($owner: String!, $name: String!, $number: Int!, $labels: Boolean!${people.declarations}) {
      ${SHARED_CONFIG}
      repository(owner: $owner, name: $name) {
        ${REPO} labels(first: 100) @include(if: $labels) ${LABEL_PAGE}
        ${CONFIG} ${people.fields} ${THREAD} } }`,
    { owner, name, number: request.number, labels: request.wantsRepoLabels, ...people.variables },
    hidesRules,
  );
  const { repository } = answer;
  // After a rename, another repository can take the old name.
  if (!repository?.thread || repository.databaseId !== request.repo.id) return undefined;
  const node = repository.thread;
  const repo = toRepo(repository, request.repo.installationId);
  const [{ thread, ownChecks }, repoLabels] = await Promise.all([
    completeThread(github, request, node, problems),
    repository.labels && readRepoLabels(github, repo, repository.labels),
    completeConversation(github, node, request.bookmarks),
  ]);
  return {
    repo,
    thread,
    conversation: toConversation(node, request.app.login),
    threadLabels: node.labels.nodes,
    repoLabels,
    ownChecks,
    configFiles: toConfigFiles(repo, answer),
    access: new Map(
      request.people.map((login, index) => [login, toAccess(repository[`person${index}`])]),
    ),
  };
}

async function completeThread(
  github: GitHub,
  { repo, app }: ThreadRequest,
  node: ThreadNode,
  problems: readonly GraphQLProblem[],
): Promise<Pick<ThreadAnswer, "thread" | "ownChecks">> {
  const state = node.__typename === "Issue" ? node.issueState : node.state;
  const common: Issue = {
    kind: "issue",
    nodeId: node.id,
    number: node.number,
    url: node.url,
    title: node.title,
    body: node.body,
    author: actorLogin(node.author),
    createdAt: Date.parse(node.createdAt),
    updatedAt: Date.parse(node.updatedAt),
    state: state.toLowerCase() as Issue["state"],
    labels: node.labels.nodes.map((label) => label.name),
    assignees: node.assignees.nodes.map(toLogin),
    milestone: node.milestone?.title,
  };
  if (node.__typename === "Issue") return { thread: common, ownChecks: [] };
  const first = node.commits.nodes[0]?.commit;
  const [results, rules] = await Promise.all([
    readCommitResults(github, repo, { sha: node.headRefOid, appId: app.id, first }),
    readBranchRules(github, repo, { name: node.baseRefName, node: node.baseRef }, problems),
  ]);
  return { thread: toPull(common, node, results, rules), ownChecks: results.ownChecks };
}

async function completeConversation(
  github: GitHub,
  node: ThreadNode,
  bookmarks: Bookmarks,
): Promise<void> {
  const lists = (["comments", "reviews", "timelineItems"] as const).map(async (list) => {
    const page = node[list];
    if (!page) return;
    await extendToBookmark(page, bookmarks[list], async (before) => {
      const field = listField(list, node.__typename, "before: $before");
      const earlier = await github.query<{ node: Required<ConversationNode> }>(
        `query($id: ID!, $before: String) { node(id: $id) { ... on ${node.__typename} { ${field} } } }`,
        { id: node.id, before },
      );
      return earlier.node[list];
    });
  });
  await Promise.all(lists);
}
