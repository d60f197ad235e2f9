import { readPublishedCheck } from "../github/checks.ts";
import { GATE_CHECK } from "../features/gate/gate.ts";
import type { Blocker } from "../model/feature.ts";
import { emptyRecord } from "../model/record.ts";
import { type RepoRef, withLabel } from "../model/thread.ts";
import type { Store } from "../storage/store.ts";
import { readStored, type Stored } from "./read/stored.ts";
import { type Judgement, judge } from "./run.ts";
import type { Runtime } from "./runtime.ts";

export interface Explanation {
  url: string;
  title: string;
  state: string;
  head: string;
  isShadow: boolean;
  labels: string[];
  blockers: Blocker[];
  notes: string[];
  reports: Record<string, unknown>;
  /** False when the App's store, which knows what was approved when, was out of reach. */
  hasHistory: boolean;
  /** Without that history: what the App last put in its gate check. */
  published?: string;
}

/** Reads from `store`, if there is one, and keeps every write from reaching it. */
export function readOnly(store: Store | undefined): Store {
  return {
    get: async (...args) => store?.get(...args),
    getMany: async (from, ids) => store?.getMany(from, ids) ?? ids.map(() => undefined),
    list: async (...args) => store?.list(...args) ?? [],
    count: async (...args) => store?.count(...args) ?? 0,
    write: async () => true,
    async *dump() {
      if (store) yield* store.dump();
    },
  };
}

/** The same read and decision as a run's, and no apply, also for a repository that is new to the store. */
export async function judgeAside(
  runtime: Runtime,
  repo: RepoRef,
  number: number,
): Promise<Judgement | undefined> {
  const ref = { repoId: repo.id, number };
  const stored: Stored = (await readStored(runtime.store, ref)) ?? {
    ref,
    repo: { ...repo, firstSeenAt: Infinity },
    record: emptyRecord(),
    version: undefined,
    inbox: [],
  };
  return judge(runtime, stored);
}

/** Undefined if there is no such pull request. */
export async function explain(
  runtime: Runtime,
  repo: RepoRef,
  number: number,
): Promise<Explanation | undefined> {
  const judgement = await judgeAside(runtime, repo, number);
  const snapshot = judgement?.situation.snapshot;
  if (!judgement || snapshot?.thread.kind !== "pull") return undefined;
  const { thread: pull, isShadow } = snapshot;
  const { blockers, notes, reports, labels } = judgement.decision;
  const hasHistory = judgement.situation.stored.version !== undefined;
  const gate = judgement.situation.read.ownChecks.findLast(({ name }) => name === GATE_CHECK);
  return {
    url: pull.url,
    title: pull.title,
    state: pull.state,
    head: pull.head.sha,
    isShadow,
    labels: labels
      .reduce((names, { name, present }) => withLabel(names, name, present), pull.labels)
      .sort(),
    blockers,
    notes,
    reports,
    hasHistory,
    published:
      gate && !hasHistory
        ? await readPublishedCheck(runtime.app.installation(repo.installationId), gate.nodeId)
        : undefined,
  };
}
