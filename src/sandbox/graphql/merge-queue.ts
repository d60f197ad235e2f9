import { dequeue, enqueue, hasMergeQueue, queueOf } from "../behaviour/merge-queue.ts";
import { demand } from "../state/access.ts";
import type { Pull, QueueEntry, Repo } from "../state/types.ts";
import { commitNode } from "./git.ts";
import {
  connection,
  type Fields,
  lookUp,
  type Mutations,
  own,
  type Paging,
  type Query,
  refuseArguments,
  type Types,
} from "./resolver.ts";

interface Queue {
  repo: Repo;
  branch: string;
}

function entryOf({ repo, baseRef, number }: Pull, { view }: Query): QueueEntry | undefined {
  return queueOf(repo, baseRef, view).find(({ pull }) => pull.number === number);
}

export const pullQueueFields: Fields<Pull> = {
  isInMergeQueue: (pull, _, query) => entryOf(pull, query) !== undefined,
  isMergeQueueEnabled: ({ repo, baseRef }) => hasMergeQueue(repo, baseRef),
  mergeQueueEntry: (pull, _, query) => entryOf(pull, query),
};

export const repositoryQueueFields: Fields<Repo> = {
  mergeQueue(repo, { branch = repo.defaultBranch }: { branch?: string }, { caller }) {
    demand(caller, repo, "merge_queues:read");
    return hasMergeQueue(repo, branch) ? { repo, branch } : null;
  },
};

const queue: Fields<Queue> = {
  repository: ({ repo }) => repo,
  entries: ({ repo, branch }, args: Paging, { view }) =>
    connection(queueOf(repo, branch, view), args),
};

const entry: Fields<QueueEntry> = {
  ...own("enqueuer"),
  id: ({ nodeId }) => nodeId,
  enqueuedAt: ({ createdAt }) => createdAt,
  position: ({ repo, branch, id }, _, { view }) =>
    queueOf(repo, branch, view).findIndex((other) => other.id === id) + 1,
  state: ({ group }) => (group ? "AWAITING_CHECKS" : "QUEUED"),
  pullRequest: ({ pull }, _, { view }) => view.see(pull),
  headCommit: ({ repo, group }) => group && commitNode(repo, group.oid),
  baseCommit: ({ repo, group }) => group && commitNode(repo, group.baseOid),
};

export const queueTypes: Types = { MergeQueue: queue, MergeQueueEntry: entry };

export const queueMutations: Mutations = {
  async enqueuePullRequest(
    input: { pullRequestId: string; expectedHeadOid?: string; jump?: boolean },
    query,
  ) {
    refuseArguments("EnqueuePullRequestInput", { jump: input.jump });
    const pull = lookUp<Pull>(query, input.pullRequestId, "PullRequest");
    return { mergeQueueEntry: await enqueue(query.caller, pull, input.expectedHeadOid) };
  },
  dequeuePullRequest: async ({ id }: { id: string }, query) => ({
    mergeQueueEntry: await dequeue(query.caller, lookUp<Pull>(query, id, "PullRequest")),
  }),
};
