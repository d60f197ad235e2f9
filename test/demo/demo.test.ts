import { existsSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { until } from "../../bench/support/processes.ts";
import { startDemo } from "../../src/demo/index.ts";
import { createTestDataDir } from "../support/storage.ts";

let demo;
let dataDir;
let repo;

beforeAll(async () => {
  dataDir = await createTestDataDir();
  demo = await startDemo({ createDataDir: async () => dataDir });
  repo = demo.people.repo("example/backup-operator", "alice");
});
afterAll(() => demo.close());

const pullUrl = (number) => `${demo.url}/${repo.fullName}/pull/${number}`;
const read = async (url) => (await fetch(url)).text();

/** Submits the page's form, and gives the refusal if there is one. */
async function press(url, form, origin = demo.url) {
  const body = new URLSearchParams(form);
  const response = await fetch(url, { method: "POST", body, headers: { origin } });
  await demo.settled();
  return response.ok ? "" : `${response.status} ${await response.text()}`;
}

const say = (person, text, number = 1) => press(`${pullUrl(number)}/comment`, { person, text });

async function endJob(name, value) {
  const job = await repo.pull(1).checkRun(name);
  expect(await read(demo.pullUrl)).toContain(`formaction="${job.details_url}"`);
  await press(job.details_url, { person: "alice", value });
}

test("a newcomer approves, breaks the API, fails a job, rechecks and merges", async () => {
  const pull = repo.pull(1);
  expect(await read(demo.pullUrl)).toContain("<strong>NOT APPROVED</strong>");

  await say("alice", "/approve\n/lgtm");
  expect(await pull.labels()).toEqual(expect.arrayContaining(["approved", "lgtm"]));
  expect(await read(demo.pullUrl)).toContain("👍 bowsprit[bot]");

  await press(`${demo.pullUrl}/push`, { person: "dave", value: "Breaking CRD change" });
  expect(await pull.labels()).toContain("semver:major");
  expect(await pull.labels()).not.toContain("approved");
  expect(await read(demo.pullUrl)).toContain("<code>spec.retention</code>");

  await endJob("unit", "failure");
  await endJob("lint", "success");
  expect(await press(`${demo.pullUrl}/merge`, { person: "alice" })).toContain("bowsprit/gate");
  await say("dave", "recheck");
  await until(async () => (await read(demo.pullUrl)).includes("attempt 2"), "the rerun");
  await endJob("unit", "success");
  await endJob("lint", "success");

  await press(`${demo.pullUrl}/review`, { person: "bob", value: "APPROVE", text: "/lgtm" });
  expect(await press(`${demo.pullUrl}/merge`, { person: "alice" })).toBe("");
  expect(await read(demo.pullUrl)).toContain("Merged by <b>alice</b>");
});

test("a compatible push undoes a breaking one, and a harmless one keeps the label", async () => {
  const bumps = [];
  for (const value of ["Breaking CRD change", "Compatible CRD change", "Harmless change"]) {
    expect(await press(`${pullUrl(2)}/push`, { person: "carol", value })).toBe("");
    bumps.push(...(await repo.pull(2).labels()).filter((name) => name.startsWith("semver:")));
  }
  expect(bumps).toEqual(["semver:major", "semver:minor", "semver:minor"]);
});

test("every link leads to a page, and every anchor to its place", async () => {
  const links = new Set([`${demo.url}/`]);
  for (const link of links) {
    const response = await fetch(link);
    const page = await response.text();
    const { hash } = new URL(link);
    const hasAnchor = !hash || page.includes(`id="${hash.slice(1)}"`);
    expect([link, response.status, hasAnchor]).toEqual([link, 200, true]);
    if (new URL(response.url).origin !== demo.url) continue;
    for (const [, href] of page.matchAll(/<a [^>]*href="([^"#][^"]*)"/g)) {
      const target = new URL(href.replaceAll("&amp;", "&"), link);
      if (target.hostname === "127.0.0.1") links.add(target.href);
    }
  }
  for (const kind of ["/blob/main/api/OWNERS", "#issuecomment-", "/job/", "/commit/"])
    expect([...links].join()).toContain(kind);
});

test("people's HTML stays text, while the App's folds work and its markers are hidden", async () => {
  await say("erin", "**Hi** <details><b>x</b> <!-- aside --> ![dot](/dot.png)", 3);
  const page = await read(pullUrl(3));
  expect(page).toContain(
    "<strong>Hi</strong> &lt;details&gt;&lt;b&gt;x&lt;/b&gt; &lt;!-- aside --&gt;",
  );
  expect(page).toContain("<details open><summary>0 of 1 area approved</summary>");
  expect(page).not.toMatch(/<img|bowsprit:status/);
});

test("refusals say why, and change nothing", async () => {
  const url = pullUrl(2);
  const before = await read(url);
  const hold = { person: "alice", text: "/hold cancel" };
  expect(await press(`${url}/comment`, hold, "http://127.0.0.1:1")).toMatch(/^403/);
  expect(await say("alice", " ", 2)).toContain("Type a comment first");
  expect(await say("nobody", "/hold cancel", 2)).toContain("Pick one of the people");
  expect(await press(`${url}/push`, { person: "erin", value: "Harmless change" })).toContain(
    "erin does not have the correct permissions",
  );
  expect(await press(`${url}/review`, { person: "carol", value: "APPROVE" })).toContain(
    "Can not approve your own pull request",
  );
  expect((await fetch(pullUrl(99))).status).toBe(404);
  expect(await read(url)).toBe(before);
});

test("the private repository's stand-in pages show only to its members", async () => {
  const seenBy = async (person) => {
    const headers = { cookie: `person=${person}` };
    const home = await (await fetch(demo.url, { headers })).text();
    const { status } = await fetch(`${demo.url}/example/billing/pull/1`, { headers });
    return [home.includes("billing"), status];
  };
  expect(await Promise.all(["", "dave", "bob"].map(seenBy))).toEqual([
    [false, 404],
    [false, 404],
    [true, 200],
  ]);
});

test("closing removes the App's store", async () => {
  await demo.close();
  expect(existsSync(dataDir)).toBe(false);
});
