import { readCommit } from "../git/commits.ts";
import { mergedTree } from "../git/merge.ts";
import { simpleCommitJson } from "../json/git.ts";
import { demand } from "../state/access.ts";
import { ApiError } from "../state/errors.ts";
import { change, present, type View } from "../state/history.ts";
import { BRANCHES, branchTip, rulesFor } from "../state/queries.ts";
import type { Account, Caller, Pull, QueueEntry, Repo } from "../state/types.ts";
import { announce, emit } from "./events.ts";
import { buildMerge } from "./merges.ts";
import { markMerged, storeRef } from "./pulls.ts";
import { applyPush, describePush } from "./pushes.ts";
import { mergeViolation, unmetCheck } from "./rules.ts";
import { triggerMergeGroup } from "./triggers.ts";

type Reason = "MANUAL" | "MERGE" | "MERGE_CONFLICT" | "CI_FAILURE" | "UNKNOWN_REMOVAL_REASON";

export function hasMergeQueue(repo: Repo, branch: string): boolean {
  return rulesFor(repo, branch).some(({ mergeQueue }) => mergeQueue);
}

/** Front first. */
export function queueOf(repo: Repo, branch: string, view: View = present): QueueEntry[] {
  return view.all(repo.mergeQueue?.entries ?? []).filter((entry) => entry.branch === branch);
}

export function enqueue(caller: Caller, pull: Pull, expectedHead?: string): Promise<QueueEntry> {
  const { repo, baseRef: branch } = pull;
  demand(caller, repo, "contents:write");
  return repo.git.exclusive(async () => {
    const refusal = await whyNotQueue(pull, expectedHead);
    if (refusal) throw new ApiError(422, refusal);
    const entry = repo.world.add<QueueEntry>("MergeQueueEntry", () => ({
      repo,
      pull,
      branch,
      headOid: pull.headOid,
      enqueuer: caller.account,
      group: undefined,
    }));
    repo.mergeQueue ??= { entries: [], review: () => review(repo) };
    repo.mergeQueue.entries.push(entry);
    announce(pull, "enqueued", caller.account);
    return entry;
  });
}

async function whyNotQueue(pull: Pull, expectedHead = pull.headOid): Promise<string | undefined> {
  const { repo, baseRef, headOid } = pull;
  const tip = branchTip(repo, baseRef);
  if (!hasMergeQueue(repo, baseRef)) return `No merge queue found for branch '${baseRef}'`;
  if (pull.state === "closed" || !tip) return "Pull request is closed";
  if (pull.draft) return "Pull request is in draft";
  if (expectedHead !== headOid) return "Pull request head does not match the expected head oid";
  if (queueOf(repo, baseRef).some((entry) => entry.pull === pull)) {
    return "Pull request is already in the queue";
  }
  if (!(await mergedTree(repo.git, tip, headOid))) return "Pull request has merge conflicts";
  return mergeViolation(pull, rulesFor(repo, baseRef), false);
}

export function dequeue(caller: Caller, pull: Pull): Promise<QueueEntry> {
  demand(caller, pull.repo, "contents:write");
  return pull.repo.git.exclusive(async () => {
    const entry = queueOf(pull.repo, pull.baseRef).find((one) => one.pull === pull);
    if (!entry) throw new ApiError(422, "Pull request is not in the merge queue");
    await remove(entry, "MANUAL", caller.account);
    return entry;
  });
}

function queueBot({ world }: Repo): Account {
  return world.appNamed("github-merge-queue").bot;
}

function groupRef({ branch, pull }: QueueEntry, baseOid: string): string {
  return `${BRANCHES}gh-readonly-queue/${branch}/pr-${pull.number}-${baseOid}`;
}

async function announceGroup(entry: QueueEntry, action: string, reason?: string): Promise<void> {
  const { repo, group, branch } = entry;
  if (!group) return;
  emit(repo, "merge_group", queueBot(repo), {
    action,
    reason,
    merge_group: {
      head_sha: group.oid,
      head_ref: groupRef(entry, group.baseOid),
      base_sha: group.baseOid,
      base_ref: BRANCHES + branch,
      head_commit: simpleCommitJson(await readCommit(repo.git, group.oid)),
    },
  });
}

async function destroyGroup(entry: QueueEntry, reason: string): Promise<void> {
  await announceGroup(entry, "destroyed", reason);
  if (entry.group) storeRef(entry.repo, groupRef(entry, entry.group.baseOid), undefined);
}

async function remove(entry: QueueEntry, reason: Reason, by: Account): Promise<void> {
  change(entry, { deleted: true });
  await destroyGroup(entry, reason === "MERGE" ? "merged" : "dequeued");
  announce(entry.pull, "dequeued", by, { reason });
}

/** Returns the group's commit, or undefined on a conflict. */
async function buildGroup(entry: QueueEntry, baseOid: string): Promise<string | undefined> {
  const { repo, pull, enqueuer } = entry;
  if (entry.group?.baseOid === baseOid) return entry.group.oid;
  if (!(await mergedTree(repo.git, baseOid, entry.headOid))) return undefined;
  await destroyGroup(entry, "invalidated");
  const oid = await buildMerge(pull, baseOid, enqueuer, { method: "merge" });
  const ref = groupRef(entry, baseOid);
  change(entry, { group: { oid, baseOid } });
  storeRef(repo, ref, oid);
  await announceGroup(entry, "checks_requested");
  await triggerMergeGroup(entry, ref.slice(BRANCHES.length), oid, queueBot(repo));
  return oid;
}

/** Builds the groups that are missing, and merges or drops the front once its checks are in. */
async function advance(repo: Repo, branch: string): Promise<void> {
  let base = branchTip(repo, branch);
  for (const entry of queueOf(repo, branch)) {
    const { pull, enqueuer } = entry;
    const isSame =
      pull.state === "open" && pull.baseRef === branch && pull.headOid === entry.headOid;
    const oid = base && isSame ? await buildGroup(entry, base) : undefined;
    if (!oid) {
      await remove(entry, isSame ? "MERGE_CONFLICT" : "UNKNOWN_REMOVAL_REASON", queueBot(repo));
      continue;
    }
    const isFront = base === branchTip(repo, branch);
    const unmet = rulesFor(repo, branch)
      .flatMap((rule) => rule.requiredChecks.map((check) => ({ ...rule, requiredChecks: [check] })))
      .flatMap((rule) => unmetCheck(repo, oid, rule) ?? []);
    if (isFront && unmet.some((why) => why.endsWith("failing."))) {
      await remove(entry, "CI_FAILURE", queueBot(repo));
      continue;
    }
    if (isFront && unmet.length === 0) {
      const push = await describePush(repo, BRANCHES + branch, oid);
      markMerged(pull, enqueuer, oid);
      await remove(entry, "MERGE", queueBot(repo));
      await applyPush(push, queueBot(repo));
    }
    base = oid;
  }
}

function review(repo: Repo): void {
  const branches = new Set(present.all(repo.mergeQueue?.entries ?? []).map(({ branch }) => branch));
  for (const branch of branches) {
    repo.world.deliveries.awaitAlso(repo.git.exclusive(() => advance(repo, branch)));
  }
}
