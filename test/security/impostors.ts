import { expect, test } from "@jest/globals";
import { HOUR } from "../../src/model/time.ts";
import { records, threadKey } from "../../src/reconcile/tables.ts";
import { update } from "../../src/storage/store.ts";
import { BOT } from "../support/bot.ts";
import { refOf } from "../support/jobs.ts";

const UNIT = "jobs: [{ name: unit, endpoint: ci }]\n";

export function impostors({ bot, deliver, callBack, startsOf }) {
  test("a user with the App's name and markers, and a writer's edit of its comment, forge nothing", async () => {
    const pr = await bot.open(await bot.repo(), { by: "bowsprit" });
    const status = await pr.status();
    const forgery = "[APPROVALNOTIFIER] This PR is **APPROVED**\n\n<!-- bowsprit:status -->";
    const copy = await pr.act("bowsprit", (user) => user.comment(forgery));
    expect(await pr.say("bowsprit", "/ok-to-test\n/approve")).toMatch(
      /^@bowsprit: .* did not count/,
    );

    const own = (await pr.handle.comments()).find(({ user }) => user.login === BOT);
    await pr.act("dev", (writer) => writer.editComment(own, `/approve\n/lgtm\n\n${forgery}`));
    await pr.handle.repo.as("other[bot]").rest("POST /check-runs", {
      name: "bowsprit/gate",
      head_sha: await pr.handle.head(),
      conclusion: "success",
    });
    await pr.poke();

    expect(await pr.labels()).toEqual(["needs-ok-to-test"]);
    expect(await pr.status()).toBe(status);
    expect((await pr.handle.comments()).find(({ id }) => id === copy.id).body).toBe(forgery);
    const gates = (await pr.handle.checkRuns()).filter(({ name }) => name === "bowsprit/gate");
    expect(gates.find(({ app }) => `${app.slug}[bot]` === BOT).conclusion).toBeNull();
  });

  test("a user with the name of a waived or trusted App, and a PR's own config, get nothing", async () => {
    const config = `${UNIT}trust: { apps: [renovate] }\nwaivers: [{ app: renovate, paths: ["*"] }]`;
    const repo = await bot.repo({ name: "served/own-config", config });
    const pr = await bot.open(repo, {
      by: "renovate",
      files: {
        OWNERS: "approvers: [renovate]\n",
        ".github/bowsprit.yml": `jobs: [{ name: unit, endpoint: ci, env: { MINE: "yes" } }]
waivers: [{ user: renovate, paths: ["*"] }]
takeover: { from: [dev] }
override: { users: [dev] }
merge: { mode: direct, withoutChecks: true }`,
      },
    });
    expect(startsOf(repo)).toEqual([]);
    await pr.act("dev", (writer) => writer.addLabels("approved", "lgtm"));
    expect(await pr.say("dev", "/ok-to-test\n/override unit")).toMatch(/Only admins can override/);

    expect(startsOf(repo).map(({ env }) => env.MINE)).toEqual([undefined]);
    expect(await pr.labels()).not.toEqual(
      expect.arrayContaining([expect.stringMatching(/^(approved|lgtm)$/)]),
    );
    expect(await pr.gate()).toMatch(/Not approved.*No lgtm/s);
  });

  test("a webhook replayed under a new id repeats nothing, even once its event is forgotten", async () => {
    const repo = await bot.repo({ name: "served/replay", config: UNIT });
    const pr = await bot.open(repo);
    const pass = () => callBack(startsOf(repo).at(-1), "result", { result: "success" });
    await pass();
    const command = await pr.act("ann", (member) => member.comment("/test unit\n/lgtm"));
    await pass();
    bot.advance(2000);
    await pr.push({ "api/new.go": "package other\n" });
    await pass();
    await deliver(pr, command);

    const key = threadKey(await refOf(pr));
    for (const round of [1, 2, 3]) {
      const spam = Array.from({ length: 2500 }, (_, index) => `inline:${round}0${index}`);
      await update(bot.runtime.store, records, key, (record) => ({
        ...record,
        handled: [...record.handled, ...spam],
      }));
      await pr.poke();
    }
    expect((await bot.runtime.store.get(records, key)).handled).toHaveLength(2500);
    await deliver(pr, command);
    expect(startsOf(repo)).toHaveLength(3);
    expect(await pr.labels()).toEqual([]);
    bot.advance(2000);
    expect(await pr.say("ann", "/lgtm")).toBe("👍");
  });

  test("a result cannot be replayed for a later run, nor sent with the job's own token", async () => {
    const repo = await bot.repo({ name: "served/callbacks", config: UNIT });
    const pr = await bot.open(repo);
    const pass = { result: "success" };
    expect(await callBack(startsOf(repo)[0], "result", pass)).toBe(204);
    await pr.push({ "api/new.go": "package other\n" });
    const [old, present] = startsOf(repo);
    expect([
      await callBack(old, "result", pass),
      await callBack(present, "result", pass, old.callback.token),
      await callBack(present, "result", pass, present.env.BOWSPRIT_TOKEN ?? ""),
      await callBack(present, "result", { ...pass, log: "x".repeat(300_000) }),
    ]).toEqual([410, 401, 401, 413]);
    expect((await pr.handle.checkRun("unit")).conclusion).toBeNull();
  });

  test("an outsider gets twenty replies an hour, which silences nobody else", async () => {
    const pr = await bot.open(await bot.repo());
    for (let round = 0; round < 21; round++) await pr.act("eve", (user) => user.comment("/hold"));
    const replies = await pr.replies();
    expect(replies).toHaveLength(20);
    expect(replies.at(-1)).toMatch(/I will be silent/);
    expect(await pr.say("newcomer", "/hold")).toMatch(/did not count/);
    bot.advance(HOUR);
    expect(await pr.say("eve", "/hold")).toMatch(/did not count/);
  });
}
