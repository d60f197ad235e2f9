import { readFile, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { until } from "../../bench/support/processes.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { People } from "../../src/sandbox/people.ts";
import { readSettings } from "../../src/service/settings.ts";
import { bowsprit, startBowsprit } from "../support/cli.ts";
import { createTestDataDir } from "../support/storage.ts";

// One first run, so each test goes on from the one before.

let sandbox, people, repo, env, app, link, origin, returnUrl;

beforeAll(async () => {
  sandbox = await startSandbox();
  people = new People(sandbox.url);
  repo = await people.createRepo("acme/widgets", {
    members: ["ann", "dev"],
    files: { OWNERS: "approvers: [ann]\n" },
  });
  env = { HOST: "127.0.0.1", PORT: "0", BOWSPRIT_DATA_DIR: await createTestDataDir() };
  app = startBowsprit(["serve"], { ...env, GITHUB_API_URL: sandbox.settings.GITHUB_API_URL });
  [link] = await app.printed(/http:\S+token=\S+/);
  origin = new URL(link).origin;
});

afterAll(async () => {
  await app?.stop();
  await sandbox?.close();
  await rm(env.BOWSPRIT_DATA_DIR, { recursive: true, force: true });
});

const post = (url, fields) =>
  fetch(url, { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });
const status = async (url) => (await fetch(url, { redirect: "manual" })).status;

test("serve says how to get credentials by hand, and is not ready", async () => {
  expect(app.output()).toMatch(
    /Create a GitHub App.*checks: write.*issue_comment.*WEBHOOK_SECRET/s,
  );
  expect(await status(`${origin}/readyz`)).toBe(503);
  expect((await post(`${origin}/api/github/webhooks`, {})).status).toBe(503);
});

test("the page needs the token, and gives it to nobody", async () => {
  const token = new URL(link).searchParams.get("token");
  for (const path of ["/", "/setup", "/setup?token=", "/setup?token=guess"]) {
    const response = await fetch(origin + path);
    expect(response.ok).toBe(false);
    expect(await response.text()).not.toContain(token);
  }
  expect((await post(`${origin}/setup`, { publicUrl: origin })).status).toBe(403);
  expect(await status(link)).toBe(200);
});

test("a mistake comes back with what was typed, as text", async () => {
  const response = await post(link, { organization: '"><b>x', publicUrl: origin });
  expect(response.status).toBe(422);
  expect(await response.text()).toContain('value="&quot;&gt;&lt;b&gt;x"');
});

test("the form hands GitHub a private App's manifest", async () => {
  const page = await (await post(link, { organization: "acme", publicUrl: origin })).text();
  const [, action, value] = /action="(.*?)".*?value="(.*?)"/s.exec(page);
  const manifest = value.replaceAll("&quot;", '"');
  expect(action).toContain(`${sandbox.url}/organizations/acme/settings/apps/new?state=`);
  expect(JSON.parse(manifest)).toMatchObject({
    public: false,
    hook_attributes: { url: `${origin}/api/github/webhooks` },
    callback_urls: [`${origin}/auth/callback`],
    default_permissions: { checks: "write" },
  });
  returnUrl = (await post(action, { manifest, name: "Acme's bot" })).headers.get("location");
});

test("a wrong state or a wrong code saves nothing", async () => {
  expect(await status(returnUrl.replace(/state=.*/, "state=other"))).toBe(403);
  expect(await status(returnUrl.replace(/code=\w+/, "code=other"))).toBe(502);
  expect(await status(`${origin}/readyz`)).toBe(503);
});

test("secrets that could not be saved are held until a reload saves them", async () => {
  const file = join(env.BOWSPRIT_DATA_DIR, "credentials.env");
  await writeFile(file, "APP_ID=1\n");
  expect(await (await fetch(returnUrl)).text()).toMatch(/move credentials.env away.*reload/);
  await rm(file);

  const response = await fetch(returnUrl, { redirect: "manual" });
  expect(response.headers.get("location")).toBe(`${sandbox.url}/apps/bowsprit/installations/new`);
  expect((await stat(file)).mode & 0o777).toBe(0o600);
  expect(await readFile(file, "utf8")).toMatch(/GITHUB_CLIENT_ID=.+\nGITHUB_CLIENT_SECRET=.+/);
});

test("the same process is now the App, its link is dead, and it printed no secret", async () => {
  const pull = await repo.as("dev").openPull({ files: { "a.go": "package a\n" } });
  await until(() => pull.checkRun("bowsprit/gate"), "the gate");
  expect(await status(link)).toBe(404);
  const saved = readSettings(env).env;
  for (const name of ["PRIVATE_KEY", "WEBHOOK_SECRET", "GITHUB_CLIENT_SECRET"])
    expect(app.output()).not.toContain(saved[name].slice(0, 40));
  expect(app.output()).not.toContain("PRIVATE KEY");
});

test("other commands find the saved credentials", async () => {
  const settings = { ...env, PORT: new URL(origin).port };
  const { code, stdout } = await bowsprit(["doctor", "acme/widgets"], settings);
  expect(stdout).toMatch(/^credentials +ok.*^webhook +ok.*^gate +FAILED.*Add a ruleset/ms);
  expect(code).toBe(1);
});

test("the environment wins, and another App gets none of the saved secrets", async () => {
  const { webhookSecret, appId } = readSettings({ ...env, WEBHOOK_SECRET: "mine" });
  expect([webhookSecret, appId]).toEqual(["mine", Number(sandbox.settings.APP_ID)]);
  expect(() => readSettings({ ...env, PRIVATE_KEY_PATH: "absent.pem" })).toThrow("absent.pem");
  expect(() => readSettings({ ...env, APP_ID: "7" })).toThrow(/Not set: PRIVATE.*WEBHOOK_SECRET/);
});

test("serve exits when it loses the embedded store", async () => {
  await writeFile(join(env.BOWSPRIT_DATA_DIR, "embedded/owner"), "another process");
  await status(`${origin}/readyz`).catch(() => {});
  expect(await app.ended).toBe(2);
  expect(app.output()).toMatch(/bowsprit: The embedded database stopped.*Start Bowsprit again/s);
});
