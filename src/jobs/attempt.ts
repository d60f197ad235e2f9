import { RateLimited } from "../github/errors.ts";
import { buildPath } from "../model/builds.ts";
import type { Repo } from "../model/thread.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import { put } from "../storage/store.ts";
import { prowEnvironment } from "./environment.ts";
import type { Executor, Run, Sighting } from "./executors/executor.ts";
import { executorFor } from "./executors/index.ts";
import { endAttempt, finish, type Node } from "./graph.ts";
import type { Ledger } from "./ledger.ts";
import { callbackUrl, type Reports, readReports, runToken } from "./reports.ts";
import { jobSettings } from "./settings.ts";
import { type LiveRun, logKey, logTails } from "./tables.ts";

const MAX_TRIES = 10;
/** After a crash, the request that was in flight can still arrive for this long. */
const IN_FLIGHT = 30 * SECOND;
const LONGEST_POLL_FACTOR = 15;
const STOP_POLL = 10 * SECOND;

/** Carries one live run through its executor: send it once, follow it, and stop it. */
export class Attempt {
  readonly #ledger: Ledger;
  readonly #node: Node;
  readonly #run: LiveRun;
  readonly #repo: Repo;
  readonly #executor: Executor;
  readonly #now: () => number;

  constructor(ledger: Ledger, repo: Repo, node: Node, run: LiveRun) {
    this.#ledger = ledger;
    this.#node = node;
    this.#run = run;
    this.#repo = repo;
    this.#executor = executorFor(ledger.runtime, node.job.executor, repo);
    this.#now = ledger.runtime.now;
  }

  /** Takes in the run's reports, and looks if it is time. True if it has to be sent again. */
  async observe(): Promise<boolean> {
    const run = this.#run;
    const { store } = this.#ledger.runtime;
    const { start, handover, end, hint } = await readReports(store, run.id);
    if (start && (!run.handle || start.handle === run.handle)) this.#absorb(start);
    this.#takeHandover(handover);
    if (end) this.#absorb(end);
    if (hint) run.lookAt = Math.min(run.lookAt, this.#now());
    if (end || run.stopBy || this.#now() < this.dueAt) return false;

    this.#schedulePoll();
    const sighting = await this.#ask("look");
    if (sighting?.kind === "absent") return this.#isWorthSending();
    // The job may have handed over just before it ended.
    if (sighting?.kind === "ended") this.#takeHandover((await readReports(store, run.id)).handover);
    if (sighting) this.#absorb(sighting);
    return false;
  }

  /** When it next needs attention. A lost result is looked for before the timeout is declared. */
  get dueAt(): number {
    const { lookAt, deadline } = this.#run;
    return this.#node.step.build.state === "running" ? Math.min(lookAt, deadline) : lookAt;
  }

  /** Has to be stored before `send`. */
  intend(): void {
    this.#run.tries++;
    this.#run.visibleAt = this.#now() + IN_FLIGHT + this.#executor.lagMs;
    this.#run.lookAt = this.#now();
  }

  async send(): Promise<void> {
    const run = this.#run;
    const sighting = await this.#ask("start");
    const backoff = Math.min(2 ** (run.tries - 1) * SECOND, MINUTE);
    run.visibleAt = this.#now() + Math.max(this.#executor.lagMs, backoff);
    if (sighting?.kind === "running") run.isAccepted = true;
    if (sighting) this.#absorb(sighting);
    if (!run.handle) run.lookAt = Math.max(run.lookAt, this.#now() + backoff);
  }

  async stop(): Promise<void> {
    const run = this.#run;
    run.lookAt = this.#now() + Math.max(STOP_POLL, this.#executor.pollMs);
    const sighting = await this.#ask("stop");
    const mayYetAppear = !run.handle && this.#now() < run.visibleAt;
    const isGone = sighting?.kind === "ended" || (sighting?.kind === "absent" && !mayYetAppear);
    if (sighting?.kind === "running") run.handle ??= sighting.handle;
    if (sighting && sighting.kind !== "absent") this.#keepLog(sighting.logTail);
    if (isGone || this.#now() >= (run.stopBy ?? 0)) delete this.#node.step.run;
  }

  /** Undefined without an answer. The next try is then soon, and later each time. */
  async #ask(action: "start" | "look" | "stop"): Promise<Sighting | undefined> {
    const run = this.#run;
    try {
      const sighting = await this.#executor[action](this.#describe());
      delete run.silences;
      return sighting;
    } catch (error) {
      const { id, job } = this.#node.step.build;
      this.#ledger.runtime.log.warn({ err: error, build: id, job }, `Could not ${action} a job`);
      if (action === "start") run.trouble = (error as Error).message;
      run.silences = (run.silences ?? 0) + 1;
      run.lookAt = Math.min(run.lookAt, this.#now() + 2 ** (run.silences - 1) * SECOND);
      if (error instanceof RateLimited) run.lookAt = this.#now() + error.retryAfterMs;
      else this.#ledger.failures.push(error);
      return undefined;
    }
  }

  #absorb(sighting: Sighting): void {
    const run = this.#run;
    if (sighting.kind === "ended") {
      this.#keepLog(sighting.logTail);
      endAttempt(this.#node, sighting, this.#now());
    } else if (sighting.kind === "running") {
      const isNews = !run.handle && sighting.handle;
      run.handle ??= sighting.handle;
      if (isNews && run.stopBy) run.lookAt = this.#now();
      // If the answer to its start was lost, its result may be too, so that look stays due.
      else if (isNews && run.isAccepted) this.#schedulePoll();
      if (sighting.logUrl && !run.stopBy) this.#node.step.build.logUrl = sighting.logUrl;
    }
  }

  #takeHandover(handover: Reports["handover"]): void {
    const { build } = this.#node.step;
    if (!handover || build.outputs || this.#run.stopBy) return;
    build.outputs = handover.outputs;
    if (!handover.pause) return;
    build.state = "paused";
    this.#run.pausedAt = this.#now();
  }

  #keepLog(tail: string | undefined): void {
    if (!tail) return;
    const { id, attempt, state } = this.#node.step.build;
    const key = logKey(id, state === "queued" ? attempt - 1 : attempt);
    const { retentionMs } = jobSettings(this.#ledger.runtime);
    this.#ledger.pending.push(put(logTails, key, tail, retentionMs));
  }

  /** The executor does not have the run. A new attempt could start it twice, so there is none. */
  #isWorthSending(): boolean {
    const run = this.#run;
    const now = this.#now();
    if (now < run.visibleAt) {
      run.lookAt = Math.min(run.visibleAt, now + STOP_POLL);
    } else if (run.tries >= MAX_TRIES) {
      const why = run.isAccepted ? "It was accepted, but never appeared." : run.trouble;
      finish(this.#node.step, "RETRY_LIMIT", `It could not be started. ${why ?? ""}`.trim(), now);
    } else if (run.isAccepted) {
      run.tries++;
      run.lookAt = now + MINUTE;
    } else {
      return true;
    }
    return false;
  }

  #schedulePoll(): void {
    const { pollMs } = this.#executor;
    const age = this.#now() - (this.#node.step.build.startedAt ?? 0);
    const pause = Math.min(Math.max(age, pollMs), LONGEST_POLL_FACTOR * pollMs);
    this.#run.lookAt = this.#now() + pause;
  }

  #describe(): Run {
    const { runtime, request } = this.#ledger;
    const { job, step, ancestors, descendants } = this.#node;
    const { id, handle } = this.#run;
    const { id: buildId, attempt, startedAt = request.createdAt } = step.build;
    const outputs = ancestors.map(({ step: { build } }) => [build.job, build.outputs ?? {}]);
    return {
      id,
      handle,
      buildId,
      attempt,
      startedAt,
      job: job.name,
      repo: this.#repo,
      pullNumber: request.subject.number,
      timeoutMs: job.timeoutMs,
      handoverToken: descendants.length > 0 ? runToken(runtime, id, "handover") : undefined,
      env: {
        ...job.env,
        ...prowEnvironment(request, job, { id, startedAt }),
        BOWSPRIT_URL: runtime.settings.publicUrl,
        BOWSPRIT_BUILD_URL: runtime.settings.publicUrl + buildPath(buildId),
        BOWSPRIT_CALLBACK_URL: callbackUrl(runtime, id),
        BOWSPRIT_ATTEMPT: String(attempt),
        BOWSPRIT_OUTPUTS: JSON.stringify(Object.fromEntries(outputs)),
      },
    };
  }
}
