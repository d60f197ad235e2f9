import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, jest, test } from "@jest/globals";
import { RateLimited } from "../../src/github/errors.ts";
import { THREAD_QUEUE } from "../../src/reconcile/inbox.ts";
import { repos } from "../../src/reconcile/tables.ts";
import { workQueue } from "../../src/reconcile/workers.ts";
import { installationBehind } from "../../src/recovery/keys.ts";
import { requests } from "../../src/jobs/tables.ts";
import { put, remove } from "../../src/storage/store.ts";
import { done, gate, until } from "../storage/helpers.ts";
import { BOT, PROJECT, useBot, workflow } from "../support/bot.ts";

const bot = useBot();
const WITH_CI = { ...PROJECT, ".github/workflows/ci.yml": workflow("CI", "unit") };

describe("the webhook endpoint", () => {
  async function deliverHold(pr, secret) {
    const repository = await pr.handle.repo.rest("GET ");
    const { installationId } = await bot.runtime.app.findRepo({
      owner: repository.owner.login,
      name: repository.name,
    });
    const user = { login: "ann" };
    const comment = {
      id: 1,
      node_id: "gone",
      body: "/hold",
      user,
      created_at: new Date(bot.now()).toISOString(),
    };
    const body = JSON.stringify({
      action: "created",
      repository,
      installation: { id: installationId },
      issue: { number: pr.number },
      comment,
      sender: user,
    });
    const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    const headers = {
      "content-type": "application/json",
      "x-github-event": "issue_comment",
      "x-github-delivery": "d1",
      "x-hub-signature-256": signature,
    };
    const { status } = await fetch(bot.sandbox.webhookUrl, { method: "POST", headers, body });
    await pr.poke();
    return status;
  }

  test("a bad signature gets a 4xx and has no effect", async () => {
    bot.expectsTrouble = true;
    const pr = await bot.open(await bot.repo());
    await pr.say("dev", "A later comment, so that the made-up one counts as deleted.");
    expect(await deliverHold(pr, "guess")).toBe(400);
    expect(await pr.labels()).toEqual([]);
  });

  test("what cannot be stored gets a 5xx", async () => {
    bot.expectsTrouble = true;
    const pr = await bot.open(await bot.repo());
    await pr.say("dev", "A later comment, so that the made-up one counts as deleted.");
    const write = jest
      .spyOn(bot.storage.store, "write")
      .mockRejectedValueOnce(new Error("disk full"));
    expect(await deliverHold(pr, bot.sandbox.settings.WEBHOOK_SECRET)).toBe(500);
    write.mockRestore();
    expect(await deliverHold(pr, bot.sandbox.settings.WEBHOOK_SECRET)).toBe(200);
    expect(await pr.labels()).toEqual(["do-not-merge/hold"]);
  });
});

test("nothing fires from code or quotes; a slip gets a hint, and another bot's command silence", async () => {
  const pr = await bot.open(await bot.repo());
  expect(await pr.say("ann", "```\n/approve\n```\n> /approve\n\n<!--\n/approve\n-->\n/meow")).toBe(
    "",
  );
  expect(await pr.say("ann", "/aprove")).toContain("Did you mean `/approve`?");
  expect(await pr.labels()).toEqual([]);
});

test("a command for pull requests is refused on an issue and on a closed PR", async () => {
  const repo = await bot.repo();
  const closed = await bot.open(repo);
  await closed.act("dev", (dev) => dev.close());
  for (const thread of [closed, await bot.openIssue(repo)]) {
    expect(await thread.say("ann", "/approve")).toContain("only on open pull requests");
  }
});

test("a burst of comments takes effect in order", async () => {
  const pr = await bot.open(await bot.repo());
  const burst = [
    "/hold",
    "/lgtm",
    "/approve",
    "/unhold",
    "/approve cancel",
    "/hold",
    "/lgtm cancel",
    "/approve",
    "/hold cancel",
  ];
  for (const body of burst) await pr.handle.as("ann").comment(body);
  await bot.settle();
  expect(await pr.labels()).toEqual(["approved"]);
});

test("a command whose webhook is lost is found at the next event, unless it was edited", async () => {
  const pr = await bot.open(await bot.repo());
  await bot.people.setFaults({ dropWebhooks: true });
  await pr.say("ann", "/approve");
  await pr.act("dev", async (dev) => dev.editComment(await dev.as("cy").comment("Hm."), "/lgtm"));
  for (let count = 0; count < 120; count++) await pr.handle.comment("chatter");
  await bot.people.setFaults({});
  await pr.say("dev", "Anyone?");
  expect(await pr.labels()).toEqual(["approved"]);
  expect(await pr.comments("status")).toEqual([expect.stringContaining("**APPROVED**")]);
});

test("what was typed before the App first saw the repository starts nothing, but a hold stands", async () => {
  await bot.people.setFaults({ dropWebhooks: true });
  const pr = await bot.open(await bot.repo({ files: WITH_CI }));
  await bot.people.concludeRun((await pr.handle.runs())[0], "failure");
  await pr.say("ann", "/retest\n/hold\n/approve\n/aprove");
  bot.advance(2000);
  await bot.people.setFaults({});
  expect(await pr.say("dev", "Hello")).toBe("");
  expect(await pr.labels()).toEqual(["do-not-merge/hold"]);
  expect((await pr.handle.runs())[0].run_attempt).toBe(1);
});

test("a repeated webhook does nothing twice", async () => {
  const pr = await bot.open(await bot.repo({ files: WITH_CI }));
  await bot.people.setFaults({ duplicateWebhooks: true });
  await pr.say("dev", "/test all\n/lgtm");
  for (let round = 0; round < 2; round++) {
    await bot.people.concludeRun((await pr.handle.runs())[0], "success");
    await bot.settle();
  }
  expect((await pr.handle.runs())[0].run_attempt).toBe(2);
  expect(await pr.replies()).toHaveLength(1);
});

test("while reads lag behind a hold, the gate is shut", async () => {
  const pr = await bot.open(await bot.repo());
  await pr.approveAndLgtm();
  await sleep(1500);
  await bot.people.setFaults({ readLagMs: 1500 });
  await pr.say("ann", "/hold");
  expect(await pr.gate()).not.toBe("open");
  await bot.eventually(async () => expect(await pr.gate()).toMatch(/^- On hold by `ann`[^\n]*$/));
});

test("with lagging reads, a new PR gets one status comment and an lgtm lands on the right head", async () => {
  const repo = await bot.repo();
  await bot.people.setFaults({ readLagMs: 700 });
  const pr = await bot.open(repo);
  await pr.push({ "api/new.go": "second" });
  bot.advance(1000);
  await pr.approveAndLgtm();
  await bot.eventually(async () => expect(await pr.gate()).toBe("open"));
  expect(await pr.comments("status")).toHaveLength(1);
});

test("through 502s before and after writes, no command is lost and nothing is doubled", async () => {
  bot.expectsTrouble = true;
  const repo = await bot.repo({ files: WITH_CI });
  await bot.people.setFaults({ errorRate: 0.3, seed: 7 });
  const pulls = await Promise.all([1, 2, 3, 4].map(() => bot.open(repo)));
  for (const pr of pulls) {
    await bot.people.concludeRun((await pr.handle.runs())[0], "failure");
    await pr.say("ann", "/approve\n/retest\n/hold\n/aprove");
  }
  await bot.people.setFaults({});
  for (const pr of pulls) {
    bot.advance(11_000);
    await pr.poke();
    expect(await pr.labels()).toEqual(["approved", "do-not-merge/hold"]);
    expect(await pr.replies()).toHaveLength(1);
    expect(await pr.comments("status")).toHaveLength(1);
    expect((await pr.handle.runs())[0].run_attempt).toBe(2);
  }
});

test("a rate limit delays the command, and no other installation", async () => {
  bot.expectsTrouble = true;
  const [limited, other] = [await bot.open(await bot.repo()), await bot.open(await bot.repo())];
  const [owner] = limited.handle.repo.fullName.split("/");
  await bot.people.setLimits({ graphql: 0 }, owner);
  expect(await limited.say("ann", "/hold")).toBe("");
  expect(
    await bot.requestsDuring(() => limited.say("ann", "/approve"), limited.handle.repo),
  ).toEqual([]);
  expect(await other.say("ann", "/hold")).toBe("👍");
  await bot.people.setLimits({}, owner);
  bot.advance(3_601_000);
  await limited.poke();
  expect(await limited.labels()).toEqual(["approved", "do-not-merge/hold"]);
});

describe("a busy installation", () => {
  const rowOf = async (repo) => bot.storage.store.get(repos, String((await repo.rest("GET ")).id));

  test("whose requests all hang does not hold up another's command", async () => {
    bot.expectsTrouble = true;
    const [busy, other] = [await bot.open(await bot.repo()), await bot.open(await bot.repo())];
    const { id, installationId } = await rowOf(busy.handle.repo);
    const hang = gate();
    const spy = jest
      .spyOn(bot.runtime.app.installation(installationId), "graphql")
      .mockImplementation(() => hang.opened.then(() => Promise.reject(new RateLimited(3_600_000))));
    try {
      // More than the process has workers.
      const keys = Array.from({ length: 210 }, (_, index) => `${id}/${index + 100}`);
      await Promise.all(keys.map((key) => bot.runtime.queue(THREAD_QUEUE).wake(key)));
      await other.handle.as("ann").comment("/hold");
      await bot.eventually(async () => expect(await other.labels()).toEqual(["do-not-merge/hold"]));
      await bot.eventually(async () => {
        const { text } = await bot.runtime.metrics.scrape(bot.now(), async () => 0);
        const counts = text.match(/(?<=keys\{queue="threads",state=")(waiting|active).*/g);
        expect(counts).toEqual(['waiting"} 110', 'active"} 100']);
      });
    } finally {
      hang.open();
      await bot.settle();
      spy.mockRestore();
    }
  }, 60_000);

  test("is overtaken in any queue, and its keys are known in every form", async () => {
    const [busy, other] = [await rowOf(await bot.repo()), await rowOf(await bot.repo())];
    const keys = [`${busy.id}/1`, `${busy.id}/2`, `${busy.id}/3`, `${other.id}/1`];
    for (const key of keys) await bot.runtime.queue("shared").wake(key);
    const runs = [];
    const hang = gate();
    workQueue(bot.runtime, "shared", 1, async (_, key) => {
      runs.push(key);
      return hang.opened.then(() => done);
    });
    await until(() => runs.length === 2);
    hang.open();
    await bot.settle();
    expect(runs).toEqual([keys[0], keys[3], keys[1], keys[2]]);

    const { id, installationId } = busy;
    await bot.storage.store.write([put(requests, "7", { subject: { repoId: id } })]);
    const forms = [
      ["buildsets", "7"],
      ["branches", `${id}/release/1`],
      ["merges", `gate/${id}/1`],
      ["merges", `gate/shared/${installationId}/all`],
      ["installations", `sweep/${installationId}`],
      ["stale", `installation/${installationId}`],
      ["stale", `sweep/${id}`],
      ["freezes", `${id}`],
    ];
    const owners = await Promise.all(forms.map((form) => installationBehind(bot.runtime, ...form)));
    await bot.storage.store.write([remove(requests, "7")]);
    expect(owners).toEqual(forms.map(() => installationId));
  });
});

test("a status comment that someone edits or deletes is put right", async () => {
  const pr = await bot.open(await bot.repo());
  const text = await pr.status();
  const own = async () => (await pr.handle.comments()).find(({ user }) => user.login === BOT);
  await pr.act("dev", async (dev) =>
    dev.editComment(await own(), "[APPROVALNOTIFIER] This PR is **APPROVED**"),
  );
  expect(await pr.status()).toBe(text);
  await pr.act("dev", async (dev) => dev.deleteComment(await own()));
  expect(await pr.status()).toBe(text);
});

test("a paced comment delays no label and no check", async () => {
  const repo = await bot.repo();
  await bot.open(repo);
  bot.runtime.settings.commentsPerMinute = 1;
  const [first, second] = [
    await bot.open(repo, { by: "ann" }),
    await bot.open(repo, { by: "ann" }),
  ];
  expect([await first.status(), await second.status()]).toEqual([
    expect.stringContaining("APPROVED"),
    "",
  ]);
  expect(await second.labels()).toEqual(["approved"]);
  expect(await second.gate()).toContain("No lgtm");
  bot.advance(61_000);
  await second.poke();
  expect(await second.status()).toContain("**APPROVED**");
  bot.runtime.settings.commentsPerMinute = undefined;
});
