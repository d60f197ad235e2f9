import { expect, test } from "@jest/globals";
import { useBot } from "../support/bot.ts";
import { useRelay } from "../support/relay.ts";

const bot = useBot();
const relay = useRelay(bot);
const HOLD = "do-not-merge/hold";

async function readyPull() {
  const pr = await bot.open(await bot.repo());
  await pr.approveAndLgtm();
  expect(await pr.gate()).toBe("open");
  return pr;
}

test("an old unhold or lgtm that arrives late undoes nothing newer", async () => {
  const pr = await bot.open(await bot.repo());
  const late = await relay.holdBack(/comment/, () =>
    pr.act("ann", async (ann) => ann.deleteComment(await ann.comment("/unhold\n/lgtm"))),
  );
  await pr.say("bob", "/hold\n/lgtm cancel");
  await relay.deliver(late);
  expect(await pr.labels()).toEqual([HOLD]);
});

test("a dismissed review stays dismissed when its own webhook comes last", async () => {
  const pr = await bot.open(await bot.repo());
  const hooks = await relay.holdBack(/review/, async () =>
    pr.handle.as("root").dismiss(await pr.act("ann", (ann) => ann.review("APPROVE"))),
  );
  await relay.deliver(hooks.reverse());
  expect(await pr.labels()).toEqual([]);
});

test("a hold wins over the label's removal in the same second, in any order of webhooks", async () => {
  for (const arrange of [(hooks) => hooks, (hooks) => hooks.reverse()]) {
    const pr = await readyPull();
    await pr.say("bob", "/hold");
    const hooks = await relay.holdBack(/./, async () => {
      await pr.handle.as("bob").removeLabel(HOLD);
      await pr.handle.as("ann").comment("/hold");
    });
    await relay.deliver(
      arrange(hooks)
        .slice(0, 1)
        .filter(({ body }) => body.includes("comment")),
    );
    await pr.poke();
    await relay.deliver(hooks);
    expect(await pr.gate()).toContain("On hold by `ann`");
  }
});

test("a cancel wins over an approving review of the same second whose webhook is late", async () => {
  const pr = await bot.open(await bot.repo());
  const hooks = await relay.holdBack(/review/, async () => {
    await pr.handle.as("ann").review("APPROVE");
    await pr.handle.as("ann").comment("/approve cancel\n/lgtm cancel");
  });
  await relay.deliver(hooks);
  expect(await pr.labels()).toEqual([]);
});

test.each([
  ["success", "failure", "swapped", (hooks) => hooks.reverse(), false],
  ["pending", "success", "swapped", (hooks) => hooks.reverse(), true],
  ["success", "failure", "half lost", (hooks) => hooks.slice(0, 1), false],
])(
  "a status of %s, then %s in one second, with the webhooks %s",
  async (first, second, _how, arrange, isOpen) => {
    const pr = await readyPull();
    const head = await pr.handle.head();
    const hooks = await relay.holdBack(/status/, async () => {
      await pr.act("root", ({ repo }) => repo.setStatus(head, "ci", first));
      await pr.act("root", ({ repo }) => repo.setStatus(head, "ci", second));
    });
    await relay.deliver(arrange(hooks));
    expect((await pr.gate()) === "open").toBe(isOpen);
  },
);

test("what is taken back or held while a PR is closed counts when it is reopened", async () => {
  const pr = await bot.open(await bot.repo());
  const review = await pr.act("ann", (ann) => ann.review("APPROVE"));
  await pr.act("dev", (dev) => dev.close());
  await pr.act("root", (root) => root.dismiss(review));
  await pr.say("bob", "/hold");
  await pr.act("dev", (dev) => dev.reopen());
  expect(await pr.labels()).toEqual([HOLD]);
});

test("a head that a closed PR passed through is no twin of a new one", async () => {
  const repo = await bot.repo();
  const first = await bot.open(repo);
  let skipped;
  await relay.deliver(
    await relay.holdBack(/./, async () => {
      skipped = await first.push({ "api/a.go": "a" });
      await first.push({ "api/b.go": "b" });
    }),
  );
  await first.act("dev", (dev) => dev.close());
  await repo.setBranch("again", skipped);
  const second = await bot.open(repo, { files: null, branch: "again" });
  await second.approveAndLgtm();
  expect(await second.gate()).toBe("open");
});

test("a hold shuts the gate even when the rest of the PR cannot be read", async () => {
  bot.expectsTrouble = true;
  const pr = await readyPull();
  const [owner] = pr.handle.repo.fullName.split("/");
  await bot.people.setLimits({ rest: 0 }, owner);
  await pr.handle.repo.as("root").commit({ "README.md": "moved on" });
  await pr.say("ann", "/hold");
  expect(await pr.gate()).not.toBe("open");
  await bot.people.setLimits({}, owner);
  bot.advance(3_601_000);
  await pr.poke();
  expect(await pr.gate()).toContain("On hold");
});
