import { posix } from "node:path";
import {
  type Check,
  type CheckResults,
  checkRunState,
  statusState,
  type WorkflowRun,
  workflowRunState,
} from "../../model/checks.ts";
import type { OwnCheck } from "../../model/record.ts";
import { readRunAttempts } from "../actions.ts";
import type { GitHub } from "../client.ts";
import { ACTOR, type Actor, actorLogin, allNodes, NEXT_PAGE, type Page } from "../graphql.ts";
import { queryRepository, type RepoName } from "../repository.ts";

interface StatusNode {
  __typename: "StatusContext";
  context: string;
  state: string;
  targetUrl: string | null;
  creator: Actor;
  createdAt: string;
}

interface CheckRunNode {
  __typename: "CheckRun";
  id: string;
  databaseId: number;
  name: string;
  status: string;
  conclusion: string | null;
  externalId: string | null;
  detailsUrl: string | null;
  startedAt: string | null;
  completedAt: string | null;
  checkSuite: { databaseId: number; app: { databaseId: number; slug: string } | null };
}

interface SuiteNode {
  databaseId: number;
  status: string;
  conclusion: string | null;
  workflowRun: {
    databaseId: number;
    event: string;
    runAttempt?: number;
    url: string;
    createdAt: string;
    file: { path: string } | null;
    workflow: { name: string };
  } | null;
}

export interface CommitResultsNode {
  oid: string;
  statusCheckRollup: { contexts: Page<StatusNode | CheckRunNode> } | null;
  checkSuites: Page<SuiteNode>;
}

function contextsField(after = ""): string {
  return `statusCheckRollup { contexts(first: 100 ${after}) { ${NEXT_PAGE} nodes { __typename
    ... on StatusContext { context state targetUrl createdAt creator ${ACTOR} }
    ... on CheckRun { id databaseId name status conclusion externalId detailsUrl startedAt
      completedAt checkSuite { databaseId app { databaseId slug } } } } } }`;
}

/** A run that waits for approval, or could not start, has a suite but no check run. */
function suitesField(after = ""): string {
  return `checkSuites(first: 100 ${after}) { ${NEXT_PAGE} nodes { databaseId status conclusion
    workflowRun { databaseId event runAttempt url createdAt file { path } workflow { name } } } }`;
}

export const COMMIT_RESULTS = `oid ${contextsField()} ${suitesField()}`;

export interface CommitResults extends CheckResults {
  ownChecks: (OwnCheck & { isPassing: boolean })[];
}

/** Everything reported on a commit. Pass `first` when another query already brought it. */
export async function readCommitResults(
  github: GitHub,
  repo: RepoName,
  { sha, appId, first }: { sha: string; appId: number; first?: CommitResultsNode },
): Promise<CommitResults> {
  const ask = async (fields: string, after?: string | null): Promise<CommitResultsNode> => {
    const { object } = await queryRepository<{ object: CommitResultsNode }>(github, repo, {
      fields: `object(oid: $sha) { ... on Commit { ${fields} } }`,
      declarations: `, $sha: GitObjectID!${after ? ", $after: String" : ""}`,
      variables: { sha, after },
    });
    return object;
  };
  const contextsOf = (node: CommitResultsNode): Page<StatusNode | CheckRunNode> =>
    node.statusCheckRollup?.contexts ?? {
      nodes: [],
      pageInfo: { hasNextPage: false, endCursor: null },
    };
  const commit = first?.oid === sha ? first : await ask(COMMIT_RESULTS);
  const [contexts, suites] = await Promise.all([
    allNodes(
      async (after) => contextsOf(await ask(contextsField("after: $after"), after)),
      contextsOf(commit),
    ),
    allNodes(
      async (after) => (await ask(suitesField("after: $after"), after)).checkSuites,
      commit.checkSuites,
    ),
  ]);
  const lacksAttempts = suites.some(({ workflowRun }) => workflowRun && !workflowRun.runAttempt);
  const attempts = lacksAttempts ? await readRunAttempts(github, repo, sha) : undefined;
  const isOwn = (node: StatusNode | CheckRunNode): node is CheckRunNode =>
    node.__typename === "CheckRun" && node.checkSuite.app?.databaseId === appId;
  return {
    checks: contexts.filter((node): boolean => !isOwn(node)).map((node) => toCheck(node, sha)),
    workflowRuns: suites.flatMap((suite) => toWorkflowRun(suite, sha, attempts)),
    ownChecks: contexts
      .filter(isOwn)
      .toSorted((one, other) => one.databaseId - other.databaseId)
      .map(({ id, name, externalId, status, conclusion }) => ({
        nodeId: id,
        name,
        sha,
        reportDigest: externalId ?? "",
        isFinished: status === "COMPLETED",
        isPassing: checkRunState(status, conclusion) === "passed",
      })),
  };
}

function toCheck(node: StatusNode | CheckRunNode, sha: string): Check {
  if (node.__typename === "StatusContext") {
    return {
      id: `status:${node.context.toLowerCase()}`,
      name: node.context,
      sha,
      state: statusState(node.state),
      url: node.targetUrl ?? undefined,
      by: actorLogin(node.creator),
      at: Date.parse(node.createdAt),
    };
  }
  const { databaseId: suiteId, app } = node.checkSuite;
  return {
    id: `check:${node.databaseId}`,
    name: node.name,
    sha,
    state: checkRunState(node.status, node.conclusion),
    url: node.detailsUrl ?? undefined,
    by: `${app?.slug}[bot]`,
    at: node.startedAt ? Date.parse(node.startedAt) : 0,
    completedAt: node.completedAt ? Date.parse(node.completedAt) : undefined,
    checkRun: { id: node.databaseId, appId: app?.databaseId ?? 0, suiteId },
  };
}

function toWorkflowRun(
  suite: SuiteNode,
  sha: string,
  attempts?: Map<number, number>,
): WorkflowRun[] {
  const run = suite.workflowRun;
  if (!run) return [];
  return [
    {
      id: run.databaseId,
      suiteId: suite.databaseId,
      sha,
      name: run.workflow.name,
      file: posix.basename(run.file?.path ?? run.workflow.name),
      event: run.event,
      attempt: run.runAttempt ?? attempts?.get(run.databaseId) ?? 1,
      state: workflowRunState(suite.status, suite.conclusion),
      url: run.url,
      at: Date.parse(run.createdAt),
    },
  ];
}
