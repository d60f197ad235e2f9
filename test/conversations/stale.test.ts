import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import { STALE_QUEUE } from "../../src/features/stale/io/index.ts";
import { DAY, MINUTE } from "../../src/model/time.ts";
import { Thread, useBot } from "../support/bot.ts";
import { staleness, sweepAfter } from "../support/stale.ts";
import { unheard } from "../support/unheard.ts";

const bot = useBot();

const LABEL = "lifecycle/stale";
const MARKED = `open ${LABEL} 1`;
const config = (more = "", top = "enabled: true") =>
  `stale: { ${top}, issues: { daysUntilStale: 30, daysUntilClose: 10, ${more} }, pulls: { daysUntilStale: 20, daysUntilClose: 5, exemptDrafts: true } }`;
const reconfigure = (repo, text) => repo.commit({ ".github/bowsprit.yml": text });
const all = (...threads) => Promise.all(threads.map(staleness));

const openIssues = (repo, count) =>
  unheard(bot, async () => {
    const issues = [];
    while (issues.length < count) issues.push(await bot.openIssue(repo));
    return issues;
  });

test("warns and then closes, each kind by its own days, and not one day early after downtime", async () => {
  const repo = await bot.repo({ files: {}, config: config() });
  const [issue, pr] = await unheard(bot, async () => [
    await bot.openIssue(repo),
    await bot.open(repo),
  ]);
  await sweepAfter(bot, repo, 19);
  expect(await all(issue, pr)).toEqual(["open 0", "open 0"]);
  await sweepAfter(bot, repo, 400);
  expect(await all(issue, pr)).toEqual([MARKED, MARKED]);
  expect((await issue.comments("stale-warning"))[0]).toMatch(
    /issue for 419 days. It will be closed in 10 days/,
  );
  await sweepAfter(bot, repo, 9);
  expect(await all(issue, pr)).toEqual([MARKED, `closed ${LABEL} 1`]);
  await sweepAfter(bot, repo, 1);
  expect(await issue.handle.get()).toMatchObject({ state: "closed", state_reason: "not_planned" });
  expect(await issue.comments("stale-closed")).toHaveLength(1);

  await issue.act("dev", (author) => author.reopen());
  await sweepAfter(bot, repo, 29);
  expect(await staleness(issue)).toBe("open 1");
});

test("a person's activity resets the clock without any webhook, and bots' neither resets nor hides it", async () => {
  const repo = await bot.repo({ files: {}, config: config("", "enabled: true, bots: [Cy]") });
  const acts = [
    (pull) => pull.as("eve").comment("Any news?"),
    (pull) => pull.push({ "old.txt": "x" }, { date: "2020-01-01T00:00:00Z" }),
    (pull) => pull.as("ann").review("COMMENT"),
    (pull) => pull.edit({ body: "More" }),
    (pull) => pull.addLabels("bug"),
    (pull) => pull.as("cy").comment("Beep"),
    (pull) => pull.as("helper[bot]").push({ "bump.txt": "x" }),
  ];
  const pulls = await unheard(bot, async () => {
    const opened = [];
    for (const _ of acts) opened.push(await repo.as("dev").openPull({ files: { a: "a" } }));
    bot.advance(15 * DAY);
    for (const [index, act] of acts.entries()) await act(opened[index]);
    bot.advance(DAY);
    for (let count = 0; count < 6; count++) await opened[0].as("helper[bot]").comment("Beep");
    await opened[1].as("helper[bot]").comment("Tests passed");
    return opened.map((pull) => new Thread(bot, pull));
  });
  await sweepAfter(bot, repo, 5);
  expect(await all(...pulls)).toEqual([...Array(5).fill("open 0"), MARKED, MARKED]);
  await unheard(bot, () => Promise.all(pulls.slice(2).map(({ handle }) => handle.close())));
  await sweepAfter(bot, repo, 15);
  expect(await all(pulls[0], pulls[1])).toEqual([MARKED, MARKED]);

  await unheard(bot, () =>
    pulls[1].handle.push({ "older.txt": "x" }, { date: "2019-01-01T00:00:00Z" }),
  );
  await sweepAfter(bot, repo, 6);
  expect(await all(pulls[0], pulls[1])).toEqual([`closed ${LABEL} 1`, "open 1"]);
});

test("a comment takes the label off at once, and a new period needs a new warning", async () => {
  const repo = await bot.repo({ files: {}, config: config() });
  const issue = await bot.openIssue(repo);
  await sweepAfter(bot, repo, 30);
  await issue.say("helper[bot]", "Beep");
  expect(await staleness(issue)).toBe(MARKED);
  await issue.say("eve", "Still broken");
  expect(await staleness(issue)).toBe("open 1");
  await sweepAfter(bot, repo, 90);
  expect(await staleness(issue)).toBe(`open ${LABEL} 2`);
  await issue.say("ann", "/lifecycle frozen");
  await sweepAfter(bot, repo, 90);
  expect(await staleness(issue)).toBe("open 2");
});

test("a label by hand, a deleted warning or a shortened period closes nothing early", async () => {
  const repo = await bot.repo({ files: {}, config: config() });
  const [labelled, deleted, promised] = await openIssues(repo, 3);
  await labelled.act("root", (root) => root.addLabels(LABEL));
  await sweepAfter(bot, repo, 20);
  expect(await staleness(labelled)).toBe(`open ${LABEL} 0`);
  await sweepAfter(bot, repo, 10);
  expect(await staleness(labelled)).toBe(MARKED);
  await deleted.act("root", async (root) => root.deleteComment((await root.comments())[0]));
  await reconfigure(repo, config().replace("daysUntilClose: 10", "daysUntilClose: 1"));
  await sweepAfter(bot, repo, 9);
  expect(await all(deleted, promised)).toEqual([MARKED, MARKED]);
});

test("exempt ones are not marked, and one that becomes exempt loses the label", async () => {
  const repo = await bot.repo({
    config:
      config('exemptLabels: [Epic], exemptAssignees: ["*"], exemptMilestones: [2027]') +
      "\nfreeze: { label: freeze }",
  });
  await repo.rest("POST /milestones", { title: "2027" });
  const issues = await openIssues(repo, 6);
  const draft = await unheard(bot, async () => {
    await issues[0].handle.addLabels("epic");
    await issues[1].handle.addLabels("lifecycle/frozen");
    await issues[4].handle.addLabels("freeze");
    await repo.rest("POST /issues/3/assignees", { assignees: ["ann"] });
    await repo.rest("PATCH /issues/4", { milestone: 1 });
    return bot.open(repo, { draft: true });
  });
  await sweepAfter(bot, repo, 31);
  expect(await all(draft, ...issues)).toEqual([...Array(6).fill("open 0"), MARKED]);
  await unheard(bot, () => issues[5].handle.as("helper[bot]").addLabels("epic"));
  await sweepAfter(bot, repo, 31);
  expect(await staleness(issues[5])).toBe("open 1");
});

test("off, in shadow, with a broken config or under Prow, a sweep writes nothing", async () => {
  for (const text of ["{}", `shadow: true\n${config()}`, `${config()}\nnonsense: 1`, config()]) {
    const repo = await bot.repo({ files: {}, config: text });
    await unheard(bot, async () => {
      const pull = await repo.openPull({ files: { a: "a" } });
      if (text === config()) await repo.setStatus(await pull.head(), "tide", "pending");
    });
    const requests = await bot.requestsDuring(() => sweepAfter(bot, repo, 100), repo);
    expect(requests.filter(({ write }) => write)).toEqual([]);
  }
});

test("the schedule finds a repository that never sent a webhook, through its organization's config", async () => {
  const quiet = await unheard(bot, () => bot.repo({ name: "quiet/widgets" }));
  const issue = await unheard(bot, () => bot.openIssue(quiet));
  await bot.repo({ name: "quiet/.github", config: config() });
  bot.advance(30 * DAY);
  await bot.runtime.queue(STALE_QUEUE).wake("all");
  await bot.settle();
  expect(await staleness(issue)).toBe(MARKED);
});

test("spreads its comments, and pays one request for a hundred issues", async () => {
  const repo = await bot.repo({ files: {}, config: `shadow: false\n${config()}` });
  await unheard(bot, async () => {
    const issues = await Promise.all(
      Array.from({ length: 101 }, () => repo.openIssue({ title: "Old" })),
    );
    bot.advance(100 * DAY);
    await Promise.all(issues.map((issue) => issue.comment("It still happens.")));
  });
  const requests = await bot.requestsDuring(() => sweepAfter(bot, repo, 29), repo);
  expect(requests.filter(({ path }) => !path.endsWith("/access_tokens"))).toHaveLength(4);

  const marked = async () =>
    (await repo.list("/issues")).filter(({ labels }) => labels.length > 0).length;
  bot.runtime.settings.commentsPerMinute = 60;
  await sweepAfter(bot, repo, 1);
  expect(await marked()).toBe(2);
  await sweepAfter(bot, repo, MINUTE / DAY);
  expect(await marked()).toBe(4);
  await reconfigure(repo, "{}");
  bot.runtime.settings.commentsPerMinute = undefined;
});

test("bowsprit stale previews a repository where it is off", async () => {
  const repo = await bot.repo({ files: {}, config: config("", "enabled: false") });
  bot.advance(-45 * DAY - bot.now() + Date.now());
  const issue = await bot.openIssue(repo, { title: "Old \u001b[2J news" });
  bot.advance(45 * DAY);
  await bot.openIssue(repo);
  const env = {
    ...bot.sandbox.settings,
    BOWSPRIT_DATA_DIR: join(tmpdir(), "bowsprit-no-such-folder"),
  };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["dist/src/cli/main.js", "stale", repo.fullName],
    { env },
  );
  expect(stdout).toMatch(
    /^Would warn and mark 1:\n {2}#1 \(idle for 45 days\) Old {2}\[2J news\n\nThe feature is off/,
  );
  expect(await staleness(issue)).toBe("open 0");
});
