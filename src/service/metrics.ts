import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Answer } from "../github/client.ts";
import { SECOND } from "../model/time.ts";
import type { FairShare } from "../reconcile/fair-share.ts";
import type { KeyQueue } from "../storage/queue.ts";

const LATENCY_BUCKETS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

/** No label names a repository, an installation or a person, so anyone may read them. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #queues = new Map<string, KeyQueue>();
  readonly #shares = new Map<string, FairShare>();
  /** By installation and resource. */
  readonly #budgets = new Map<string, { resource: string; share: number; resetsAt: number }>();
  #hasProcessMetrics = false;

  readonly webhooks = this.#counter("webhooks_total", "Webhooks answered.", "status");
  readonly commands = this.#counter("commands_total", "Commands and reviews acted on.", "outcome");
  readonly failedRuns = this.#counter(
    "failed_runs_total",
    "Runs that failed and will be repeated.",
    "queue",
  );
  readonly #requests = this.#counter(
    "github_requests_total",
    "Answers from GitHub; 0 is none.",
    "status",
  );
  readonly commandLatency = new Histogram({
    name: "bowsprit_command_latency_seconds",
    help: "From a command's webhook until GitHub had its effects.",
    buckets: LATENCY_BUCKETS,
    registers: [this.#registry],
  });
  readonly #keys = this.#gauge("queue_keys", "Keys in a queue.", "queue", "state");
  readonly #age = this.#gauge(
    "queue_age_seconds",
    "How long the oldest due key has waited.",
    "queue",
  );
  readonly #budget = this.#gauge(
    "github_budget_share",
    "The least that any installation has left of its hourly budget, from 0 to 1.",
    "resource",
  );
  readonly #failing = this.#gauge("failing_keys", "Keys whose latest run failed.");

  watchQueue(name: string, queue: KeyQueue): KeyQueue {
    this.#queues.set(name, queue);
    return queue;
  }

  watchShare(queue: string, share: FairShare): void {
    this.#shares.set(queue, share);
  }

  countAnswer({ status, headers }: Omit<Answer<unknown>, "data">, installationId?: number): void {
    this.#requests.inc({ status });
    const resource = String(headers["x-ratelimit-resource"]);
    const share = Number(headers["x-ratelimit-remaining"]) / Number(headers["x-ratelimit-limit"]);
    const resetsAt = Number(headers["x-ratelimit-reset"]) * SECOND;
    if (share >= 0)
      this.#budgets.set(`${installationId} ${resource}`, { resource, share, resetsAt });
  }

  /** Prometheus's text format. While the store is away, it leaves out what only the store knows. */
  async scrape(
    now: number,
    countFailing: () => Promise<number>,
  ): Promise<{ text: string; type: string }> {
    if (!this.#hasProcessMetrics) collectDefaultMetrics({ register: this.#registry });
    this.#hasProcessMetrics = true;
    const least = new Map<string, number>();
    for (const { resource, share, resetsAt } of this.#budgets.values()) {
      least.set(resource, Math.min(least.get(resource) ?? 1, now < resetsAt ? share : 1));
    }
    for (const [resource, share] of least) this.#budget.set({ resource }, share);
    await this.#readStorage(countFailing).catch(() => {
      this.#failing.remove();
      for (const gauge of [this.#age, this.#keys]) gauge.reset();
    });
    return { text: await this.#registry.metrics(), type: this.#registry.contentType };
  }

  async #readStorage(countFailing: () => Promise<number>): Promise<void> {
    this.#failing.set(await countFailing());
    for (const [queue, keys] of this.#queues) {
      const { oldestWaitingMs, ...counts } = await keys.depth();
      // To the store, a key that waits its turn in this process is active.
      const inLine = this.#shares.get(queue)?.depth() ?? { waiting: 0, oldestWaitingMs: 0 };
      counts.waiting += inLine.waiting;
      counts.active = Math.max(0, counts.active - inLine.waiting);
      this.#age.set({ queue }, Math.max(oldestWaitingMs, inLine.oldestWaitingMs) / SECOND);
      for (const [state, count] of Object.entries(counts)) this.#keys.set({ queue, state }, count);
    }
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `bowsprit_${name}`, help, labelNames, registers: [this.#registry] });
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: `bowsprit_${name}`, help, labelNames, registers: [this.#registry] });
  }
}
