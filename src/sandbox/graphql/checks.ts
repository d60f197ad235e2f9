import { type CheckReport, createCheckRun, updateCheckRun } from "../behaviour/checks.ts";
import { checkRunUrl, runUrl } from "../json/checks.ts";
import { gitNodeId } from "../json/git.ts";
import { demand, may, refusal } from "../state/access.ts";
import {
  combinedState,
  latestRuns,
  latestStatuses,
  rollup,
  sameName,
  suiteProgress,
  suitesOn,
} from "../state/queries.ts";
import type { CheckRun, CheckSuite, Repo, Status, Workflow, WorkflowRun } from "../state/types.ts";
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

interface OnCommit {
  repo: Repo;
  oid: string;
}

type CheckInput = { [Key in keyof CheckReport]: CheckReport[Key] | null } & {
  repositoryId: string;
};

interface RunFilter {
  checkType?: string;
  checkName?: string;
  appId?: number;
}

function commitOf({ repo, oid }: OnCommit): object {
  return { type: "Commit", repo, oid };
}

export function findRollup({ repo, oid }: OnCommit, { view }: Query): OnCommit | undefined {
  return rollup(repo, oid, view).length > 0 ? { repo, oid } : undefined;
}

export const commitCheckFields: Fields<OnCommit> = {
  statusCheckRollup: (commit, _, query) => findRollup(commit, query),
  status({ repo, oid }, _, { caller, view }) {
    demand(caller, repo, "statuses:read");
    return latestStatuses(repo, oid, view).length > 0 ? { repo, oid } : undefined;
  },
  checkSuites({ repo, oid }, args: Paging & { filterBy?: RunFilter }, { caller, view }) {
    demand(caller, repo, "checks:read");
    const { appId, checkName } = args.filterBy ?? {};
    const suites = suitesOn(repo, oid, view).filter(
      ({ app, runs }) =>
        (appId ?? app.id) === app.id && (!checkName || runs.some(({ name }) => name === checkName)),
    );
    return rows(suites, args);
  },
};

const statusCheckRollup: Fields<OnCommit> = {
  id: ({ repo, oid }) => gitNodeId("SCR", repo, oid),
  commit: commitOf,
  state: ({ repo, oid }, _, { view }) => upper(combinedState(rollup(repo, oid, view))),
  contexts({ repo, oid }, args: Paging, { caller, view }) {
    // Without its permission, a node is null with an error of its own.
    const results = rollup(repo, oid, view).map((result) =>
      may(caller, repo, result.type === "CheckRun" ? "checks:read" : "statuses:read")
        ? result
        : refusal(caller),
    );
    return connection(results, args);
  },
};

const status: Fields<OnCommit> = {
  commit: commitOf,
  state: ({ repo, oid }, _, { view }) => upper(combinedState(latestStatuses(repo, oid, view))),
  contexts: ({ repo, oid }, _, { view }) => latestStatuses(repo, oid, view),
  context: ({ repo, oid }, { name }: { name: string }, { view }) =>
    latestStatuses(repo, oid, view).find(({ context }) => sameName(context, name)),
};

const statusContext: Fields<Status> = {
  ...nodeFields,
  ...own("context", "description", "targetUrl", "creator"),
  state: ({ state }) => upper(state),
  commit: commitOf,
};

const checkRun: Fields<CheckRun> = {
  ...nodeFields,
  ...own(
    "name",
    "externalId",
    "detailsUrl",
    "startedAt",
    "completedAt",
    "title",
    "summary",
    "text",
  ),
  status: (run) => upper(run.status),
  conclusion: ({ conclusion }) => upper(conclusion),
  url: checkRunUrl,
  permalink: checkRunUrl,
  checkSuite: ({ suite }) => suite,
  repository: ({ repo }) => repo,
};

const checkSuite: Fields<CheckSuite> = {
  ...nodeFields,
  ...own("app"),
  commit: commitOf,
  repository: ({ repo }) => repo,
  updatedAt: (suite, _, { view }) => view.see(suite.workflowRun)?.updatedAt ?? suite.createdAt,
  status: (suite, _, { view }) => upper(suiteProgress(suite, view).status),
  conclusion: (suite, _, { view }) => upper(suiteProgress(suite, view).conclusion),
  workflowRun({ repo, workflowRun }, _, { caller, view }) {
    if (workflowRun) demand(caller, repo, "actions:read");
    return view.see(workflowRun);
  },
  checkRuns(suite, args: Paging & { filterBy?: RunFilter }, { view }) {
    const { checkType, checkName, appId, ...others } = args.filterBy ?? {};
    refuseArguments("CheckRunFilter", others);
    const runs = checkType === "ALL" ? view.all(suite.runs) : latestRuns(suite, view);
    return rows(
      runs.filter(
        ({ name }) => (checkName ?? name) === name && (appId ?? suite.app.id) === suite.app.id,
      ),
      args,
    );
  },
};

const workflowRun: Fields<WorkflowRun> = {
  ...nodeFields,
  ...own("event", "workflow", "updatedAt"),
  url: runUrl,
  runNumber: ({ number }) => number,
  runAttempt: ({ attempts }) => attempts.length,
  displayTitle: ({ title }) => title,
  checkSuite: ({ suite }) => suite,
  file: ({ workflow }) => ({ path: workflow.path }),
};

const workflow: Fields<Workflow> = { ...nodeFields, ...own("name") };

function toReport(input: CheckInput): CheckReport {
  const given: CheckReport = Object.fromEntries(
    Object.entries(input).filter(([, value]) => value !== null),
  );
  return {
    ...given,
    status: given.status?.toLowerCase(),
    conclusion: given.conclusion?.toLowerCase(),
  };
}

export const checkMutations: Mutations = {
  async createCheckRun(input: CheckInput & { name: string; headSha: string }, query) {
    const repo = lookUp<Repo>(query, input.repositoryId, "Repository");
    return {
      checkRun: await createCheckRun(
        query.caller,
        repo,
        input.headSha,
        input.name,
        toReport(input),
      ),
    };
  },
  updateCheckRun(input: CheckInput & { checkRunId: string }, query) {
    lookUp<Repo>(query, input.repositoryId, "Repository");
    const run = lookUp<CheckRun>(query, input.checkRunId, "CheckRun");
    updateCheckRun(query.caller, run, toReport(input));
    return { checkRun: run };
  },
};

export const checkTypes: Types = {
  StatusCheckRollup: statusCheckRollup,
  Status: status,
  StatusContext: statusContext,
  CheckRun: checkRun,
  CheckSuite: checkSuite,
  WorkflowRun: workflowRun,
  Workflow: workflow,
};
