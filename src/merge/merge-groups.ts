import { blockerList, GATE_CHECK } from "../features/gate/gate.ts";
import type { QueueEntry } from "../github/merge-queue.ts";
import { readCommitResults } from "../github/thread/results.ts";
import { cancelBuildset, startBuildset } from "../jobs/index.ts";
import type { Repo } from "../model/thread.ts";
import { DAY, SECOND } from "../model/time.ts";
import { type CheckReport, isFinished } from "../model/writes.ts";
import { refresh } from "../reconcile/inbox.ts";
import { put, remove } from "../storage/store.ts";
import { digest } from "../text/digest.ts";
import { code, series } from "../text/markdown.ts";
import type { FinalRead } from "./final-read.ts";
import { readOutcomes, usableId } from "./outcomes.ts";
import { repeatChecks, writeChecks } from "./own-checks.ts";
import type { QueueRun } from "./run.ts";
import { expelled, groupQueues, type Item, MERGE_QUEUE, type MergeGroup } from "./tables.ts";
import { jobLink } from "./wording.ts";

/** One branch's merge queue at GitHub, as one run sees it. */
export interface GitHubQueue {
  repo: Repo;
  branch: string;
  entries: QueueEntry[];
  read(number: number): Promise<FinalRead | undefined>;
}

type Verdict = Pick<CheckReport, "state" | "title" | "summary">;

/** Runs the jobs on each merge group, and reports the gate there. */
export async function followGroups(run: QueueRun, queue: GitHubQueue): Promise<void> {
  const { runtime, row } = run;
  const isLive = ({ sha }: MergeGroup): boolean => queue.entries.some(({ group }) => group === sha);
  for (const { buildsetId } of row.groups.filter((one) => !isLive(one) && !one.isConcluded)) {
    if (buildsetId) await cancelBuildset(runtime, buildsetId, "GitHub dropped the merge group");
  }
  row.groups = row.groups.filter(isLive);
  for (const [index, { group: sha }] of queue.entries.entries()) {
    if (!sha) continue;
    // GitHub can be set to merge all of them on this one group's checks.
    const held = queue.entries.slice(0, index + 1);
    const group = row.groups.find((one) => one.sha === sha) ?? (await open(run, queue, sha, held));
    if (!group || group.isConcluded) continue;
    const isBehind = row.groups.some(
      (other) =>
        other !== group && !other.isConcluded && held.some((one) => one.group === other.sha),
    );
    const verdict =
      (await awaited(run, queue, group, held)) ??
      (isBehind ? waiting("the PRs ahead of it") : await lastLook(run, queue, held));
    if (verdict) await report(run, queue, group, verdict);
  }
}

/** It then goes back by itself once nothing blocks, unlike one that someone else took out. */
export async function noteExpulsion(
  { runtime }: QueueRun,
  { repo }: GitHubQueue,
  number: number,
): Promise<void> {
  await runtime.store.write([put(expelled(repo.id), String(number), true, DAY)]);
}

function lastItem({ row }: QueueRun, held: readonly QueueEntry[]): Item | undefined {
  return row.items.find(({ members }) => members[0]?.ref.number === held.at(-1)?.number);
}

async function readAll(
  run: QueueRun,
  queue: GitHubQueue,
  held: readonly QueueEntry[],
): Promise<FinalRead[] | undefined> {
  const reads = await Promise.all(held.map(({ number }) => queue.read(number)));
  if (reads.every((read) => read !== undefined && !read.isLagging)) return reads as FinalRead[];
  run.comeBackIn(SECOND);
  return undefined;
}

async function open(
  run: QueueRun,
  queue: GitHubQueue,
  sha: string,
  held: readonly QueueEntry[],
): Promise<MergeGroup | undefined> {
  const { runtime, key } = run;
  const { repo, branch } = queue;
  const reads = await readAll(run, queue, held);
  const own = reads?.at(-1);
  if (!reads || !own?.rulesGitHubQueue) return undefined;
  const wanted = reads.flatMap(({ groupJobs }) => groupJobs);
  const jobs = [...new Map(wanted.map((job) => [job.name, job])).values()];
  const isBlocked = reads.some(({ blockers }) => blockers.length > 0);
  const required = own.pull.requiredChecks.map(({ name }) => name);
  const state = `group-${digest([repo.id, sha, jobs])}`;
  const group: MergeGroup = {
    sha,
    buildsetId: jobs.length > 0 && !isBlocked ? await usableId(runtime.store, state) : undefined,
    awaitedChecks: required.filter(
      (name) => name !== GATE_CHECK && !own.ownRequired.includes(name),
    ),
    repeatedChecks: own.ownRequired.filter((name) => name !== GATE_CHECK),
  };
  // GitHub has kept it, so how an earlier group ended does not explain a later removal.
  delete lastItem(run, held)?.groupFailure;
  await runtime.store.write([
    put(groupQueues(repo.id), sha, key, DAY),
    remove(expelled(repo.id), String(own.pull.number)),
  ]);
  if (group.buildsetId) {
    await startBuildset(runtime, {
      id: group.buildsetId,
      pipeline: "merge-group",
      subject: { repoId: repo.id, number: own.pull.number, sha: own.pull.head.sha },
      refs: { repo, base: { ref: branch, sha }, pulls: [] },
      extraRefs: [],
      jobs,
      cause: "merge group",
      watchers: [{ queue: MERGE_QUEUE, key }],
    });
  }
  // Without its jobs it must never pass, even if the blockers are lifted a moment later.
  if (isBlocked) await report(run, queue, group, await turnAway(run, queue, held, reads));
  run.row.groups.push(group);
  return group;
}

/** The gate reports last, so that its final look comes as close to the merge as it can. */
async function awaited(
  run: QueueRun,
  queue: GitHubQueue,
  { sha, buildsetId, awaitedChecks }: MergeGroup,
  held: readonly QueueEntry[],
): Promise<Verdict | undefined> {
  const { store, app } = run.runtime;
  const outcome = buildsetId && (await readOutcomes(store, [buildsetId])).get(buildsetId);
  if (outcome && outcome.verdict !== "passed") {
    const item = lastItem(run, held);
    const pagesUrl = item?.members[0]?.pagesUrl;
    const jobs =
      series(outcome.builds.map(({ job, id }) => jobLink(job, id, pagesUrl))) || "The jobs";
    if (outcome.verdict === "running") return waiting(jobs);
    const summary = `${jobs} failed on the merge group.`;
    if (item) item.groupFailure = summary;
    return { state: "failure", title: "Jobs failed", summary };
  }
  if (awaitedChecks.length === 0) return undefined;
  const { checks } = await readCommitResults(run.github(queue), queue.repo, { sha, appId: app.id });
  const open = awaitedChecks.filter(
    (name) => !checks.some((check) => check.name === name && check.state !== "pending"),
  );
  return open.length > 0 ? waiting(series(open.map(code))) : undefined;
}

function waiting(what: string): Verdict {
  return { state: "running", title: "Testing the merge group", summary: `It waits for ${what}.` };
}

async function turnAway(
  run: QueueRun,
  queue: GitHubQueue,
  held: readonly QueueEntry[],
  reads: readonly FinalRead[],
): Promise<Verdict> {
  await noteExpulsion(run, queue, (held.at(-1) as QueueEntry).number);
  const lists = reads
    .filter(({ blockers }) => blockers.length > 0)
    .map(({ pull, blockers }) => `### #${pull.number}\n\n${blockerList(blockers)}`);
  const summary = lists.join("\n\n") || "A PR in this merge group has changed.";
  return { state: "failure", title: "A PR is blocked", summary };
}

async function lastLook(
  run: QueueRun,
  queue: GitHubQueue,
  held: readonly QueueEntry[],
): Promise<Verdict | undefined> {
  const reads = await readAll(run, queue, held);
  if (!reads?.every(({ rulesGitHubQueue }) => rulesGitHubQueue)) return undefined;
  const stopped = reads.filter(
    ({ pull, blockers }, index) => blockers.length > 0 || pull.head.sha !== held[index]?.head,
  );
  for (const { pull } of stopped) {
    await refresh(run.runtime, { repoId: queue.repo.id, number: pull.number });
  }
  if (stopped.length > 0) return turnAway(run, queue, held, stopped);
  const summary = `Nothing blocks ${series(held.map(({ number }) => `#${number}`))}.`;
  return { state: "success", title: "Ready to merge", summary };
}

async function report(
  run: QueueRun,
  queue: GitHubQueue,
  group: MergeGroup,
  verdict: Verdict,
): Promise<void> {
  const { sha, check } = group;
  if (check?.summary === verdict.summary) return;
  const write = { repoId: queue.repo.nodeId, report: { name: GATE_CHECK, ...verdict } };
  const github = run.github(queue);
  if (verdict.state === "success")
    await repeatChecks(github, queue.repo, sha, group.repeatedChecks);
  const [created] = await writeChecks(github, [
    check
      ? { kind: "update-check", checkId: check.id, ...write }
      : { kind: "create-check", sha, ...write },
  ]);
  group.check = { id: check?.id ?? created ?? "", summary: verdict.summary };
  group.isConcluded = isFinished(verdict.state);
}
