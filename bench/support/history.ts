import { CONFIG_PATH } from "../../src/config/files.ts";
import type { Candidate } from "../../src/features/merge/types.ts";
import { pageChanges } from "../../src/features/pages/io/save.ts";
import type { PullPage } from "../../src/features/pages/types.ts";
import { countFinished } from "../../src/jobs/history.ts";
import { Ledger } from "../../src/jobs/ledger.ts";
import { jobSettings } from "../../src/jobs/settings.ts";
import { logKey, logTails, progresses, type StoredRequest } from "../../src/jobs/tables.ts";
import { type Item, mergeQueues } from "../../src/merge/tables.ts";
import { buildId, type JobSpec, type PullCommit } from "../../src/model/builds.ts";
import type { Blocker } from "../../src/model/feature.ts";
import type { Repo } from "../../src/model/thread.ts";
import { HOUR, MINUTE } from "../../src/model/time.ts";
import { registerRepo } from "../../src/reconcile/inbox.ts";
import type { Runtime } from "../../src/reconcile/runtime.ts";
import { auditTrail, repos } from "../../src/reconcile/tables.ts";
import { put, sortable, update } from "../../src/storage/store.ts";
import { digest } from "../../src/text/digest.ts";

export const OPEN_PULLS = 5000;
export const JOB_RUNS = 100_000;

const QUEUED = 200;
const QUEUE = "gate/1/main";
/** It gets every tenth buildset. */
const BUSIEST = OPEN_PULLS;
const KINDS = ["approval", "lgtm", "job-failed", "hold", "conflict", "job-pending"];

const REPO: Repo = {
  id: 1,
  installationId: 1,
  owner: "bench",
  name: "large",
  nodeId: "R_1",
  url: "http://127.0.0.1/bench/large",
  isPrivate: false,
  isArchived: false,
  isInOrg: true,
  defaultBranch: "main",
};

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

const JOBS = range(20).map(
  (index): JobSpec => ({
    name: `job-${index}`,
    executor: { kind: "actions", workflow: "job.yml" },
    env: {},
    isOptional: false,
    needs: index > 0 ? [`job-${Math.floor(index / 4)}`] : [],
    timeoutMs: HOUR,
    attempts: 3,
  }),
);

const HOME = `/repos/${REPO.owner}/${REPO.name}`;

export const PAGES: [name: string, path: string][] = [
  ["Repositories", "/"],
  [`Repository, with ${QUEUED} in its queue`, HOME],
  [
    "The same, by blocker, deep in the list",
    `${HOME}?blocker=lgtm&before=${sortable(1)}/${sortable(900)}`,
  ],
  ["Pull request with 10,000 runs and 500 commands", `${HOME}/pulls/${BUSIEST}`],
  ["Pull request in the queue", `${HOME}/pulls/${QUEUED}`],
  ["Dashboard of someone whom every blocked PR awaits", "/dashboard/approver"],
  ["Builds", `${HOME}/buildsets`],
  [`Buildset of ${JOBS.length} jobs`, "/buildsets/set0"],
  ["Job with a log of 64 KB", `/builds/${buildId("set0", 0)}`],
  ["Commands", `${HOME}/commands`],
  ["Config", `${HOME}/config`],
  ["Repository, as JSON", `/api/v1${HOME}`],
];

function commitOf(number: number, push = 0): PullCommit {
  const author = number % 10 === 0 ? "approver" : `dev${number % 300}`;
  const title = `Make the controller handle case ${number} without a restart`;
  return { number, sha: digest([number, push]).padEnd(40, "0"), author, title, headRef: "work" };
}

function pageOf(number: number, now: number): PullPage {
  const { sha, author, title } = commitOf(number);
  const kinds = number > QUEUED ? KINDS.filter((_, index) => number % (index + 1) === 0) : [];
  const blockers = kinds.map(
    (kind): Blocker => ({
      kind,
      reason: `It needs \`${kind}\` for [pkg/OWNERS](${REPO.url}/blob/main/pkg/OWNERS).`,
      nextStep: "Ask `approver` to comment `/approve`.",
      waitsFor: ["approver"],
    }),
  );
  const jobs = JOBS.map(({ name }, index) => ({
    name,
    state: "passed" as const,
    isRequired: true,
    buildId: buildId(`set${number}`, index),
    isFlaky: (number + index) % 50 === 0,
  }));
  return {
    line: {
      number,
      title,
      author,
      blockers,
      state: "open",
      isDraft: false,
      createdAt: now,
      labels: ["size/M"],
      requestedReviewers: [`dev${number % 70}`],
      mentions: [],
      queue: number > QUEUED ? undefined : QUEUE,
    },
    details: {
      url: `${REPO.url}/pull/${number}`,
      base: "main",
      isShadow: false,
      jobs,
      notes: [],
      lgtmBy: [],
      dependencies: [],
      commits: [],
      semver: undefined,
      merged: undefined,
      head: { sha, ref: "work", isFork: true },
      size: { files: 3, additions: 40, deletions: 2 },
    },
  };
}

function queueItem(number: number, now: number): Item {
  const member: Omit<Candidate, "jobs"> = {
    ref: { repoId: REPO.id, number },
    repo: REPO,
    base: "main",
    pull: commitOf(number),
    queue: QUEUE,
    mode: "gate",
    method: "merge",
    window: { start: 20, floor: 3, ceiling: 50 },
    ticket: 1,
    readySince: now,
    priority: 0,
    promotedAt: 0,
    cycle: [],
    jobsDigest: "",
    passedOn: undefined,
    mayUseScratchBranch: true,
  };
  return { id: String(number), members: [member], promotedAt: 0 };
}

/** Stores a finished buildset as the engine does, with its indexes and statistics. */
async function seedBuildset(runtime: Runtime, serial: number): Promise<void> {
  const number = serial % 10 === 0 ? BUSIEST : serial;
  const pull = commitOf(number, Math.floor(serial / 30));
  const createdAt = runtime.now() - HOUR - serial * MINUTE;
  const request: StoredRequest = {
    id: `set${serial}`,
    pipeline: "check",
    cause: "push",
    createdAt,
    jobs: JOBS,
    subject: { repoId: REPO.id, number, sha: pull.sha },
    refs: { repo: REPO, base: { ref: "main", sha: pull.sha }, pulls: [pull] },
    extraRefs: [],
    watchers: [],
  };
  const steps = JOBS.map(({ name }, index) => ({
    build: {
      id: buildId(request.id, index),
      job: name,
      state: "finished" as const,
      attempt: 1,
      result: (serial + index) % 13 === 0 ? ("FAILURE" as const) : ("SUCCESS" as const),
      startedAt: createdAt + index * MINUTE,
      finishedAt: createdAt + (2 * index + 1) * MINUTE,
      logUrl: `${REPO.url}/actions/runs/${serial}${index}`,
    },
  }));
  await runtime.store.write([put(progresses, request.id, { steps })]);
  const ledger = new Ledger(runtime, request, { steps });
  await countFinished(ledger);
  await ledger.save();
}

export async function seed(runtime: Runtime): Promise<void> {
  const { store } = runtime;
  const now = runtime.now();
  const { retentionMs } = jobSettings(runtime);
  const jobs = JOBS.map(({ name }) => ({ name, workflow: "job.yml" }));
  const configFiles = [
    { name: CONFIG_PATH, text: JSON.stringify({ merge: { mode: "gate" }, jobs }) },
  ];
  await registerRepo(runtime, REPO);
  await update(store, repos, "1", (row) => ({
    ...REPO,
    firstSeenAt: now,
    ...row,
    details: REPO,
    configFiles,
  }));
  for (const hundred of range(OPEN_PULLS / 100)) {
    const pages = range(100).map((index) => pageOf(hundred * 100 + index + 1, now));
    await store.write(
      pages.flatMap((page) =>
        pageChanges({ repoId: REPO.id, before: undefined, page, now, retentionMs }),
      ),
    );
  }
  for (const serial of range(JOB_RUNS / JOBS.length)) await seedBuildset(runtime, serial);
  const items = range(QUEUED).map((index) => queueItem(index + 1, now));
  const entry = {
    id: "comment:1",
    by: "dev1",
    at: now,
    command: "/retest",
    outcome: "done",
  } as const;
  await store.write([
    put(mergeQueues, QUEUE, { items, tips: [], groups: [] }),
    put(logTails, logKey(buildId("set0", 0), 1), "ok  <pkg/controller>  0.412 sec\n".repeat(2048)),
    ...range(500).map((index) =>
      put(auditTrail({ repoId: REPO.id, number: BUSIEST }), sortable(index), entry),
    ),
  ]);
}
