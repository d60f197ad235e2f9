import { type Commit, readCommit, subject } from "../git/commits.ts";
import { diff, type FileChange } from "../git/diff.ts";
import { demand } from "../state/access.ts";
import { ApiError, found } from "../state/errors.ts";
import { BRANCHES, branchTip, findCommit } from "../state/queries.ts";
import type { Account, Caller, Pull, QueueEntry, Repo, WorkflowRun } from "../state/types.ts";
import { startRun } from "./runs.ts";
import {
  matchesBranch,
  matchesPaths,
  readWorkflows,
  type Trigger,
  WORKFLOWS,
  type WorkflowFile,
} from "./workflow-files.ts";

const DEFAULT_TYPES = ["opened", "synchronize", "reopened"];
const SKIPS_CI = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]/;

function changedPaths(files: FileChange[]): string[] {
  return files.flatMap(({ path, previousPath }) => (previousPath ? [previousPath, path] : [path]));
}

export async function defaultWorkflows(repo: Repo): Promise<WorkflowFile[]> {
  const tip = branchTip(repo, repo.defaultBranch);
  return tip ? readWorkflows(repo.git, tip) : [];
}

function isFirstTimer({ repo, headRepo }: Pull, account: Account): boolean {
  if (headRepo === repo || repo.isPrivate || account.type === "Bot") return false;
  return (
    !repo.collaborators.has(account) &&
    !repo.owner.members.has(account) &&
    !repo.contributors.has(account)
  );
}

export async function triggerPull(pull: Pull, action: string, actor: Account): Promise<void> {
  const { repo, headRepo, headRef: headBranch, title, testMerge, baseRef, files } = pull;
  const head = await readCommit(repo.git, pull.headOid);
  const sources = {
    // These come from the test merge, so a conflicted pull request gets none.
    pull_request: testMerge ? await readWorkflows(repo.git, testMerge) : [],
    pull_request_target: await defaultWorkflows(repo),
  };
  for (const [event, workflows] of Object.entries(sources)) {
    for (const file of workflows) {
      const trigger = file.on[event];
      if (!trigger || !(trigger.types ?? DEFAULT_TYPES).includes(action)) continue;
      if (!matchesBranch(trigger, baseRef) || !matchesPaths(trigger, changedPaths(files))) continue;
      const needsApproval = event === "pull_request" && isFirstTimer(pull, pull.author);
      startRun(file, { repo, event, title, head, headRepo, headBranch, actor, needsApproval });
    }
  }
}

export async function triggerPush(
  repo: Repo,
  headBranch: string,
  before: string | undefined,
  head: Commit,
  actor: Account,
): Promise<void> {
  // Actions is off in a new fork.
  if (repo.parent || SKIPS_CI.test(head.message)) return;
  for (const file of await readWorkflows(repo.git, head.oid)) {
    const trigger = file.on.push;
    if (!trigger || !matchesBranch(trigger, headBranch)) continue;
    if (trigger.tags && !trigger.branches && !trigger["branches-ignore"]) continue;
    const from = (trigger.paths ?? trigger["paths-ignore"]) && (before ?? head.parents[0]);
    if (from && !matchesPaths(trigger, changedPaths(await diff(repo.git, from, head.oid))))
      continue;
    startRun(file, {
      repo,
      event: "push",
      title: subject(head),
      head,
      headRepo: repo,
      headBranch,
      actor,
    });
  }
}

export async function triggerMergeGroup(
  { repo, branch, pull }: QueueEntry,
  headBranch: string,
  oid: string,
  actor: Account,
): Promise<void> {
  const head = await readCommit(repo.git, oid);
  const cause = { repo, title: pull.title, head, headRepo: repo, headBranch, actor };
  for (const file of await readWorkflows(repo.git, oid)) {
    const trigger = file.on.merge_group;
    if (trigger && matchesBranch(trigger, branch))
      startRun(file, { ...cause, event: "merge_group" });
  }
}

function fillInputs(
  { inputs: declared }: Trigger,
  given: Record<string, string>,
): Record<string, string> {
  const names = Object.keys(given);
  if (names.length > 25)
    throw new ApiError(
      422,
      `No more than 25 properties are allowed; ${names.length} were supplied.`,
    );
  if (JSON.stringify(given).length > 65_535) throw new ApiError(422, "inputs are too large.");
  const unexpected = names.filter((name) => !Object.hasOwn(declared ?? {}, name));
  if (unexpected.length > 0)
    throw new ApiError(422, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`);
  const filled = Object.entries(declared ?? {}).map(([name, input]) => {
    const value = given[name] || input?.default;
    if (input?.required && value === undefined)
      throw new ApiError(422, `Required input '${name}' not provided`);
    return [name, value ?? ""] as const;
  });
  return Object.fromEntries(filled);
}

/** REST names a workflow by its id or its file name. */
export function isWorkflow(repo: Repo, path: string, idOrName: string): boolean {
  return (
    path === `${WORKFLOWS}/${idOrName}` ||
    path === idOrName ||
    String(repo.workflows.get(path)?.id) === idOrName
  );
}

export async function dispatch(
  caller: Caller,
  repo: Repo,
  workflow: string,
  ref: string,
  given: Record<string, string>,
): Promise<WorkflowRun> {
  demand(caller, repo, "actions:write");
  const { path } = found(
    (await defaultWorkflows(repo)).find((file) => isWorkflow(repo, file.path, workflow)),
  );
  const headBranch = ref.replace(/^refs\/(heads|tags)\//, "");
  const head =
    (await findCommit(repo, BRANCHES + headBranch)) ??
    (await findCommit(repo, `refs/tags/${headBranch}`));
  if (!head) throw new ApiError(422, `No ref found for: ${ref}`);
  const file = (await readWorkflows(repo.git, head.oid)).find(
    (candidate) => candidate.path === path,
  );
  const trigger = file?.on.workflow_dispatch;
  if (!trigger) throw new ApiError(422, "Workflow does not have 'workflow_dispatch' trigger");
  const inputs = fillInputs(trigger, given);
  const cause = { repo, head, headRepo: repo, headBranch, actor: caller.account, inputs };
  return startRun(file, { ...cause, event: "workflow_dispatch", title: file.name ?? path });
}
