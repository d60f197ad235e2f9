import { randomUUID } from "node:crypto";
import type { Watcher } from "../model/builds.ts";
import type { Repo } from "../model/thread.ts";
import { MINUTE } from "../model/time.ts";
import { post } from "../reconcile/inbox.ts";
import { isInShadow, storedConfig } from "../reconcile/read/repo.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { repos } from "../reconcile/tables.ts";
import { noteFailure, noteRecovery } from "../recovery/failures.ts";
import { park } from "../recovery/pauses.ts";
import { type FailingWork, failingWork } from "../recovery/tables.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { digest } from "../text/digest.ts";
import { Attempt } from "./attempt.ts";
import { advance, isFinished, letGo, type Node } from "./graph.ts";
import { countFinished } from "./history.ts";
import { freeSlot, laneOf, nextInLane } from "./lanes.ts";
import { Ledger, Overtaken } from "./ledger.ts";
import {
  BUILDSET_QUEUE,
  type Cancellation,
  cancellations,
  EXECUTOR_CALLS,
  progresses,
  requests,
} from "./tables.ts";

/** A build in line is woken when its turn comes. This is only in case that wake is lost. */
const LINE_POLL = 10 * MINUTE;

/** Brings a buildset up to date from what is stored. It is safe to die at any line. */
export async function runBuildset(runtime: Runtime, id: string): Promise<RunOutcome> {
  const { store } = runtime;
  const [request, progress, cancels = []] = await Promise.all([
    store.get(requests, id),
    store.get(progresses, id),
    store.get(cancellations, id),
  ]);
  if (!request || !progress) return { kind: "done" };
  const row = await store.get(repos, String(request.refs.repo.id));
  // The repository may have moved, or have a new default branch.
  const { installationId, owner, name } = row ?? request.refs.repo;
  const repo = { ...(row?.details ?? request.refs.repo), installationId, owner, name };
  const ledger = new Ledger(runtime, request, progress);
  // Its results cannot be read meanwhile, so it would time out. Other executors go on.
  if (row?.pause && ledger.nodes.some(needsGitHub)) {
    if (progress.isUnanswered) await endSilence(runtime, id);
    await park(runtime, row.id, { queue: BUILDSET_QUEUE, key: id });
    return { kind: "done" };
  }
  if (row && isInShadow(runtime, row, storedConfig(runtime, row))) {
    letGo(ledger.nodes, "The repository went into shadow mode.", runtime.now());
  }
  try {
    return await new BuildsetRun(ledger, repo).run(cancels);
  } catch (error) {
    if (!(error instanceof Overtaken)) throw error;
    return runBuildset(runtime, id);
  }
}

function needsGitHub(node: Node): boolean {
  return node.job.executor.kind === "actions" && (!isFinished(node) || node.step.run !== undefined);
}

class BuildsetRun {
  readonly #ledger: Ledger;
  readonly #repo: Repo;

  constructor(ledger: Ledger, repo: Repo) {
    this.#ledger = ledger;
    this.#repo = repo;
  }

  async run(cancels: Cancellation[]): Promise<RunOutcome> {
    const ledger = this.#ledger;
    const { now } = ledger.runtime;
    // Whatever this finds overdue has been looked for first.
    const began = now();
    const missing = new Set<Node>();
    await Promise.all(
      ledger.nodes.map(async (node) => {
        if (await this.#attempt(node)?.observe()) missing.add(node);
      }),
    );
    do advance(ledger.nodes, cancels, began);
    while (await this.#act(missing));
    await announce(ledger);
    await countFinished(ledger);
    await reportSilence(ledger);
    await ledger.save();

    const inLine = ledger.nodes.some(({ step }) => step.build.state === "queued");
    const dueAt = Math.min(
      inLine ? now() + LINE_POLL : Infinity,
      ...ledger.nodes.map((node) => this.#attempt(node)?.dueAt ?? Infinity),
    );
    return dueAt === Infinity ? { kind: "done" } : { kind: "again", afterMs: dueAt - now() };
  }

  #attempt(node: Node): Attempt | undefined {
    return node.step.run && new Attempt(this.#ledger, this.#repo, node, node.step.run);
  }

  /** Stores what it is about to do, then starts and stops runs. False if there was nothing to do. */
  async #act(missing: Set<Node>): Promise<boolean> {
    const ledger = this.#ledger;
    const now = ledger.runtime.now();
    const toSend = [...missing].filter((node) => !isFinished(node));
    missing.clear();
    const admitted = await Promise.all(ledger.nodes.map((node) => this.#admit(node)));
    toSend.push(...ledger.nodes.filter((_, index) => admitted[index]));
    const toStop = ledger.nodes.filter(({ step: { run } }) => run?.stopBy && run.lookAt <= now);
    for (const node of toSend) this.#attempt(node)?.intend();
    await ledger.save();
    await Promise.all([
      ...toSend.map(async (node) => this.#attempt(node)?.send()),
      ...toStop.map(async (node) => this.#attempt(node)?.stop()),
    ]);
    await ledger.save();
    return toSend.length + toStop.length > 0;
  }

  /** Gives a queued build a run, if its last one is gone and its cap allows. */
  async #admit({ job, step }: Node): Promise<boolean> {
    if (step.build.state !== "queued" || step.run) return false;
    const { runtime, request } = this.#ledger;
    const lane = laneOf(request, job);
    const slot = lane && (await freeSlot(runtime.store, lane));
    if (lane && slot === undefined) return false;
    const now = runtime.now();
    Object.assign(step.build, { state: "running", startedAt: now });
    const deadline = now + job.timeoutMs;
    step.run = { id: randomUUID(), slot, tries: 0, visibleAt: now, lookAt: now, deadline };
    return true;
  }
}

/** Tells watchers of results, and waiting builds of room. A crash before the next save repeats it. */
async function announce({ runtime, request, progress, nodes }: Ledger): Promise<void> {
  const lanes = request.jobs.flatMap((job) => laneOf(request, job) ?? []);
  const capped = nodes.filter(({ job }) => job.concurrency);
  const told = {
    results: nodes.filter(isFinished).length,
    lanes: digest(capped.map(({ step: { build, run } }) => [build.state, run?.id])),
  };
  if (told.lanes !== progress.told?.lanes) {
    const next = await Promise.all(lanes.map((lane) => nextInLane(runtime.store, lane)));
    await Promise.all(next.flat().map((id) => runtime.queue(BUILDSET_QUEUE).wake(id)));
  }
  if (told.results > (progress.told?.results ?? 0)) {
    await Promise.all(request.watchers.map((watcher) => tell(runtime, watcher, request.id)));
  }
  progress.told = told;
}

/** An executor that does not answer fails no run, so that the other jobs keep their pace. */
async function reportSilence(ledger: Ledger): Promise<void> {
  const { runtime, request, progress, failures } = ledger;
  const isSilent = ledger.nodes.some(({ step }) => step.run?.silences);
  if (!isSilent && progress.isUnanswered) {
    await endSilence(runtime, request.id);
    delete progress.isUnanswered;
  }
  if (!isSilent || failures.length === 0) return;
  progress.isUnanswered = true;
  await ledger.save();
  const work = { queue: EXECUTOR_CALLS, key: request.id, repoId: request.subject.repoId };
  await noteFailure(runtime, work, await silenceOf(runtime, request.id), failures[0]);
}

function silenceOf({ store }: Runtime, id: string): Promise<FailingWork | undefined> {
  return store.get(failingWork, `${EXECUTOR_CALLS}/${id}`);
}

async function endSilence(runtime: Runtime, id: string): Promise<void> {
  const failing = await silenceOf(runtime, id);
  if (failing) await noteRecovery(runtime, failing);
}

function tell(runtime: Runtime, watcher: Watcher, buildsetId: string): Promise<void> {
  if ("queue" in watcher) return runtime.queue(watcher.queue).wake(watcher.key);
  const { thread, feature } = watcher;
  return post(runtime, thread, [{ kind: "signal", feature, signal: { buildsetId } }]);
}
