import { expect, jest, test } from "@jest/globals";
import { catchUp } from "../../src/recovery/deliveries.ts";
import { discover } from "../../src/recovery/installations.ts";
import { tick } from "../../src/recovery/timer.ts";
import { PROJECT, useBot, workflow } from "../support/bot.ts";

const bot = useBot();
bot.catchesUp = true;

const MINUTE = 60_000;
const WITH_CI = { ...PROJECT, ".github/workflows/ci.yml": workflow("CI", "unit") };

async function run(task) {
  await task(bot.runtime);
  await bot.settle();
}

/** Nothing reaches the App. With `forGood`, GitHub does not list those deliveries afterwards either. */
async function outage(action, { forGood = false } = {}) {
  await bot.people.setFaults({ dropWebhooks: true });
  const result = await action();
  await bot.settle();
  await bot.people.setFaults({});
  if (forGood) bot.advance(4 * 24 * 60 * MINUTE);
  return result;
}

async function pushThenSay(pr, body) {
  await pr.push({ "api/new.go": String(bot.now()) });
  bot.advance(2000);
  await pr.say("root", body);
  bot.advance(2000);
}

test("a push and an approval from an outage count with no further event, and only once", async () => {
  const pr = await bot.open(await bot.repo({ files: WITH_CI }));
  await outage(() => pushThenSay(pr, "/approve\n/aprove"));
  await run(catchUp);
  await bot.eventually(async () => expect(await pr.labels()).toEqual(["approved"]));
  const again = await bot.requestsDuring(() => run(catchUp));
  expect(again.filter(({ path }) => path.includes("/deliveries/"))).toEqual([]);
  expect(await pr.replies()).toEqual([expect.stringContaining("Did you mean")]);
});

test("an event that comes first makes the command wait for the missed push", async () => {
  const pr = await bot.open(await bot.repo());
  await outage(() => pushThenSay(pr, "/approve"));
  await pr.say("dev", "Anyone?");
  await bot.eventually(async () => expect(await pr.labels()).toEqual(["approved"]));
  expect(await pr.replies()).toEqual([]);
});

test("a grant waits for a push's webhook that is only late", async () => {
  const pr = await bot.open(await bot.repo());
  const { asApp } = bot.runtime.app;
  const send = asApp.restAnswer.bind(asApp);
  // GitHub lists no delivery that it has yet to try.
  const spy = jest
    .spyOn(asApp, "restAnswer")
    .mockImplementation(async (route, ...rest) =>
      route.endsWith("/deliveries") ? { data: [], headers: {} } : send(route, ...rest),
    );
  await outage(() => pushThenSay(pr, "/approve"));
  await pr.poke();
  bot.advance(8000);
  await pr.poke();
  spy.mockRestore();
  expect(await pr.replies()).toEqual([]);
  const deliveries = await asApp.rest("GET /app/hook/deliveries");
  const push = deliveries.find(({ action }) => action === "synchronize");
  await asApp.rest(`POST /app/hook/deliveries/${push.id}/attempts`);
  await bot.eventually(async () => expect(await pr.labels()).toEqual(["approved"]));
});

test("an lgtm from before a missed push does not count for the new head", async () => {
  const pr = await bot.open(await bot.repo());
  await outage(async () => {
    await pr.say("root", "/lgtm");
    bot.advance(2000);
    await pushThenSay(pr, "/hold");
  });
  await run(catchUp);
  await bot.eventually(async () => expect(await pr.labels()).toEqual(["do-not-merge/hold"]));
});

test("a repository that was first used during a long outage is served from then on", async () => {
  const pr = await outage(async () => {
    const opened = await bot.open(await bot.repo());
    await opened.approveAndLgtm();
    bot.advance(60 * MINUTE);
    return opened;
  });
  await run(catchUp);
  await bot.eventually(async () => expect(await pr.gate()).toBe("open"));
});

test.each([
  ["counts", false, ["lgtm"]],
  ["does not count if a push was missed too", true, []],
])("after a missed opening that is never found, an lgtm %s", async (_name, isPushed, labels) => {
  const repo = await bot.repo();
  await run(catchUp);
  bot.advance(2000);
  const pr = await outage(
    async () => {
      const opened = await bot.open(repo);
      bot.advance(2000);
      await opened.say("root", "/lgtm");
      if (isPushed) await opened.push({ "api/new.go": "unseen" });
      return opened;
    },
    { forGood: true },
  );
  await pr.poke();
  bot.advance(15_000);
  await bot.eventually(async () => expect(await pr.replies()).toHaveLength(Number(isPushed)));
  await bot.eventually(async () => expect(await pr.labels()).toEqual(labels));
});

test("one thread's missed deliveries do not wait for another's", async () => {
  const repo = await bot.repo();
  const [slow, quick] = [await bot.openIssue(repo), await bot.openIssue(repo)];
  await run(catchUp);
  await outage(async () => {
    for (const issue of [slow, quick]) await issue.say("dev", "/kind bug");
  });
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  const queue = (name) => ({
    async wake(key, options) {
      if (key.endsWith(`/${slow.number}`)) await released;
      await bot.runtime.queue(name).wake(key, options);
    },
  });
  const caughtUp = catchUp({ ...bot.runtime, queue });
  await bot.eventually(async () => expect(await quick.labels()).toEqual(["kind/bug"]));
  release();
  await caughtUp;
});

test("the timer looks every 15 s, also while webhooks arrive", async () => {
  const pr = await bot.open(await bot.repo());
  const looks = async () =>
    (await bot.requestsDuring(() => run(tick))).filter(({ path }) => path.endsWith("/deliveries"));
  bot.advance(MINUTE);
  await run(catchUp);
  expect(await looks()).toEqual([]);
  bot.advance(15_000);
  await pr.say("dev", "Hello");
  expect(await looks()).toHaveLength(1);
});

test("the sweep finds commands, results and base pushes that no delivery tells of", async () => {
  const repo = await bot.repo({ files: WITH_CI });
  const [held, tested, conflicting] = [
    await bot.open(repo),
    await bot.open(repo, { files: { "api/other.go": "" } }),
    await bot.open(repo, { files: { "main.go": "mine" } }),
  ];
  await tested.approveAndLgtm();
  await run(discover);
  bot.advance(6 * MINUTE);
  await run(tick);
  expect(await tested.gate()).toContain("is running");
  await outage(
    async () => {
      await held.say("ann", "/hold");
      await bot.people.concludeRun((await tested.handle.runs())[0], "success");
      await repo.commit({ "main.go": "theirs" });
    },
    { forGood: true },
  );
  await run(tick);
  expect(await held.labels()).toEqual(["do-not-merge/hold"]);
  expect(await tested.gate()).toBe("open");
  await bot.eventually(async () => expect(await conflicting.gate()).toContain("conflicts"));
});

test("a long listing goes on where it failed, and is not repeated for each batch", async () => {
  const issue = await bot.openIssue(await bot.repo());
  bot.advance(2 * MINUTE);
  await issue.say("dev", "Hello");
  await run(catchUp);
  await outage(async () => {
    for (let count = 0; count < 110; count++) await issue.handle.comment("Chatter");
    await issue.handle.comment("/assign");
  });
  const stopped = bot.now();
  const runtime = { ...bot.runtime, now: () => stopped };
  const { asApp } = bot.runtime.app;
  const send = asApp.restAnswer.bind(asApp);
  const spy = jest.spyOn(asApp, "restAnswer");
  spy.mockImplementationOnce(send).mockRejectedValueOnce(new Error("Bad gateway"));
  await expect(catchUp(runtime)).rejects.toThrow("Bad gateway");
  spy.mockClear();
  while ((await catchUp(runtime)).kind === "again");
  const listed = spy.mock.calls.filter(([route]) => route.endsWith("/deliveries"));
  spy.mockRestore();
  expect(listed[0][1].cursor).toBeDefined();
  expect(listed).toHaveLength(1);
  await bot.settle();
  expect((await issue.handle.get()).assignees).toMatchObject([{ login: "dev" }]);
});
