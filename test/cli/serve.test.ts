import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { CLI, spawnSandbox, spawnServe, until } from "../../bench/support/processes.ts";
import { freePort } from "../../bench/support/redis.ts";
import { People } from "../../src/sandbox/people.ts";
import { createTestDataDir } from "../support/storage.ts";

// One installation's life, so each test goes on from the one before.

const run = promisify(execFile);
const { PATH } = process.env;

let folder, sandbox, app, appUrl, env, people, pull, pullUrl;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "bowsprit-test-"));
  const PORT = String(await freePort());
  appUrl = `http://127.0.0.1:${PORT}`;
  const webhookUrl = `${appUrl}/api/github/webhooks`;
  sandbox = await spawnSandbox({ webhookUrl, envFile: join(folder, "env"), latencyMs: 0 });
  people = new People(sandbox.url);
  const BOWSPRIT_DATA_DIR = await createTestDataDir();
  env = { ...sandbox.env, HOST: "127.0.0.1", PORT, LOG_LEVEL: "error", BOWSPRIT_DATA_DIR };
  app = await spawnServe(env);
});

afterAll(async () => {
  await app?.stop();
  await sandbox?.stop();
  for (const path of [folder, env.BOWSPRIT_DATA_DIR])
    await rm(path, { recursive: true, force: true });
});

function bowsprit(args, settings) {
  return run(process.execPath, [CLI, ...args], { cwd: folder, env: { PATH, ...settings } }).then(
    (result) => ({ ...result, code: 0 }),
    (failure) => failure,
  );
}

async function push(login, branch, path, content) {
  const git = (...args) =>
    run("git", ["-c", `user.name=${login}`, "-c", `user.email=${login}@example.com`, ...args], {
      cwd: folder,
      env: { PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" },
    });
  await writeFile(join(folder, path), content);
  await git("init");
  await git("add", path);
  await git("commit", "-m", `Add ${path}`);
  const remote = `${sandbox.url.replace("//", `//${login}:user-${login}@`)}/acme/widgets.git`;
  await git("push", remote, `HEAD:refs/heads/${branch}`);
}

const writes = async () => (await people.requests()).filter(({ write }) => write);
const gate = async () => (await pull.checkRun("bowsprit/gate"))?.output.summary ?? "";

/** Explains as text and as JSON, and checks that neither wrote to GitHub. */
async function explain(settings = env) {
  const before = await writes();
  const text = await bowsprit(["explain", pullUrl], settings);
  const json = await bowsprit(["explain", pullUrl, "--format", "json"], settings);
  expect([text.code, text.stderr, json.code, json.stderr]).toEqual([0, "", 0, ""]);
  expect(await writes()).toEqual(before);
  return { text: text.stdout, json: JSON.parse(json.stdout) };
}

function expectOnlyLgtmMissing({ text, json }) {
  expect(text).toMatch(/Labels: .*approved/);
  expect(text).toContain("No lgtm yet");
  expect(json).toMatchObject({ url: pullUrl, hasHistory: true, blockers: [{ kind: "lgtm" }] });
}

test("serve approves a pull request that was pushed with git", async () => {
  const repo = await people.createRepo("acme/widgets", { members: ["ann", "dev"] });
  await push("ann", "main", "OWNERS", "approvers: [ann]\n");
  await push("dev", "topic", "main.go", "package main\n");
  pull = await repo.as("dev").openPull({ branch: "topic" });
  pullUrl = (await pull.get()).html_url;
  await until(async () => (await gate()).includes("Not approved"), "the gate");

  await pull.as("ann").comment("/approve");
  await until(async () => !(await gate()).includes("Not approved"), "the approval");
  expect(await pull.labels()).toContain("approved");
});

test("explain borrows the embedded store while serve runs", async () => {
  expectOnlyLgtmMissing(await explain());
});

test("SIGTERM ends serve with status 0, and explain then opens the store itself", async () => {
  await app.stop("SIGTERM");
  expect(app.process.exitCode).toBe(0);
  expectOnlyLgtmMissing(await explain());
});

test("explain with another data folder says so, quotes the gate, and creates no store", async () => {
  const elsewhere = join(folder, "elsewhere");
  const { text, json } = await explain({ ...env, BOWSPRIT_DATA_DIR: elsewhere });
  expect(text).toMatch(/no record of this PR.*BOWSPRIT_DATA_DIR.*No lgtm yet/s);
  expect(json).toMatchObject({ hasHistory: false, published: await gate() });
  expect(existsSync(elsewhere)).toBe(false);
});

test("the default export carries on from the same store under createNodeMiddleware", async () => {
  const script = fileURLToPath(new URL("probot-host.js", import.meta.url));
  const host = spawn(process.execPath, [script], { env: { PATH, ...env, LOG_LEVEL: "trace" } });
  let log = "";
  for (const stream of [host.stdout, host.stderr]) stream.on("data", (text) => (log += text));
  const ended = once(host, "exit");
  const get = (path) => fetch(appUrl + path).then((response) => response.text());
  try {
    await until(() => get("/readyz").catch(() => host.exitCode !== null), "the host");
    expect(await get("/readyz")).toBe("ready\n");
    expect(await get("/elsewhere")).toBe("the host's own page");

    await pull.as("ann").comment("/lgtm");
    await until(async () => (await gate()).includes("Nothing blocks"), "the gate");
    expect(await pull.labels()).toEqual(expect.arrayContaining(["approved", "lgtm"]));
    expect(log).toContain("Signed in to GitHub");
    expect(log).not.toContain(env.WEBHOOK_SECRET);
    expect(log).not.toMatch(/PRIVATE KEY|gh[su]_|eyJ[\w-]+\.eyJ/);
  } finally {
    host.kill();
    await ended;
  }
});
