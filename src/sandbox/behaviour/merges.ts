import { type Commit, compareCommits, readCommit, writeCommit } from "../git/commits.ts";
import { mergedTree, rebase } from "../git/merge.ts";
import { signatureOf } from "../json/git.ts";
import { demand } from "../state/access.ts";
import { ApiError, found } from "../state/errors.ts";
import type { View } from "../state/history.ts";
import {
  BRANCHES,
  branchTip,
  combinedState,
  findCommit,
  rollup,
  rulesFor,
} from "../state/queries.ts";
import type { Account, Caller, Pull, Repo } from "../state/types.ts";
import { markMerged } from "./pulls.ts";
import { applyPush, checkWorkflowPermission, describePush, pushRef } from "./pushes.ts";
import { bindingRules, isBehind, mergeViolation } from "./rules.ts";

export interface MergeRequest {
  method: "merge" | "squash" | "rebase";
  expectedHead?: string;
  title?: string;
  message?: string;
}

const MAX_REBASED_COMMITS = 100;

/** Null until GitHub's background job has had `delayMs` since the head or the base moved. */
export async function isMergeable(
  pull: Pull,
  view: View,
  delayMs: number,
): Promise<boolean | null> {
  const base = view.see(pull.repo.refs.get(BRANCHES + pull.baseRef));
  const head = view.see(pull.repo.refs.get(`refs/pull/${pull.number}/head`));
  if (pull.state === "closed" || !base) return null;
  const earlier = view.earlier(delayMs);
  const [oldBase, oldHead] = [base, head].map((ref) =>
    earlier.see(pull.repo.refs.get(ref?.name ?? "")),
  );
  if (oldBase?.oid !== base.oid || oldHead?.oid !== head?.oid) return null;
  return (await mergedTree(pull.repo.git, base.oid, pull.headOid)) !== undefined;
}

export async function mergeState(pull: Pull, mergeable: boolean | null): Promise<string> {
  const { repo, baseRef } = pull;
  const tip = branchTip(repo, baseRef);
  if (mergeable === null || !tip) return "unknown";
  if (!mergeable) return "dirty";
  const rules = rulesFor(repo, baseRef);
  if (rules.some(({ strict }) => strict) && (await isBehind(pull, tip))) return "behind";
  if (mergeViolation(pull, rules, false)) return "blocked";
  const results = rollup(repo, pull.headOid);
  return results.length === 0 || combinedState(results) === "success" ? "clean" : "unstable";
}

export async function buildMerge(
  pull: Pull,
  tip: string,
  merger: Account,
  request: MergeRequest,
): Promise<string> {
  const { repo, headOid, number } = pull;
  const tree = await mergedTree(repo.git, tip, headOid);
  if (!tree) throw new ApiError(405, "Pull Request is not mergeable");
  const committer = signatureOf(merger);
  if (request.method === "rebase") {
    const rebased =
      pull.commits.length <= MAX_REBASED_COMMITS &&
      (await rebase(repo.git, headOid, tip, committer));
    if (!rebased) throw new ApiError(405, "This branch can't be rebased");
    return rebased;
  }
  const { title, body, ...commit } =
    request.method === "squash"
      ? {
          title: `${pull.title} (#${number})`,
          body: pull.commits.map(({ message }) => `* ${message}`).join("\n\n"),
          parents: [tip],
          author: signatureOf(pull.author),
        }
      : {
          title: `Merge pull request #${number} from ${pull.headRepo.owner.login}/${pull.headRef}`,
          body: pull.title,
          parents: [tip, headOid],
          author: committer,
        };
  const message = `${request.title ?? title}\n\n${request.message ?? body}`;
  return writeCommit(repo.git, { ...commit, tree, committer, message });
}

/** Like GitHub's, it can be told which head to expect but not which base. */
export function mergePull(caller: Caller, pull: Pull, request: MergeRequest): Promise<string> {
  const { repo } = pull;
  demand(caller, repo, "contents:write");
  return repo.git.exclusive(async () => {
    const tip = branchTip(repo, pull.baseRef);
    if (pull.state === "closed" || !tip) throw new ApiError(405, "Pull Request is not mergeable");
    if (pull.draft) throw new ApiError(405, "Pull Request is still a draft");
    if ((request.expectedHead ?? pull.headOid) !== pull.headOid) {
      throw new ApiError(409, "Head branch was modified. Review and try the merge again.");
    }
    if (request.method === "merge" && !repo.allowsMergeCommits) {
      throw new ApiError(405, "Merge commits are not allowed on this repository.");
    }
    const rules = bindingRules(repo, pull.baseRef, caller.account);
    const violation = rules.some(({ mergeQueue }) => mergeQueue)
      ? "Changes must be made through the merge queue"
      : mergeViolation(pull, rules, await isBehind(pull, tip));
    if (violation) throw new ApiError(405, violation);
    const oid = await buildMerge(pull, tip, caller.account, request);
    const push = await describePush(repo, BRANCHES + pull.baseRef, oid);
    await checkWorkflowPermission(caller, push);
    markMerged(pull, caller.account, oid);
    await applyPush(push, caller.account);
    return oid;
  });
}

/** Undefined if the branch already has the head. */
export function mergeIntoBranch(
  caller: Caller,
  repo: Repo,
  branch: string,
  head: string,
  message?: string,
): Promise<Commit | undefined> {
  demand(caller, repo, "contents:write");
  return repo.git.exclusive(async () => {
    const tip = found(branchTip(repo, branch), "Base does not exist");
    const { oid } = found(await findCommit(repo, head), "Head does not exist");
    if ((await compareCommits(repo.git, tip, oid)).ahead.length === 0) return undefined;
    const tree = await mergedTree(repo.git, tip, oid);
    if (!tree) throw new ApiError(409, "Merge conflict");
    const author = signatureOf(caller.account);
    const merge = writeCommit(repo.git, {
      tree,
      parents: [tip, oid],
      author,
      committer: author,
      message: message ?? `Merge ${head} into ${branch}`,
    });
    await pushRef(caller, await describePush(repo, BRANCHES + branch, merge));
    return readCommit(repo.git, merge);
  });
}
