import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { afterAll, afterEach, beforeAll, expect, test } from "@jest/globals";
import { until } from "../../bench/support/processes.ts";
import { startRedis } from "../../bench/support/redis.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { People } from "../../src/sandbox/people.ts";
import { launchBrowser } from "../support/browser.ts";
import { bowsprit, startBowsprit } from "../support/cli.ts";

// The second test scales out the App that the first one creates.

const running = [];
let sandbox, people, redis, browser, env;

beforeAll(async () => {
  [sandbox, redis, browser] = await Promise.all([startSandbox(), startRedis(), launchBrowser()]);
  people = new People(sandbox.url);
  const BOWSPRIT_DATA_DIR = await mkdtemp(join(tmpdir(), "bowsprit-test-"));
  env = { HOST: "127.0.0.1", PORT: "0", REDIS_URL: redis.url, BOWSPRIT_DATA_DIR };
});

afterEach(() => Promise.all(running.splice(0).map((process) => process.stop())));

afterAll(async () => {
  await Promise.all([sandbox?.close(), redis?.stop(), browser?.close()]);
  await rm(env.BOWSPRIT_DATA_DIR, { recursive: true, force: true });
});

async function serve(args, pattern) {
  const app = startBowsprit(["serve", ...args], env);
  running.push(app);
  return (await app.printed(pattern))[1];
}

test("in a browser, set-up creates the App on the GitHub that is typed, and installs it", async () => {
  const link = await serve([], /(http:\S+token=\S+)/);
  const { origin } = new URL(link);
  const page = await (await browser.newContext()).newPage();
  await page.goto(link);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await page.getByLabel("GitHub", { exact: true }).fill(sandbox.url);
  const toGitHub = page.waitForRequest((request) => request.url().startsWith(sandbox.url));
  await page.getByRole("button").click();
  expect(JSON.stringify(await (await toGitHub).allHeaders())).not.toContain("token");
  await page.getByRole("button", { name: "Create GitHub App" }).click();
  await page.getByLabel("account").fill("acme");
  await page.getByRole("button", { name: "Install" }).click();
  await page.waitForURL((url) => url.origin === origin);

  const { stdout, code } = await bowsprit(["doctor", "--format", "json"], env);
  expect(JSON.parse(stdout).checks).toEqual(
    expect.arrayContaining([
      { check: "storage", status: "ok", detail: "Redis answers." },
      { check: "installations", status: "ok", detail: "Installed in full on acme." },
    ]),
  );
  expect(code).toBe(0);
});

test("the web role stores a webhook, and a worker acts on it", async () => {
  const web = await serve(["--role", "web"], /"url":"(.+?)","role":"web"/);
  sandbox.webhookUrl = `${web}/api/github/webhooks`;
  const files = { OWNERS: "approvers: [ann]\n" };
  const repo = await people.createRepo("acme/widgets", { members: ["ann", "dev"], files });
  const pull = await repo.as("dev").openPull({ files: { "a.go": "package a\n" } });
  await pull.as("ann").comment("/hold");
  await sandbox.settled();
  await running.pop().stop();
  expect(await pull.checkRun("bowsprit/gate")).toBeUndefined();

  const worker = await serve(["--role", "worker"], /"url":"(.+?)","role":"worker"/);
  await until(async () => (await pull.labels()).includes("do-not-merge/hold"), "the hold");
  expect((await fetch(`${worker}/readyz`)).status).toBe(200);
  expect((await fetch(`${worker}/api/github/webhooks`, { method: "POST" })).status).toBe(404);
});
