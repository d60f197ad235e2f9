import { type Commit, compareCommits, readCommit } from "../git/commits.ts";
import { NO_COMMIT } from "../git/store.ts";
import { findEntry } from "../git/trees.ts";
import type { Json } from "../json/accounts.ts";
import { signatureOf, simpleCommitJson } from "../json/git.ts";
import { demand, may } from "../state/access.ts";
import { ApiError } from "../state/errors.ts";
import { present } from "../state/history.ts";
import { BRANCHES, branchTip, findCommit, openPulls } from "../state/queries.ts";
import type { Account, Activity, Caller, Repo } from "../state/types.ts";
import { emit } from "./events.ts";
import { markClosed } from "./issues.ts";
import { markMerged, network, storeRef, synchronize } from "./pulls.ts";
import { bindingRules, pushViolation } from "./rules.ts";
import { triggerPush } from "./triggers.ts";
import { WORKFLOWS } from "./workflow-files.ts";

export interface Push {
  repo: Repo;
  ref: string;
  branch: string | undefined;
  before: string | undefined;
  after: string | undefined;
  head: Commit | undefined;
  commits: Commit[];
  forced: boolean;
}

const MAX_LISTED_COMMITS = 2048;
const INVALID_REF = /[\p{Cc} ~^:?*[\\]|\.\.|\/[/.]|@\{|[/.]$|\.lock(\/|$)/u;

export async function describePush(
  repo: Repo,
  ref: string,
  after: string | undefined,
): Promise<Push> {
  const before = present.see(repo.refs.get(ref))?.oid;
  const branch = ref.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : undefined;
  const head = after === undefined ? undefined : await findCommit(repo, after);
  if (after && !head) throw new ApiError(422, "Object does not exist");
  const known = before ?? branchTip(repo, repo.defaultBranch);
  const { ahead = [], behind = 0 } =
    head && branch ? await compareCommits(repo.git, known, head.oid) : {};
  return {
    repo,
    ref,
    branch,
    before,
    after,
    head,
    commits: ahead,
    forced: before !== undefined && behind > 0,
  };
}

function announcePush(
  { repo, ref, before, after, head, commits, forced }: Push,
  pusher: Account,
): void {
  const describe = (commit: Commit): Json => ({
    ...simpleCommitJson(commit),
    distinct: true,
    url: `${repo.htmlUrl}/commit/${commit.oid}`,
  });
  const { name, email } = signatureOf(pusher);
  emit(repo, "push", pusher, {
    ref,
    before: before ?? NO_COMMIT,
    after: after ?? NO_COMMIT,
    created: !before,
    deleted: !after,
    forced,
    base_ref: null,
    compare: `${repo.htmlUrl}/compare/${before ?? NO_COMMIT}...${after ?? NO_COMMIT}`,
    commits: commits.slice(-MAX_LISTED_COMMITS).map(describe),
    head_commit: head ? describe(head) : null,
    pusher: { name, email: pusher.type === "Bot" ? null : email },
  });
}

/** Moves the ref and lets everything follow. The caller holds the repository's lock. */
export async function applyPush(push: Push, pusher: Account): Promise<void> {
  const { repo, branch, before, after, head } = push;
  if (before === after) return;
  storeRef(repo, push.ref, after);
  announcePush(push, pusher);
  if (branch === undefined) return;
  const activity = { repo, ref: push.ref, before, after, forced: push.forced, actor: pusher };
  repo.activity.push(repo.world.add<Activity>("Activity", () => activity));
  const arrived = new Set(push.commits.map(({ oid }) => oid));
  for (const pull of network(repo).flatMap((member) => openPulls(member))) {
    if (pull.headRepo === repo && pull.headRef === branch)
      await synchronize(pull, pusher, push.forced);
    else if (pull.repo !== repo || pull.baseRef !== branch) continue;
    else if (!after) markClosed(pull, pusher);
    else if (arrived.has(pull.headOid)) {
      const merge = push.commits.find(({ parents }) => parents[1] === pull.headOid);
      markMerged(pull, pusher, merge?.oid ?? pull.headOid);
    }
  }
  if (head) await triggerPush(repo, branch, before, head, pusher);
}

export async function checkWorkflowPermission(
  caller: Caller,
  { repo, before, head }: Push,
): Promise<void> {
  const known = before ?? branchTip(repo, repo.defaultBranch);
  if (!head || may(caller, repo, "workflows:write")) return;
  const old =
    known === undefined
      ? undefined
      : await findEntry(repo.git, (await readCommit(repo.git, known)).tree, WORKFLOWS);
  if (old?.oid !== (await findEntry(repo.git, head.tree, WORKFLOWS))?.oid) {
    throw new ApiError(
      403,
      "refusing to allow a GitHub App to create or update a workflow without `workflows` permission",
    );
  }
}

function checkRefName({ repo, ref, before }: Push): void {
  if (ref.startsWith("refs/pull/")) throw new ApiError(422, "deny updating a hidden ref");
  if (!/^refs\/[^/]+\/./.test(ref) || INVALID_REF.test(ref))
    throw new ApiError(422, `${ref} is not a valid ref name.`);
  if (before) return;
  const clash = present
    .all(repo.refs.values())
    .find(({ name }) => name.startsWith(`${ref}/`) || ref.startsWith(`${name}/`));
  if (clash) throw new ApiError(422, `cannot lock ref '${ref}': '${clash.name}' exists`);
}

/** A push as the caller's rights and the branch's rules allow it. The caller holds the lock. */
export async function pushRef(caller: Caller, push: Push): Promise<void> {
  const { repo, branch, before, after } = push;
  demand(caller, repo, "contents:write");
  checkRefName(push);
  if (!after && branch === repo.defaultBranch)
    throw new ApiError(422, "Cannot delete the default branch");
  const queued = present.all(repo.mergeQueue?.entries ?? []);
  if (queued.some(({ pull }) => pull.headRepo === repo && pull.headRef === branch))
    throw new ApiError(422, "A pull request for this branch has been added to a merge queue.");
  const rules = branch && before ? bindingRules(repo, branch, caller.account) : [];
  const violation = pushViolation(repo, rules, after, push.forced);
  if (violation) throw new ApiError(422, `Repository rule violations found: ${violation}`);
  await checkWorkflowPermission(caller, push);
  await applyPush(push, caller.account);
}
