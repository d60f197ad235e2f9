import { afterAll, afterEach, expect, test } from "@jest/globals";
import { Jira } from "../../src/features/tickets/io/jira.ts";
import { useBot } from "../support/bot.ts";
import { FakeJira } from "../support/jira.ts";

const jira = new FakeJira();
const bot = useBot(async () => {
  await jira.start();
  return {
    BOWSPRIT_JIRA_URL: jira.url,
    BOWSPRIT_JIRA_TOKEN: jira.token,
    BOWSPRIT_JIRA_REPOS: "Served/*",
  };
});
afterEach(() => Object.assign(jira, { outage: undefined, token: "jira-secret" }));
afterAll(() => jira.stop());

const URL = "https://issues.example.com";
const CONFIG = `tickets: { projects: [OSP], url: "${URL}/", required: true }`;
const VALID = "jira/valid-reference";
let count = 0;
const served = (config = CONFIG) => bot.repo({ files: {}, name: `served/repo${++count}`, config });
const retitle = (pr, title) => pr.act("dev", (author) => author.edit({ title }));

test("a server that is named in part stops the start", () => {
  expect(() => Jira.from({ BOWSPRIT_JIRA_URL: URL, BOWSPRIT_JIRA_TOKEN: "x" })).toThrow(
    /^BOWSPRIT_JIRA_REPOS: /,
  );
});

test("does nothing until it is configured", async () => {
  const pr = await bot.open(await served("{}"), { title: "OSP-1: Fix" });
  expect(await pr.status()).not.toContain("OSP-1");
  expect(await pr.say("dev", "/jira refresh")).toBe("");
});

test("a repository that the operator did not name gets links and the gate, and never reaches Jira", async () => {
  const before = jira.requests;
  const pr = await bot.open(await bot.repo({ config: CONFIG }), { title: "Fix" });
  expect(await pr.gate()).toMatch(/names no ticket.*`OSP-123:`/s);
  await retitle(pr, "OSP-1: Fix");
  expect(await pr.status()).toContain(`Ticket: [\`OSP-1\`](${URL}/browse/OSP-1)`);
  expect(await pr.gate()).not.toMatch(/ticket|Jira/);
  expect(await pr.say("dev", "/jira refresh")).toMatch(/connected no Jira server/);
  expect(await pr.labels()).not.toContain(VALID);
  expect(jira.requests).toBe(before);
});

test("checks the ticket, links it once, and follows the title", async () => {
  jira.tickets.set("OSP-10", []);
  const pr = await bot.open(await served(), { title: "OSP-10: Fix", body: "Mine" });
  await retitle(pr, "OSP-10: Fix it");
  const { html_url: url, body } = await pr.handle.get();
  const title = `served/repo${count}#1: OSP-10: Fix it`;
  expect(jira.tickets.get("OSP-10")).toEqual([{ globalId: url, object: { url, title } }]);
  expect(body).toBe("Mine");
  expect(await pr.labels()).toContain(VALID);
  expect(await pr.status()).not.toContain("Embargoed");

  await retitle(pr, "OSP-11: Fix it");
  expect(jira.tickets.get("OSP-10")).toEqual([]);
  expect(await pr.labels()).not.toContain(VALID);
  expect(await pr.gate()).toContain("Jira has no `OSP-11`");

  jira.tickets.set("OSP-11", []);
  expect(await pr.say("eve", "/jira refresh")).toMatch(/did not count. Only organization/);
  expect(await pr.labels()).not.toContain(VALID);
  expect(await pr.say("dev", "/jira refresh")).toBe("👍");
  expect(await pr.labels()).toContain(VALID);
  await retitle(pr, "NO-JIRA: Fix it");
  expect(await pr.labels()).toContain(VALID);
});

const page = (status) => (response) =>
  response.writeHead(status, { "content-type": "text/html" }).end("<p>");

test("an outage, a proxy's page and an expired token are said, and are neither valid nor invalid", async () => {
  bot.expectsTrouble = true;
  jira.tickets.set("OSP-20", []);
  jira.outage = page(503);
  const pr = await bot.open(await served(), { title: "OSP-20: Fix" });
  for (const [trouble, said] of [
    [{ outage: page(503) }, "HTTP 503"],
    [{ outage: page(404) }, "HTTP 404"],
    [{ outage: page(200) }, "HTTP 200"],
    [{ outage: undefined, token: "another" }, "did not accept the App's token"],
  ]) {
    Object.assign(jira, trouble);
    await pr.poke();
    expect(await pr.status()).toContain(said);
    expect(await pr.gate()).toContain("Jira has not confirmed `OSP-20`");
    expect(await pr.labels()).not.toContain(VALID);
  }

  Object.assign(jira, { outage: undefined, token: "jira-secret" });
  await pr.poke();
  expect(await pr.labels()).toContain(VALID);
  expect(await pr.status()).not.toContain("could not be asked");
});

test("a slow Jira delays no command, keeps what was confirmed, and is asked again unprompted", async () => {
  bot.expectsTrouble = true;
  jira.tickets.set("OSP-30", []);
  const pr = await bot.open(await served(), { title: "OSP-30: Fix" });
  const hanging = new Promise((resolve) => (jira.outage = resolve));
  await pr.handle.comment("/jira refresh");
  const response = await hanging;
  await pr.handle.comment("/hold");
  await bot.eventually(async () => expect(await pr.labels()).toContain("do-not-merge/hold"));
  jira.outage = (next) => next.destroy();
  response.destroy();
  await bot.settle();
  expect(await pr.status()).toContain("out of reach");
  expect(await pr.labels()).toContain(VALID);
  jira.outage = undefined;
  await bot.eventually(async () => expect(await pr.status()).not.toContain("out of reach"));
});

test("in shadow mode Jira is not asked", async () => {
  const before = jira.requests;
  await bot.open(await served(`shadow: true\n${CONFIG}`), { title: "OSP-1: Fix" });
  expect(jira.requests).toBe(before);
});
