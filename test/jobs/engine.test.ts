import { afterAll, describe, expect, test } from "@jest/globals";
import {
  listBuildsets,
  readBuild,
  readJobStatistics,
  readLogTail,
  startBuildset,
} from "../../src/jobs/index.ts";
import { runBuildset } from "../../src/jobs/run.ts";
import { MINUTE, SECOND } from "../../src/model/time.ts";
import { repos } from "../../src/reconcile/tables.ts";
import { update } from "../../src/storage/store.ts";
import { useBot, workflow } from "../support/bot.ts";
import { executorContract } from "./contract.ts";
import { actionsDriver, HttpDriver, SECRET } from "./drivers.ts";
import {
  callBack,
  dieAtWrite,
  EXAMPLE_WORKFLOW,
  executorsEnv,
  Handle,
  openProject,
} from "./rig.ts";

const http = new HttpDriver();
const bot = useBot(async () => {
  const url = await http.listen();
  const base = { repos: ["ACME/*"], url, secretEnv: "CI_SECRET" };
  const endpoints = [
    { ...base, name: "ci", statusUrl: url, cancelUrl: url },
    { ...base, name: "bare" },
  ];
  return { ...executorsEnv({ endpoints }), CI_SECRET: SECRET };
});
const actions = actionsDriver(bot);
afterAll(() => http.close());

describe("the Actions executor keeps the contract", () => {
  executorContract(bot, actions);
});
describe("the HTTP executor keeps the contract", () => {
  executorContract(bot, http);
});

async function open(driver = http, options = {}) {
  const project = await openProject(bot, driver.spec, options);
  const runs = () => driver.runs(project);
  const runOf = async (job) => (await runs()).findLast(({ env }) => env.JOB_NAME === job);
  const end = async (job, how) => {
    await driver.end(await runOf(job), how);
    await bot.settle();
  };
  const pause = async (job, outputs = {}) => {
    const { env, token } = await runOf(job);
    await callBack(`${env.BOWSPRIT_CALLBACK_URL}/handover`, token, { pause: true, outputs });
    await bot.settle();
  };
  return { ...project, runs, runOf, end, pause };
}

describe("the graph", () => {
  const chain = [{ name: "c", needs: ["b"] }, { name: "b", needs: ["a"] }, { name: "a" }];

  test("a child waits for all its parents", async () => {
    const project = await open();
    const buildset = await project.start([
      { name: "a" },
      { name: "b" },
      { name: "c", needs: ["a", "b"] },
    ]);
    await project.end("a", "pass");
    expect(await buildset.states()).toEqual({ a: "SUCCESS", b: "running", c: "waiting" });
    await project.end("b", "pass");
    expect((await buildset.states()).c).toBe("running");
  });

  test("every descendant of a failed job is skipped in its name", async () => {
    const project = await open();
    const buildset = await project.start(chain);
    await project.end("a", "fail");
    const skipped = { result: "SKIPPED", detail: "Skipped due to failed job a" };
    expect(await buildset.builds()).toMatchObject([skipped, skipped, { result: "FAILURE" }]);
    expect(await project.runs()).toHaveLength(1);
  });

  test("a paused job waits for its grandchildren, which get its outputs too", async () => {
    const project = await open();
    const buildset = await project.start(chain);
    await project.pause("a", { image: "x" });
    await project.end("b", "pass");
    expect(await buildset.states()).toEqual({ a: "paused", b: "SUCCESS", c: "running" });
    expect(JSON.parse((await project.runOf("c")).env.BOWSPRIT_OUTPUTS)).toEqual({
      a: { image: "x" },
      b: {},
    });
    await buildset.cancel("Not wanted.", ["c"]);
    expect(await buildset.states()).toEqual({ a: "running", b: "SUCCESS", c: "CANCELED" });
  });

  test("a job lost while paused is not started again under its children", async () => {
    const project = await open();
    const buildset = await project.start(chain);
    await project.pause("a");
    await project.end("a", "lose");
    expect(await buildset.states()).toEqual({ a: "RETRY_LIMIT", b: "running", c: "waiting" });
  });

  test("a cycle or a missing parent is an error and not a wait", async () => {
    const project = await open();
    const buildset = await project.start([
      { name: "a", needs: ["a"] },
      { name: "b", needs: ["z"] },
    ]);
    expect(await buildset.states()).toEqual({ a: "ERROR", b: "ERROR" });
  });

  test("a cancel that comes before the request starts nothing", async () => {
    const project = await open();
    const buildset = new Handle(bot, project.request(chain));
    await buildset.cancel("Closed.");
    await buildset.start();
    expect(await buildset.states()).toEqual({ a: "CANCELED", b: "CANCELED", c: "CANCELED" });
    expect(await project.runs()).toEqual([]);
  });

  test("a watcher hears of an end although the engine died just after storing it", async () => {
    const project = await open();
    const heard = [];
    bot.runtime.queue("watcher").work(async (id) => {
      heard.push((await readBuild(bot.runtime.store, `${id}-0`)).build.state);
      return { kind: "done" };
    }, 1);
    const watchers = [{ queue: "watcher", key: "heard" }];
    await project.start([{ name: "a" }], { id: "heard", watchers });
    dieAtWrite(bot, ({ steps }) => steps[0].build.result, { isStored: true });
    await project.end("a", "pass");
    await bot.eventually(() => expect(heard).toEqual(["finished"]));
  });

  test("nothing is started or stopped once the repository is in shadow", async () => {
    const project = await open();
    const buildset = await project.start(chain);
    const { repo } = project;
    await update(bot.runtime.store, repos, String(repo.id), (row) => ({
      ...repo,
      ...row,
      isProwAtWork: true,
    }));
    await buildset.wait(0);
    expect(await buildset.states()).toEqual({ a: "CANCELED", b: "CANCELED", c: "CANCELED" });
    expect((await project.runs()).map(({ result }) => result)).toEqual([undefined]);
  });

  test("the gate pipeline gets Prow's batch environment", async () => {
    const project = await open();
    const { refs } = project.request([]);
    const pulls = [{ ...refs.pulls[0], number: 3, sha: "c".repeat(40) }, ...refs.pulls];
    await project.start([{ name: "a" }], {
      pipeline: "gate",
      refs: { ...refs, pulls },
      extraRefs: [refs],
    });
    const { env } = await project.runOf("a");
    expect(env.PULL_REFS).toMatch(/^main:a{40},3:c{40},7:b{40}$/);
    expect([env.JOB_TYPE, env.PULL_NUMBER]).toEqual(["batch", undefined]);
    expect(JSON.parse(env.JOB_SPEC)).toMatchObject({
      type: "batch",
      buildid: expect.stringMatching(/^\d{19}$/),
      refs: { org: "acme", pulls: [{ number: 3 }, { number: 7 }] },
      extra_refs: [{ base_ref: "main" }],
    });
  });
});

describe("a concurrency cap", () => {
  const capped = [{ name: "e2e", concurrency: 2, attempts: 2 }];

  test("admits the oldest first, past cancels and retries", async () => {
    const project = await open();
    const all = [];
    for (let count = 0; count < 5; count++) all.push(await project.start(capped));
    const states = async () =>
      (await Promise.all(all.map((one) => one.states()))).map(({ e2e }) => e2e).join(" ");
    expect(await states()).toBe("running running queued queued queued");
    await project.end("e2e", "lose");
    expect(await states()).toBe("running running queued queued queued");
    await all[2].cancel("Closed.");
    await project.end("e2e", "fail");
    expect(await states()).toBe("running FAILURE CANCELED running queued");
    await all[0].cancel("Closed.");
    expect(await states()).toBe("CANCELED FAILURE CANCELED running running");
  });

  test("holds while several workers run the same buildsets at once", async () => {
    const project = await open();
    const requests = Array.from({ length: 8 }, () => project.request(capped));
    const race = async () => {
      await Promise.all([...requests, ...requests].map(({ id }) => runBuildset(bot.runtime, id)));
      await bot.settle();
    };
    await Promise.all([...requests.map((request) => startBuildset(bot.runtime, request)), race()]);
    for (let round = 0; round < 4; round++) {
      await bot.settle();
      const running = (await project.runs()).filter(({ result }) => !result);
      expect(running).toHaveLength(2);
      await Promise.all([...running.map((run) => http.end(run, "pass")), race()]);
    }
    expect(await project.runs()).toHaveLength(8);
    await bot.settle();
    expect(await readJobStatistics(bot.runtime.store, project.repo.id)).toMatchObject([
      { count: 8 },
    ]);
  });
});

test("history is paged newest first, with statistics and logs", async () => {
  const project = await open();
  const { store } = bot.runtime;
  const ids = [];
  for (const result of ["success", "failure", "cancelled"]) {
    ids.unshift((await project.start([{ name: "unit" }])).id);
    bot.advance(20 * SECOND);
    const { callback } = await project.runOf("unit");
    await callBack(`${callback.url}/result`, callback.token, {
      result,
      log: `${"x".repeat(1e5)}end`,
    });
    await bot.settle();
  }
  const repoId = project.repo.id;
  const first = await listBuildsets(store, { repoId, number: 7 }, { limit: 2 });
  const second = await listBuildsets(store, { repoId }, { limit: 2, before: first.next });
  expect([...first.buildsets, ...second.buildsets].map(({ id }) => id)).toEqual(ids);
  expect(second.next).toBeUndefined();
  const [statistics] = await readJobStatistics(store, repoId);
  expect(statistics).toMatchObject({ job: "unit", count: 2, failures: 1 });
  expect(statistics.totalMs).toBeGreaterThanOrEqual(40 * SECOND);
  expect(await readLogTail(store, `${ids[0]}-0`, 1)).toBe(`${"x".repeat(64 * 1024 - 3)}end`);

  const expiries = [];
  for await (const row of store.dump())
    if (JSON.stringify(row).includes(ids[0])) expiries.push(row.expiresAt);
  expect(expiries.map((at) => Math.round((at - Date.now()) / 864e5))).toEqual([90, 90, 90, 90, 90]);
});

describe("GitHub Actions", () => {
  /** Changes what the App's next REST request sends, or what comes of it. */
  function onNextRequest({ repo }, handle) {
    const github = bot.runtime.app.installation(repo.installationId);
    github.rest = (route, parameters) => {
      delete github.rest;
      return handle((changes) => github.rest(route, { ...parameters, ...changes }));
    };
  }
  const loseAnswer = async (send) => {
    bot.expectsTrouble = true;
    await send();
    throw new Error("502");
  };

  test("a job costs one request from start to end", async () => {
    const project = await open(actions);
    const requests = await bot.requestsDuring(async () => {
      await project.start([{ name: "unit" }]);
      await project.end("unit", "pass");
    }, project.handle);
    expect(requests.map(({ path }) => path.split("/").at(-1))).toEqual(["dispatches"]);
  });

  test.each([
    ["missing.yml", /is not on main\. Copy/],
    ["plain.yml", /'workflow_dispatch' trigger\. On main, give it the on:/],
    ["bare.yml", /Unexpected inputs.* On main, give it the on:/],
  ])("%s is an error that says how to fix it", async (file, message) => {
    const plain = workflow("CI", "unit");
    const files = {
      ".github/workflows/plain.yml": plain,
      ".github/workflows/bare.yml": plain.replace("pull_request", "workflow_dispatch"),
    };
    const project = await open(actions, { files });
    const buildset = await project.start([
      { name: "unit", executor: { kind: "actions", workflow: file } },
    ]);
    expect(await buildset.build()).toMatchObject({
      result: "ERROR",
      detail: expect.stringMatching(message),
    });
  });

  test.each([
    ["cancelled", "CANCELED"],
    ["timed_out", "TIMED_OUT"],
    ["skipped", "ERROR"],
    ["stale", "running"],
  ])("a run that ends as %s leaves the job %s", async (conclusion, state) => {
    const project = await open(actions);
    const buildset = await project.start([{ name: "unit" }]);
    await project.end("unit", conclusion);
    expect(await buildset.states()).toEqual({ unit: state });
  });

  test("a lost answer is not dispatched again while reads lag and webhooks are lost", async () => {
    const project = await open(actions);
    await bot.people.setFaults({ dropWebhooks: true, readLagMs: 20 * SECOND });
    onNextRequest(project, loseAnswer);
    const buildset = await project.start([{ name: "unit" }]);
    await buildset.wait(15 * SECOND);
    await bot.people.setFaults({});
    await buildset.wait(MINUTE);
    expect(await project.runs()).toHaveLength(1);
    expect((await buildset.build()).logUrl).toContain("/actions/runs/");
  });

  test("a run that GitHub does not name is found, and cancelled", async () => {
    const project = await open(actions);
    await bot.people.setFaults({ dropWebhooks: true });
    onNextRequest(project, (send) => send({ return_run_details: undefined }));
    const buildset = await project.start([{ name: "unit" }]);
    await buildset.cancel("Closed.");
    expect(await actions.isStopped(await project.runOf("unit"))).toBe(true);
  });

  test("a cancel that gets no answer is sent again within seconds", async () => {
    const project = await open(actions);
    const buildset = await project.start([{ name: "unit" }]);
    onNextRequest(project, () => loseAnswer(() => undefined));
    await buildset.cancel("Closed.");
    await buildset.wait(SECOND);
    expect(await actions.isStopped(await project.runOf("unit"))).toBe(true);
  });

  test("a workflow without run-name works, but is not dispatched again on a guess", async () => {
    const files = { ".github/workflows/job.yml": EXAMPLE_WORKFLOW.replace(/^run-name.*/m, "") };
    const project = await open(actions, { files });
    const first = await project.start([{ name: "unit" }]);
    await project.end("unit", "pass");
    expect(await first.states()).toEqual({ unit: "SUCCESS" });
    onNextRequest(project, loseAnswer);
    const second = await project.start([{ name: "unit" }]);
    await second.wait(MINUTE);
    expect(await second.build()).toMatchObject({
      result: "ERROR",
      detail: expect.stringContaining("run-name"),
    });
    expect(await project.runs()).toHaveLength(2);
  });

  test("a person's run with the same id is not the job's", async () => {
    const project = await open(actions);
    const buildset = await project.start([{ name: "unit" }]);
    const { inputs } = await project.runOf("unit");
    await project.handle.rest("POST /actions/workflows/job.yml/dispatches", {
      ref: "main",
      inputs,
    });
    await project.end("unit", "pass");
    expect(await buildset.states()).toEqual({ unit: "running" });
  });
});

describe("HTTP", () => {
  const bare = [{ name: "unit", executor: { kind: "http", endpoint: "bare" } }];

  test("only the repositories that the operator names can use an endpoint", async () => {
    const project = await open(http, { name: "acme-rival/widgets" });
    const buildset = await project.start([{ name: "unit" }]);
    expect((await buildset.build()).detail).toMatch(/^This repository has no endpoint named ci\./);
    expect(await project.runs()).toEqual([]);
  });

  test("a redirect is an error and is not followed", async () => {
    http.refusals = [307];
    const buildset = await (await open()).start([{ name: "unit" }]);
    expect(await buildset.states()).toEqual({ unit: "ERROR" });
    expect(http.requests.map(({ url }) => url)).not.toContain("/elsewhere");
  });

  test("an endpoint that is down is asked again under one key, ten times at most", async () => {
    bot.expectsTrouble = true;
    const project = await open();
    http.refusals = Array(10).fill(503);
    http.requests = [];
    const buildset = await project.start(bare);
    for (let count = 0; count < 10; count++) await buildset.wait(MINUTE);
    const keys = http.requests.flatMap(({ key }) => key ?? []);
    expect(keys).toEqual(Array(10).fill(keys[0]));
    expect(await buildset.build()).toMatchObject({
      result: "RETRY_LIMIT",
      detail: "It could not be started. The endpoint bare failed with 503.",
    });
  });

  test("a token is good once, for its own run and attempt", async () => {
    const project = await open();
    const buildset = await project.start([...bare, { name: "other" }]);
    const [{ callback }, other] = await Promise.all([
      project.runOf("unit"),
      project.runOf("other"),
    ]);
    const post = async (path, body, url = callback.url) =>
      (await callBack(url + path, callback.token, body)).status;
    expect(await post("/result", { result: "success" }, other.callback.url)).toBe(401);
    expect([await post("/start", {}), await post("/start", {})]).toEqual([204, 409]);
    expect(await post("/result", { result: "great" })).toBe(400);
    expect(await post("/result", { result: "success", logUrl: "javascript:alert(1)" })).toBe(400);
    expect(await post("/result", { result: "success", log: "x".repeat(300_000) })).toBe(413);
    await project.end("unit", "lose");
    expect(await post("/result", { result: "success" })).toBe(410);
    expect(
      await post("/result", { result: "success" }, (await project.runOf("unit")).callback.url),
    ).toBe(401);
    expect(await buildset.build()).toMatchObject({ state: "running", attempt: 2 });
  });
});
