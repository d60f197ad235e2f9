import { once } from "node:events";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { freePort } from "../../bench/support/redis.ts";
import { checkEvents, checkInstallations, checkPermissions } from "../../src/doctor/grants.ts";
import { diagnose } from "../../src/doctor/index.ts";
import { checkWebhook } from "../../src/doctor/webhooks.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { People } from "../../src/sandbox/people.ts";
import { readManifest } from "../../src/setup/manifest.ts";

const GATE = "bowsprit/gate";
const { default_permissions: permissions, default_events: events } = readManifest();

let sandbox, people, repo, receiver, env;
let answer = 200;

beforeAll(async () => {
  receiver = createServer((_, response) => response.writeHead(answer).end());
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${receiver.address().port}`;
  sandbox = await startSandbox({ webhookUrl: `${url}/api/github/webhooks` });
  people = new People(sandbox.url);
  repo = await people.createRepo("acme/widgets", { members: ["ann"], files: { a: "a" } });
  const BOWSPRIT_DATA_DIR = join(tmpdir(), "bowsprit-never-created");
  env = { ...sandbox.settings, BOWSPRIT_PUBLIC_URL: url, BOWSPRIT_DATA_DIR };
});

afterAll(async () => {
  await sandbox.close();
  await once(receiver.close(), "close");
});

/** By check, each finding as one line. */
async function doctor(settings = {}, target = {}) {
  const findings = await diagnose(
    { ...env, ...settings },
    { owner: "acme", name: "widgets", ...target },
  );
  const lines = {};
  for (const { check, status, detail, fix = "" } of findings)
    lines[check] = `${lines[check] ?? ""}${status}: ${detail} ${fix}\n`;
  return lines;
}

async function deliver(status) {
  answer = status;
  await repo.commit({ a: `${Math.random()}` });
  await sandbox.settled();
}

test("a sound set-up passes, and nothing is written", async () => {
  const check = { context: GATE, integrationId: Number(env.APP_ID) };
  await deliver(200);
  await repo.configure({ rules: [{ kind: "classic", requiredChecks: [check], bypass: ["ann"] }] });
  const { storage, ...rest } = await doctor();
  expect(storage).toMatch(/^warn: There is no store/);
  expect(Object.keys(rest).join(" ")).toBe(
    "git credentials permissions events installations webhook deliveries repository gate bypass",
  );
  expect(Object.values(rest).filter((line) => !line.startsWith("ok"))).toEqual([]);
  expect((await people.requests()).filter(({ write }) => write)).toEqual([]);
});

const ADMIN = { BOWSPRIT_ADMIN_TOKEN: "user-ann" };
const SHADOW = { BOWSPRIT_SHADOW: "acme" };

test.each([
  [{ requiredChecks: ["ci"] }, {}, "gate", /^fail: main does not require.*Add a ruleset/],
  [{ branch: "release-*" }, {}, "gate", /^fail: main does not require/],
  [{}, {}, "gate", /^warn: .* from any source/],
  [{ requiredChecks: [{ context: GATE, integrationId: 5 }] }, {}, "gate", /^fail: .*another App/],
  [{}, SHADOW, "gate", /^fail: .*never reported in shadow mode/],
  [{ requiredChecks: [] }, SHADOW, "gate", /^ok/],
  [{ kind: "classic" }, {}, "bypass", /^warn: Branch protection binds admins/],
  [{ bypass: ["ann"] }, {}, "bypass", /^unknown: .*BOWSPRIT_ADMIN_TOKEN/],
  [{ bypass: ["ann"] }, ADMIN, "bypass", /^ok/],
  [{ bypass: ["bowsprit[bot]"] }, ADMIN, "bypass", /^warn: No person/],
  [{}, { BOWSPRIT_ADMIN_TOKEN: "expired" }, "bypass", /^unknown: GitHub answered 401/],
])("the rule %j with %j", async (rule, settings, check, finding) => {
  await repo.configure({ rules: [{ requiredChecks: [GATE], ...rule }] });
  expect((await doctor(settings))[check]).toMatch(finding);
});

test("shadow mode counts before the App has read the repository", async () => {
  await people.createRepo("acme/new", {
    members: ["ann"],
    files: { ".github/bowsprit.yml": "shadow: true" },
  });
  expect((await doctor({}, { name: "new" })).gate).toMatch(/^ok: .*as suits shadow mode/);
});

test("a missing repository or branch fails", async () => {
  expect((await doctor({}, { name: "absent" })).repository).toMatch(/^fail: .*not installed/);
  expect((await doctor({}, { branch: "a/b" })).gate).toMatch(/^fail: There is no branch a\/b/);
});

test("deliveries fail while the latest does, and warn afterwards", async () => {
  await repo.configure({ rules: [] });
  await deliver(400);
  expect((await doctor()).deliveries).toMatch(/^fail: 1 of the last.*WEBHOOK_SECRET/);
  await deliver(200);
  expect((await doctor()).deliveries).toMatch(/^warn: .*Later ones arrived/);
});

test("an installation that has not accepted everything is named, and hides the rules", async () => {
  const { contents: _, ...rest } = permissions;
  await people.createRepo("old/widgets", { members: ["ann"], private: true, files: { a: "a" } });
  await people.configureOrg("old", {
    permissions: { ...rest, checks: "read" },
    events: events.filter((event) => event !== "push"),
  });
  const { installations, gate, bypass } = await doctor({}, { owner: "old" });
  expect(installations).toMatch(
    /^fail: .* old lacks checks: write, contents: write, the push event/,
  );
  expect(gate + bypass).toMatch(/^unknown: GitHub answered 403.*\nunknown/);
});

test("credentials that are absent, partial, wrong or of no use here fail", async () => {
  const unreachable = { GITHUB_API_URL: `http://127.0.0.1:${await freePort()}` };
  for (const [settings, finding] of [
    [{ APP_ID: "", PRIVATE_KEY: "", WEBHOOK_SECRET: "" }, /^fail: There are none.*bowsprit serve/],
    [{ WEBHOOK_SECRET: "" }, /^fail: Not set: WEBHOOK_SECRET/],
    [{ APP_ID: "7" }, /^fail: GitHub answered 401.*APP_ID/],
    [unreachable, /^fail: Could not reach GitHub.*GITHUB_API_URL/],
  ])
    expect((await doctor(settings)).credentials).toMatch(finding);
});

test("the App's own grants, and installations that the sandbox does not have", () => {
  const listed = events.filter((event) => event !== "push" && event !== "check_run");
  const app = { permissions: { ...permissions, issues: "read" }, events: listed };
  expect(checkPermissions(app, "page").detail).toBe("The App lacks issues: write.");
  expect(checkEvents(app, "page").detail).toBe("The App does not get push.");
  const { members: _, ...personal } = permissions;
  const own = { permissions: personal, events, account: { login: "ann", type: "User" } };
  const statuses = (list) => checkInstallations(app, list).map(({ status }) => status);
  expect([[], [own], [{ ...own, suspended_at: "2026" }]].flatMap(statuses)).toEqual([
    "fail",
    "ok",
    "fail",
  ]);
});

test.each([
  [{ url: undefined }, "fail"],
  [{ url: "http://localhost:3000/api/github/webhooks" }, "fail"],
  [{ secret: undefined }, "fail"],
  [{ content_type: "form" }, "fail"],
  [{ insecure_ssl: "1" }, "warn"],
  [{ url: "https://relay.example.com/channel" }, "warn"],
])("the webhook setting %j", (change, status) => {
  const options = { publicUrl: "https://bot.example.com", apiUrl: "https://api.github.com" };
  const sound = { url: `${options.publicUrl}/api/github/webhooks`, secret: "********" };
  const verdict = checkWebhook({ ...sound, ...change }, options, "page");
  expect(verdict.status).toBe(status);
  expect(JSON.stringify(verdict)).not.toContain("channel");
});
