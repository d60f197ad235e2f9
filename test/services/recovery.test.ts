import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { Redis } from "ioredis";
import { JOB_CONFIG, JOB_FILES, runningJobs } from "../../bench/support/job-runs.ts";
import { CLI, spawnServe, until } from "../../bench/support/processes.ts";
import { startRedis } from "../../bench/support/redis.ts";
import { withRig } from "../../bench/support/rig.ts";

const HOLD = "do-not-merge/hold";
const files = { OWNERS: "approvers: [ann]\n" };

const bowsprit = (env, ...args) => promisify(execFile)(process.execPath, [CLI, ...args], { env });
const labelled = (pull, label) =>
  until(async () => (await pull.labels()).includes(label), `the label ${label}`);

async function openPull({ people }) {
  const repo = await people.createRepo("acme/widgets", { members: ["dev", "ann"], files });
  const pull = await repo.openPull({ files: { "main.go": "one" } });
  await until(async () => (await pull.comments()).length > 0, "the status comment");
  return pull;
}

/** Resolves while a run is waiting for GitHub's answer. */
async function interrupt(rig, pull, body) {
  await rig.quiet(1500);
  await pull.as("ann").comment(body);
  await rig.people.settled();
  const metrics = async () => (await fetch(`${rig.appUrl}/metrics`)).text();
  const isRunning = async () => (await metrics()).includes('{queue="threads",state="active"} 1');
  await until(isRunning, "the run");
  await sleep(200);
}

test(
  "SIGTERM finishes a run, a killed run is picked up, and a flushed Redis is filled again",
  () =>
    withRig({ store: "Redis", latencyMs: 600 }, async (rig) => {
      const pull = await openPull(rig);
      await interrupt(rig, pull, "/hold");
      await rig.app.stop();
      expect(rig.app.process.exitCode).toBe(0);
      expect(await pull.labels()).toContain(HOLD);

      rig.app = await spawnServe(rig.env);
      await interrupt(rig, pull, "/approve");
      await rig.app.stop("SIGKILL");
      rig.app = await spawnServe(rig.env, ["--role", "worker"]);
      await labelled(pull, "approved");

      await rig.quiet(1500);
      const redis = new Redis(rig.redis.url);
      await redis.flushall().finally(() => redis.disconnect());
      await until(async () => !(await pull.labels()).includes("approved"), "the rebuild");
      expect(await pull.labels()).toContain(HOLD);
    }),
  240_000,
);

test(
  "data moves from embedded to Redis and back, and what was typed in between counts",
  () =>
    withRig({ store: "embedded", latencyMs: 0 }, async (rig) => {
      const folder = join(rig.env.BOWSPRIT_DATA_DIR, "..");
      const file = join(folder, "backup");
      const pull = await openPull(rig);
      await pull.as("ann").comment("/approve");
      await labelled(pull, "approved");
      await rig.quiet();
      await bowsprit(rig.env, "backup", file);
      await rig.app.stop("SIGKILL");
      await pull.push({ "main.go": "two" });
      await sleep(1100);
      await pull.as("ann").comment("/lgtm");

      const redis = await startRedis();
      try {
        const onRedis = { ...rig.env, REDIS_URL: redis.url };
        await bowsprit(onRedis, "restore", file);
        await expect(bowsprit(onRedis, "restore", file)).rejects.toThrow("not empty");
        rig.app = await spawnServe(onRedis);
        await labelled(pull, "lgtm");
        await rig.app.stop();
        await bowsprit(onRedis, "backup", file);
      } finally {
        await redis.stop();
      }

      const anew = { ...rig.env, BOWSPRIT_DATA_DIR: join(folder, "anew") };
      await bowsprit(anew, "restore", file);
      rig.app = await spawnServe(anew);
      await rig.people.setFaults({ dropWebhooks: true });
      await pull.as("ann").comment("/hold");
      await labelled(pull, HOLD);
      expect(await pull.labels()).toEqual(expect.arrayContaining(["approved", "lgtm"]));
    }),
  240_000,
);

/** Two pull requests whose jobs are running in a merge queue, and a third with its first job. */
async function underWay({ people }) {
  const config = { ".github/bowsprit.yml": `${JOB_CONFIG}merge: { mode: gate, queue: all }` };
  const options = { members: ["dev", "ann"], files: { ...files, ...JOB_FILES, ...config } };
  const repo = await people.createRepo("acme/widgets", options);
  const running = (count) =>
    until(async () => (await runningJobs(repo)).length === count, `${count} running jobs`);
  const pulls = [];
  for (const name of ["a", "b"]) pulls.push(await repo.openPull({ files: { [name]: name } }));
  await running(2);
  for (const job of await runningJobs(repo)) await people.concludeRun(job, "success");
  await repo.commit({ "news.txt": "moved" });
  for (const pull of pulls) await pull.as("ann").comment("/approve\n/lgtm");
  await running(2);
  const third = await repo.openPull({ files: { c: "c" } });
  await running(3);
  const finish = () =>
    until(async () => {
      for (const job of await runningJobs(repo))
        await people.concludeRun(job, "success").catch(unlessCancelled);
      const merged = await Promise.all(pulls.map(async (pull) => (await pull.get()).merged));
      return merged.every(Boolean) && (await third.checkRun("unit")).conclusion === "success";
    }, "the merges and the job's result");
  return { repo, finish };
}

function unlessCancelled(error) {
  if (error.status !== 409) throw error;
}

test.each(["running", "stopped"])(
  "jobs and a merge queue resume on Redis, from a backup of a %s App",
  (state) =>
    withRig({ store: "embedded", latencyMs: 0 }, async (rig) => {
      const { repo, finish } = await underWay(rig);
      const file = join(rig.env.BOWSPRIT_DATA_DIR, "../backup");
      await rig.quiet();
      if (state === "stopped") await rig.app.stop();
      await bowsprit(rig.env, "backup", file);
      if (state === "running") await rig.app.stop("SIGKILL");
      await rig.people.concludeRun((await runningJobs(repo))[0], "success");

      const redis = await startRedis();
      try {
        const onRedis = { ...rig.env, REDIS_URL: redis.url };
        await bowsprit(onRedis, "restore", file);
        rig.app = await spawnServe(onRedis);
        await finish();
        expect(await repo.runs({ event: "workflow_dispatch" })).toHaveLength(5);
      } finally {
        await rig.app.stop();
        await redis.stop();
      }
    }),
  240_000,
);

test(
  "jobs and a merge queue go on when the App is uninstalled and installed again",
  () =>
    withRig({ store: "Redis", latencyMs: 0, env: { LOG_LEVEL: "fatal" } }, async (rig) => {
      const { finish } = await underWay(rig);
      for (const installed of [false, true]) {
        await rig.quiet();
        await rig.people.configureOrg("acme", { installed });
      }
      await expect(finish()).resolves.toBeUndefined();
    }),
  240_000,
);
