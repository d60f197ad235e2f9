import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, jest, test } from "@jest/globals";
import { JOB_CONFIG, JOB_FILES } from "../../bench/support/job-runs.ts";
import { GitHubError } from "../../src/github/errors.ts";
import { readStored } from "../../src/reconcile/read/stored.ts";
import { openPulls, repos } from "../../src/reconcile/tables.ts";
import { backUp, checkBackup, restore } from "../../src/recovery/backup.ts";
import { erase } from "../../src/recovery/erase.ts";
import { discover } from "../../src/recovery/installations.ts";
import { failingWork, parked } from "../../src/recovery/tables.ts";
import { migrate } from "../../src/storage/format.ts";
import { put, remove } from "../../src/storage/store.ts";
import { EXAMPLE_WORKFLOW } from "../jobs/rig.ts";
import { MEMBERS, PROJECT, Thread, useBot } from "../support/bot.ts";
import { areMerged, finishJobs } from "../support/merging.ts";
import { openTestStorage } from "../support/storage.ts";

const bot = useBot();

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const HOLD = "do-not-merge/hold";
const WITH_JOB = {
  files: { ...PROJECT, ".github/workflows/job.yml": EXAMPLE_WORKFLOW },
  config: "jobs: [{ name: unit, workflow: job.yml }]",
};

const ownerOf = (repo) => repo.fullName.split("/")[0];
const idOf = async (repo) => (await repo.rest("GET ")).id;
const rowOf = (id) => bot.storage.store.get(repos, String(id));

const rowsOf = (store) => Array.fromAsync(store.dump());

async function configure(repo, settings) {
  await bot.people.configureOrg(ownerOf(repo), settings);
  await bot.settle();
}

let earlierKeys;
beforeEach(async () => {
  earlierKeys = (await bot.storage.queued()).map(({ key }) => key);
});

/** Lets time pass, and runs this test's jobs, merge queues and backports as their timers would. */
async function runTimers(ms) {
  bot.advance(ms);
  for (const { queue, key } of await bot.storage.queued()) {
    if (earlierKeys.includes(key)) continue;
    if (["buildsets", "merges", "backports"].includes(queue))
      await bot.runtime.queue(queue).wake(key);
  }
  await bot.settle();
}

/** Two repositories in one merge queue, each with a PR whose job is running there. */
async function sharedQueue() {
  const config = `${JOB_CONFIG}merge: { mode: gate, queue: all }`;
  const options = { config, files: { ...PROJECT, ...JOB_FILES } };
  const first = await bot.repo(options);
  const both = [first, await bot.repo({ ...options, name: `${ownerOf(first)}/second` })];
  const prs = [];
  for (const repo of both) {
    prs.push(await bot.open(repo));
    await finishJobs(bot, repo);
    await repo.commit({ "news.txt": "moved" });
    await prs.at(-1).approveAndLgtm();
  }
  return { both, prs };
}

/** Fails the App's requests for a repository that match, until the result is called. */
async function failRequests(repo, request, error) {
  const github = bot.runtime.app.installation((await rowOf(await idOf(repo))).installationId);
  const spies = ["partialQuery", "restAnswer"].map((method) => {
    const real = github[method].bind(github);
    return jest
      .spyOn(github, method)
      .mockImplementation((text, ...rest) =>
        request.test(text) ? Promise.reject(error) : real(text, ...rest),
      );
  });
  return () => spies.forEach((spy) => spy.mockRestore());
}

test("after the loss of the store, holds stand, nothing starts, and approvals are asked for again", async () => {
  const repo = await bot.repo(WITH_JOB);
  const pr = await bot.open(repo);
  await pr.say("root", "/hold\n/approve\n/lgtm\n/aprove");
  const reviewed = await bot.open(repo, { files: { "api/other.go": "" } });
  await reviewed.act("ann", (ann) => ann.review("APPROVE"));
  const started = (await repo.runs({ event: "workflow_dispatch" })).length;
  const { store } = bot.storage;
  await store.write((await rowsOf(store)).map(({ table, id }) => remove(table, id)));
  bot.advance(HOUR);
  await discover(bot.runtime);
  await bot.settle();

  expect(await pr.labels()).toEqual([HOLD]);
  expect(await pr.comments("status")).toEqual([expect.stringContaining("NOT APPROVED")]);
  expect(await pr.replies()).toEqual([
    expect.stringContaining("Did you mean"),
    expect.stringMatching(/data was lost.*`\/approve` and `\/lgtm` again/),
  ]);
  expect(await reviewed.labels()).toContain("approved");
  expect(await reviewed.replies()).toEqual([]);
  expect(await repo.runs({ event: "workflow_dispatch" })).toHaveLength(started);
  expect(await pr.say("root", "/approve")).toBe("👍");
});

describe("a repository", () => {
  test("keeps its approvals through a rename and a transfer, whatever webhook comes late", async () => {
    const [repo, other] = [await bot.repo(), await bot.repo()];
    const [id, pr] = [await idOf(repo), await bot.open(repo)];
    await pr.say("ann", "/approve");
    const { installationId } = await rowOf(await idOf(other));
    for (const name of [`${ownerOf(repo)}/renamed`, `${ownerOf(other)}/moved`]) {
      await bot.people.moveRepo(repo.fullName, name);
      await bot.settle();
    }
    await redeliverOpening(id);
    await bot.people.createRepo(repo.fullName, { members: MEMBERS });
    await bot.settle();

    expect(await rowOf(id)).toMatchObject({ owner: ownerOf(other), name: "moved", installationId });
    const moved = new Thread(bot, repo.named(`${ownerOf(other)}/moved`).pull(pr.number));
    expect(await moved.say("ann", "/hold")).toBe("👍");
    expect(await moved.labels()).toEqual(["approved", HOLD]);
  });

  async function redeliverOpening(id) {
    const { asApp } = bot.runtime.app;
    const deliveries = await asApp.rest("GET /app/hook/deliveries", { per_page: 100 });
    const opening = deliveries.find((one) => one.repository_id === id && one.action === "opened");
    await asApp.rest(`POST /app/hook/deliveries/${opening.id}/attempts`);
  }

  test("costs nothing while its installation is suspended, and then catches up", async () => {
    const repo = await bot.repo();
    const pr = await bot.open(repo);
    await configure(repo, { suspended: true });
    await pr.say("ann", "/hold");
    const second = await bot.open(repo, { files: { "api/other.go": "" } });
    expect(await bot.requestsDuring(() => pr.poke(), repo)).toEqual([]);
    await configure(repo, { suspended: false });
    await bot.eventually(async () => expect(await pr.labels()).toEqual([HOLD]));
    await bot.eventually(async () => expect(await second.gate()).toContain("No lgtm"));
  });

  test("is paused by a refusal when the webhook of its suspension was lost", async () => {
    bot.expectsTrouble = true;
    const repo = await bot.repo();
    const [id, pr] = [await idOf(repo), await bot.open(repo)];
    await bot.people.setFaults({ dropWebhooks: true });
    await configure(repo, { suspended: true });
    await pr.poke();
    await bot.eventually(async () => {
      expect((await rowOf(id)).pause.reason).toBe("suspended");
      expect(await bot.storage.store.count(failingWork)).toBe(0);
    });
  });

  test("keeps its jobs and its shared merge queue through a suspension that it was not told of", async () => {
    bot.expectsTrouble = true;
    const { both, prs } = await sharedQueue();
    await bot.people.setFaults({ dropWebhooks: true });
    await configure(both[0], { suspended: true });
    await bot.people.setFaults({});
    for (const repo of both) await finishJobs(bot, repo);
    for (const ms of [3 * MINUTE, 2 * HOUR]) await runTimers(ms);
    const aside = await bot.storage.store.list(parked(await idOf(both[0])));
    expect(aside.map(({ value }) => value.queue)).toEqual(
      expect.arrayContaining(["buildsets", "merges"]),
    );

    await configure(both[0], { suspended: false });
    await bot.eventually(async () => expect(await areMerged(prs)).toEqual([true, true]));
    expect(await both[1].runs({ event: "workflow_dispatch" })).toHaveLength(2);
    await bot.settle();
    expect(await bot.storage.store.count(failingWork)).toBe(0);
  });

  test.each([
    ["is deleted", (repo) => bot.people.deleteRepo(repo.fullName)],
    ["loses the App", (repo) => configure(repo, { installed: false })],
  ])("that %s leaves no row after a day, and takes no other's", async (_, lose) => {
    const [repo, other] = [await bot.repo(WITH_JOB), await bot.repo()];
    const [id, pr, kept] = [await idOf(repo), await bot.open(repo), await bot.open(other)];
    for (const thread of [pr, kept]) await thread.approveAndLgtm();
    bot.advance(HOUR);
    await lose(repo);
    await bot.settle();
    const traces = async () =>
      (await rowsOf(bot.storage.store))
        .filter((row) => new RegExp(`${id}|${repo.fullName}`).test(JSON.stringify(row)))
        .map(({ table }) => table);
    await erase(bot.runtime);
    expect(await traces()).toContain("records");
    bot.advance(24 * HOUR);
    await erase(bot.runtime);
    // These are kept by run id, and expire by themselves.
    expect((await traces()).filter((table) => table !== "job-reports")).toEqual([]);
    await kept.poke();
    expect(await kept.gate()).toBe("open");
  });
});

test.each([
  ["read", /issueOrPullRequest/, new GitHubError("It @broke", 502), "answers 502: `It @broke`."],
  ["decided", /compare/, new Error("redis://secret"), "It met an error, which is in its log."],
])("a PR that cannot be %s says so until it can", async (_, request, error, cause) => {
  bot.expectsTrouble = true;
  const repo = await bot.repo();
  const pr = await bot.open(repo);
  await pr.approveAndLgtm();
  const mend = await failRequests(repo, request, error);
  await (request.test("compare") ? pr.push({ "api/new.go": "again" }) : pr.poke());
  await pr.say("ann", "/hold");
  bot.advance(10_000);
  for (let count = 0; count < 9; count++) await pr.poke();
  expect(await pr.gate()).toContain(cause);
  expect(bot.trouble.join()).toContain("Work keeps failing");
  expect(await bot.storage.store.count(failingWork)).toBe(1);

  mend();
  await pr.poke();
  expect(await pr.gate()).toContain("On hold");
  expect(await pr.gate()).not.toContain("failing");
  expect(await bot.storage.store.count(failingWork)).toBe(0);
});

describe("other work that keeps failing is shown until it recovers:", () => {
  const BROKEN = new GitHubError("It broke", 502);

  async function keepFailing() {
    for (let count = 0; count < 5; count++) await runTimers(MINUTE);
    expect(bot.trouble.join()).toContain("Work keeps failing");
  }

  test("a job whose executor does not answer", async () => {
    bot.expectsTrouble = true;
    const repo = await bot.repo(WITH_JOB);
    const mend = await failRequests(repo, /actions\/workflows/, BROKEN);
    const pr = await bot.open(repo);
    await keepFailing();
    expect(await pr.gate()).toMatch(/jobs keeps failing.*answers 502: `It broke`/);
    mend();
    await runTimers(15 * MINUTE);
    expect(await pr.gate()).not.toContain("failing");
    expect(await repo.runs({ event: "workflow_dispatch" })).toHaveLength(1);
    expect(await bot.storage.store.count(failingWork)).toBe(0);
  });

  test("a shared merge queue, without GitHub's words", async () => {
    bot.expectsTrouble = true;
    const { both, prs } = await sharedQueue();
    const mend = await failRequests(both[0], /ref\(qualifiedName/, BROKEN);
    const notes = () =>
      Promise.all(
        prs.map(async (pr) => (await pr.handle.checkRun("bowsprit/gate")).output.summary),
      );
    await runTimers(2 * MINUTE);
    await keepFailing();
    for (const note of await notes()) expect(note).toMatch(/merge queue keeps failing.*in its log/);
    mend();
    await runTimers(MINUTE);
    expect((await notes()).join()).not.toContain("failing");
  });

  test("a backport, in a comment, until it is given up with a reply", async () => {
    bot.expectsTrouble = true;
    const repo = await bot.repo();
    await repo.setBranch("release", await repo.tip());
    const pr = await bot.open(repo);
    await pr.say("root", "/cherry-pick release");
    const mend = await failRequests(repo, /git\/ref|\/pulls/, BROKEN);
    await pr.act("root", (root) => root.merge("squash"));
    await keepFailing();
    expect(await pr.comments("failing-work")).toEqual([expect.stringContaining("backporting")]);
    await runTimers(HOUR);
    mend();
    expect(await pr.comments("failing-work")).toEqual([]);
    expect(await pr.replies()).toEqual([expect.stringContaining("failed: `It broke`")]);
  });
});

describe("backups", () => {
  const FORMAT_1 = new URL("format-1.backup", import.meta.url).pathname;
  const folder = mkdtemp(join(tmpdir(), "bowsprit-backup-"));
  afterAll(async () => rm(await folder, { recursive: true }));

  test("one is private, is refused when cut, and does not go into a store in use", async () => {
    const repo = await bot.repo(WITH_JOB);
    const pr = await bot.open(repo);
    await pr.say("ann", "/approve\n/hold");
    const path = join(await folder, "backup");
    await backUp(bot.storage, path);
    expect((await stat(path)).mode & 0o777).toBe(0o600);
    await expect(restore(bot.storage, path, await checkBackup(path))).rejects.toThrow("not empty");
    const whole = await readFile(path);
    for (const bytes of [whole.subarray(0, -4), whole.subarray(0, 500), "", "words"]) {
      await writeFile(path, bytes);
      await expect(checkBackup(path)).rejects.toThrow("is cut off");
    }
  });

  test("format 1 opens, and a migration that is cut short goes on", async () => {
    const storage = await openTestStorage();
    try {
      await restore(storage, FORMAT_1, await checkBackup(FORMAT_1));
      const { store } = storage;
      const [{ value: repo }] = await store.list(repos);
      const { record, inbox } = await readStored(store, { repoId: repo.id, number: 1 });
      const [{ value: summary }] = await store.list(openPulls(repo.id));
      expect(record.features.approve.words).toMatchObject([
        { by: "ann", grant: { sha: summary.head } },
      ]);
      expect(summary.blockers.map(({ kind }) => kind)).toContain("hold");
      expect(inbox[0].facts[0].event.body).toBe("/hold cancel");
      const queues = (await storage.queued()).map(({ queue }) => queue);
      expect(queues).toEqual(expect.arrayContaining(["threads", "buildsets"]));

      const format = await store.get("storage", "format");
      await store.write(["a", "b", "c"].map((id) => put("old", id, 1)));
      const step = ({ table, id, value }) =>
        table === "old" ? [remove(table, id), put("new", id, value + 1)] : [];
      const upTo = (last) => [...Array(format - 1).fill(() => []), last];
      const killed = (row) => (row.id === "b" ? JSON.parse("killed") : step(row));
      await expect(migrate(store, upTo(killed))).rejects.toThrow("killed");
      await Promise.all([migrate(store, upTo(step)), migrate(store, upTo(step))]);
      expect((await store.list("new")).map(({ value }) => value)).toEqual([2, 2, 2]);
      await expect(migrate(store)).rejects.toThrow("written by a newer Bowsprit");
    } finally {
      await storage.close();
    }
  });
});
