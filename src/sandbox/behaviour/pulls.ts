import { compareCommits, writeCommit } from "../git/commits.ts";
import { diff } from "../git/diff.ts";
import { mergedTree } from "../git/merge.ts";
import { signatureOf } from "../json/git.ts";
import { demand, demandOn, unlessAuthor } from "../state/access.ts";
import { invalid } from "../state/errors.ts";
import { change, created } from "../state/history.ts";
import { branchTip, openPulls } from "../state/queries.ts";
import type { Account, Caller, Issue, Proposal, Pull, Ref, Repo } from "../state/types.ts";
import { announce, record } from "./events.ts";
import { markClosed, markReopened, newThread, type Wording } from "./issues.ts";
import { triggerPull } from "./triggers.ts";

interface PullRequest extends Wording {
  /** `branch`, or `owner:branch` for a fork. */
  head: string;
  base: string;
  draft?: boolean;
}

type Branches = Pick<Pull, "repo" | "baseRef" | "headRepo" | "headRef">;

/** Sets a ref, or deletes it, with none of a push's consequences. */
export function storeRef(repo: Repo, name: string, oid: string | undefined): void {
  const ref = repo.refs.get(name);
  if (ref) change(ref, oid ? { oid, deleted: false } : { deleted: true });
  else if (oid) repo.refs.set(name, created<Ref>({ name, oid }));
}

export function network(repo: Repo): Repo[] {
  return [...repo.world.repos.values()].filter(({ git }) => git === repo.git);
}

/** Undefined if the branches share no history. */
async function propose({
  repo,
  baseRef,
  headRepo,
  headRef,
}: Branches): Promise<Proposal | undefined> {
  const { git, world } = repo;
  const [baseOid, headOid] = [branchTip(repo, baseRef), branchTip(headRepo, headRef)];
  if (!baseOid) throw invalid("PullRequest", "base", `There is no branch ${baseRef}`, "invalid");
  if (!headOid) throw invalid("PullRequest", "head", `There is no branch ${headRef}`, "invalid");
  const { mergeBase, ahead: commits } = await compareCommits(git, baseOid, headOid);
  if (!mergeBase) return undefined;
  const [files, tree] = await Promise.all([
    diff(git, mergeBase.oid, headOid),
    mergedTree(git, baseOid, headOid),
  ]);
  const author = signatureOf(world.account("web-flow"));
  const message = `Merge ${headOid} into ${baseOid}`;
  const testMerge =
    tree &&
    writeCommit(git, { tree, parents: [baseOid, headOid], author, committer: author, message });
  return { baseRef, baseOid, headOid, commits, files, testMerge };
}

async function proposeAnew(branches: Branches): Promise<Proposal> {
  const { repo, baseRef, headRepo, headRef } = branches;
  const refuse = (message: string): Error => invalid("PullRequest", "base", message);
  if (
    openPulls(repo).some(
      (pull) => pull.headRepo === headRepo && pull.headRef === headRef && pull.baseRef === baseRef,
    )
  ) {
    throw refuse(`A pull request already exists for ${headRepo.owner.login}:${headRef}.`);
  }
  const proposal = await propose(branches);
  if (!proposal) throw refuse(`The ${headRef} branch has no history in common with ${baseRef}`);
  if (proposal.commits.length === 0) throw refuse(`No commits between ${baseRef} and ${headRef}`);
  return proposal;
}

function adopt(pull: Pull, proposal: Proposal): void {
  change(pull, proposal);
  storeRef(pull.repo, `refs/pull/${pull.number}/head`, proposal.headOid);
  storeRef(pull.repo, `refs/pull/${pull.number}/merge`, proposal.testMerge);
}

export function openPull(caller: Caller, repo: Repo, request: PullRequest): Promise<Pull> {
  demand(caller, repo, "pull_requests:write", "read");
  const [headRef = "", login] = request.head.split(":").reverse();
  const owner = login === undefined ? repo.owner : repo.world.findAccount(login);
  const headRepo = [repo, ...network(repo)].find((candidate) => candidate.owner === owner);
  if (!headRepo) throw invalid("PullRequest", "head", `${login} has no fork`, "invalid");
  return repo.git.exclusive(async () => {
    const proposal = await proposeAnew({ repo, baseRef: request.base, headRepo, headRef });
    const pull = repo.world.add<Pull>("PullRequest", () => ({
      ...newThread(repo, caller.account, "pull", request),
      ...proposal,
      headRepo,
      headRef,
      draft: request.draft ?? false,
      merge: null,
      reviewers: [],
      reviews: [],
      reviewComments: [],
    }));
    repo.issues.push(pull);
    adopt(pull, proposal);
    announce(pull, "opened", caller.account);
    await triggerPull(pull, "opened", caller.account);
    return pull;
  });
}

/** Follows a push to the head branch. Only a forced one leaves a trace in the timeline. */
export async function synchronize(pull: Pull, pusher: Account, forced: boolean): Promise<void> {
  const before = pull.headOid;
  const proposal = branchTip(pull.headRepo, pull.headRef) && (await propose(pull));
  if (!proposal) return markClosed(pull, pusher);
  adopt(pull, proposal);
  if (forced) record(pull, "HeadRefForcePushedEvent", pusher, { before, after: pull.headOid });
  announce(pull, "synchronize", pusher, { before, after: pull.headOid });
  if (proposal.commits.length === 0) markClosed(pull, pusher);
  else await triggerPull(pull, "synchronize", pusher);
}

export function retarget(caller: Caller, pull: Pull, baseRef: string): Promise<void> {
  demandOn(caller, pull, "write", unlessAuthor(caller, pull, "write"));
  return pull.repo.git.exclusive(async () => {
    const { baseRef: previousRefName, baseOid } = pull;
    if (baseRef === previousRefName) return;
    if (pull.state === "closed")
      throw invalid(
        "PullRequest",
        "base",
        "Cannot change the base branch of a closed pull request.",
      );
    adopt(pull, await proposeAnew({ ...pull, baseRef }));
    record(pull, "BaseRefChangedEvent", caller.account, {
      previousRefName,
      currentRefName: baseRef,
    });
    const changes = { base: { ref: { from: previousRefName }, sha: { from: baseOid } } };
    announce(pull, "edited", caller.account, { changes });
    await triggerPull(pull, "edited", caller.account);
  });
}

async function reopenPull(pull: Pull, actor: Account): Promise<void> {
  const refuse = (why: string): Error =>
    invalid("PullRequest", "state", `state cannot be changed. ${why}`);
  if (pull.merge) throw refuse("The pull request has been merged.");
  const proposal = await proposeAnew(pull);
  const { behind } = await compareCommits(pull.repo.git, pull.headOid, proposal.headOid);
  if (behind > 0) throw refuse(`The ${pull.headRef} branch was force-pushed or recreated.`);
  adopt(pull, proposal);
  markReopened(pull, actor);
  await triggerPull(pull, "reopened", actor);
}

export function setState(
  caller: Caller,
  issue: Issue | Pull,
  state: "open" | "closed",
  reason?: string,
): Promise<void> {
  demandOn(caller, issue, "write", unlessAuthor(caller, issue, "triage"));
  return issue.repo.git.exclusive(async () => {
    if (issue.state === state) return;
    if (state === "closed") markClosed(issue, caller.account, reason);
    else if (issue.type === "Issue") markReopened(issue, caller.account);
    else await reopenPull(issue, caller.account);
  });
}

export async function setDraft(caller: Caller, pull: Pull, draft: boolean): Promise<void> {
  demandOn(caller, pull, "write", unlessAuthor(caller, pull, "write"));
  if (pull.draft === draft) return;
  const action = draft ? "converted_to_draft" : "ready_for_review";
  change(pull, { draft });
  record(pull, draft ? "ConvertToDraftEvent" : "ReadyForReviewEvent", caller.account);
  announce(pull, action, caller.account);
  await triggerPull(pull, action, caller.account);
}

export function markMerged(pull: Pull, by: Account, oid: string): void {
  change(pull, { merge: { oid, by } });
  pull.repo.contributors.add(pull.author);
  storeRef(pull.repo, `refs/pull/${pull.number}/merge`, undefined);
  record(pull, "MergedEvent", by, { mergeRefName: pull.baseRef });
  markClosed(pull, by);
}
