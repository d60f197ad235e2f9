import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "@jest/globals";
import { cancelBuildset, readBuildsets, startBuildset } from "../../src/jobs/index.ts";
import { BUILDSET_QUEUE } from "../../src/jobs/tables.ts";
import { HOUR } from "../../src/model/time.ts";

export const EXAMPLE_WORKFLOW = readFileSync("config/examples/job-workflow.yml", "utf8");

let projects = 0;

/** A repository with the example workflow, in which buildsets are requested directly. */
export async function openProject(
  bot,
  executor,
  { files = {}, name = `acme/widgets${++projects}`, ...options } = {},
) {
  const handle = await bot.repo({
    ...options,
    name,
    files: { ".github/workflows/job.yml": EXAMPLE_WORKFLOW, ...files },
  });
  const [owner, repoName] = handle.fullName.split("/");
  const found = await bot.runtime.app.findRepo({ owner, name: repoName });
  const repo = { ...found, url: `${bot.sandbox.url}/${handle.fullName}`, defaultBranch: "main" };
  const pull = {
    number: 7,
    sha: "b".repeat(40),
    author: "dev",
    title: "Cost $(X)",
    headRef: "fix",
  };
  const defaults = {
    executor,
    env: {},
    isOptional: false,
    needs: [],
    timeoutMs: HOUR,
    attempts: 3,
  };

  const request = (jobs, fields = {}) => ({
    id: randomUUID(),
    pipeline: "check",
    subject: { repoId: repo.id, number: pull.number, sha: pull.sha },
    refs: { repo, base: { ref: "main", sha: "a".repeat(40) }, pulls: [pull] },
    extraRefs: [],
    jobs: jobs.map((job) => ({ ...defaults, ...job })),
    cause: "push",
    watchers: [],
    ...fields,
  });
  const start = async (jobs, fields?) => {
    const buildset = new Handle(bot, request(jobs, fields));
    await buildset.start();
    return buildset;
  };
  return { handle, repo, request, start };
}

export class Handle {
  constructor(bot, request) {
    this.bot = bot;
    this.request = request;
    this.id = request.id;
  }

  async start() {
    await startBuildset(this.bot.runtime, this.request);
    await this.bot.settle();
  }

  async cancel(reason, jobs?) {
    await cancelBuildset(this.bot.runtime, this.id, reason, jobs);
    await this.bot.settle();
  }

  /** Lets time pass, and runs the buildset as its timer would. */
  async wait(ms) {
    this.bot.advance(ms);
    await this.bot.runtime.queue(BUILDSET_QUEUE).wake(this.id);
    await this.bot.settle();
  }

  async builds() {
    await this.bot.settle();
    const [buildset] = await readBuildsets(this.bot.runtime.store, [this.id]);
    return buildset.builds;
  }

  async build(job = this.request.jobs[0].name) {
    return (await this.builds()).find((build) => build.job === job);
  }

  /** Each job's result, or its state while it has none. */
  async states() {
    return Object.fromEntries((await this.builds()).map((b) => [b.job, b.result ?? b.state]));
  }
}

export function callBack(url, token, body?) {
  const headers = { authorization: `Bearer ${token}` };
  return fetch(url, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
}

/**
 * Ends a run of the engine at the first write of its progress that `isFatal` picks. The engine
 * keeps nothing in memory, so the next run starts as a new process would.
 */
export function dieAtWrite(bot, isFatal, { isStored = false } = {}) {
  const { store } = bot.runtime;
  const write = store.write.bind(store);
  bot.expectsTrouble = true;
  store.write = async (changes) => {
    const row = changes.find(({ kind, table }) => kind === "put" && table === "buildset-progress");
    if (!row || !isFatal(row.value)) return write(changes);
    delete store.write;
    if (isStored) await write(changes);
    throw new Error("Killed");
  };
}

/** The environment for an operator's executors file. */
export function executorsEnv(executors) {
  const file = join(scratchFolder(), "executors.yml");
  writeFileSync(file, JSON.stringify(executors));
  return { BOWSPRIT_EXECUTORS: file };
}

const scratch = mkdtempSync(join(tmpdir(), "bowsprit-jobs-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export function scratchFolder() {
  return mkdtempSync(join(scratch, "t"));
}
