import { randomUUID } from "node:crypto";
import type { Hono } from "hono";
import type { DemoClock } from "./clock.ts";

export interface Ending {
  result: "success" | "failure" | "infrastructure";
  afterMs: number;
  detail?: string;
  log?: string;
}

interface StartRequest {
  job: string;
  callback: { url: string; token: string };
}

type Run = StartRequest & { ending: Ending; endsAt: number };

const PATH = "/_demo/ci/start";
/** Nobody watches a demo for minutes. */
const SPEED_UP = 25;

/** A CI system behind the App's HTTP executor. It runs no code, and ends each job as scripted. */
export class PretendCi {
  readonly #clock: DemoClock;
  readonly #usual = new Map<string, Ending>();
  readonly #surprises = new Map<string, Ending>();
  readonly #past: Run[] = [];

  constructor(clock: DemoClock) {
    this.#clock = clock;
  }

  mount(routes: Hono): void {
    routes.post(PATH, async (context) => {
      this.#start(await context.req.json<StartRequest>());
      return context.json({});
    });
  }

  /** The operator's file of executors, and the variable that it names. */
  settings(url: string): { file: string; env: Record<string, string> } {
    const endpoint = { name: "ci", repos: ["example/*"], url: url + PATH, secretEnv: "CI_SECRET" };
    return { file: JSON.stringify({ endpoints: [endpoint] }), env: { CI_SECRET: randomUUID() } };
  }

  usually(job: string, ending: Ending): void {
    this.#usual.set(job, ending);
  }

  nextTime(job: string, ending: Ending): void {
    this.#surprises.set(job, ending);
  }

  /** Ends the runs begun in the past, and those that follow from them, moving the clock along. */
  async playOut(settled: () => Promise<void>): Promise<void> {
    for (;;) {
      await settled();
      const run = this.#past.sort((one, other) => one.endsAt - other.endsAt).shift();
      if (!run) return;
      this.#clock.skipTo(run.endsAt);
      await report(run);
    }
  }

  #start(request: StartRequest): void {
    const { job } = request;
    const ending = this.#surprises.get(job) ??
      this.#usual.get(job) ?? { result: "success", afterMs: 0 };
    this.#surprises.delete(job);
    const run = { ...request, ending, endsAt: this.#clock.now() + ending.afterMs };
    if (this.#clock.isInThePast) this.#past.push(run);
    // The demo may have stopped by then.
    else setTimeout(() => void report(run).catch(() => {}), ending.afterMs / SPEED_UP).unref();
  }
}

async function report({ callback, ending: { result, detail, log } }: Run): Promise<void> {
  await fetch(`${callback.url}/result`, {
    method: "POST",
    headers: { authorization: `Bearer ${callback.token}` },
    body: JSON.stringify({ result, detail, log }),
  });
}
