import { setImmediate as settled } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { Burst } from "../../src/reconcile/burst.ts";
import { BACKGROUND_PLACES, FairShare, PLACES } from "../../src/reconcile/fair-share.ts";
import { until } from "../storage/helpers.ts";

function setUp(workers, pace = () => true) {
  const share = new FairShare(workers, pace);
  const begun = [];
  const postponed = [];
  async function ask(installationId, times = 1, isBackground = false) {
    for (let count = 0; count < times; count++) {
      void share
        .turn({ installationId, isBackground })
        .then((turn) =>
          (turn.kind === "begun" ? begun : postponed).push({ ...turn, installationId }),
        );
    }
    await settled();
  }
  async function end(index) {
    begun[index].end();
    await settled();
  }
  const order = () => begun.map(({ installationId }) => installationId);
  return { share, ask, end, order, postponed };
}

test("busy installations leave workers and places for another", async () => {
  const { share, ask, order, postponed } = setUp(8);
  await ask(1, PLACES);
  await ask(2, PLACES);
  await ask(3);
  expect(order()).toEqual([1, 1, 1, 1, 2, 2, 3]);
  expect(share.depth().waiting).toBe(PLACES / 2 + PLACES / 4);
  expect(postponed).toHaveLength(2 * PLACES + 1 - 7 - share.depth().waiting);
  const absences = postponed.map(({ afterMs }) => afterMs);
  expect(Math.max(...absences)).toBeGreaterThan(absences[0]);
  expect(Math.max(...absences)).toBeLessThanOrEqual(31_000);
});

test("with every worker taken, the next goes round the lines, and to background work last", async () => {
  const { ask, end, order } = setUp(1);
  await ask(1, 3);
  await ask(2, 1, true);
  await ask(3, 2);
  await ask(4);
  for (let index = 0; index < 6; index++) await end(index);
  expect(order()).toEqual([1, 1, 3, 4, 1, 3, 2]);
});

test("an installation's background work does not hold up its commands", async () => {
  const { share, ask, order } = setUp(4);
  await ask(1, 1000, true);
  expect([order().length, share.depth().waiting]).toEqual([2, BACKGROUND_PLACES]);
  await ask(1);
  expect(order()).toHaveLength(3);
});

test("a start that the pace holds back follows by itself, the idle installation's first", async () => {
  let starts = 1;
  const { ask, order } = setUp(8, () => starts > 0 && starts-- > 0);
  await ask(1, 2);
  await ask(2);
  expect(order()).toEqual([1]);
  starts = 2;
  await until(() => order().length === 3);
  expect(order()).toEqual([1, 2, 1]);
});

test("dismissed keys are to come back at once", async () => {
  const { share, ask, end, order, postponed } = setUp(2);
  await ask(1, 3);
  share.dismiss();
  await end(0);
  expect(order()).toEqual([1]);
  expect(postponed.map(({ afterMs }) => afterMs)).toEqual([0, 0]);
});

test("runs give way to a burst of webhooks and to storage that is behind, but never stop", () => {
  const time = { now: 0, idle: 0, storageCalls: 0 };
  const burst = new Burst(() => ({ ...time }));
  const pace = burst.pace();
  /** Asks for two starts in each millisecond. */
  function startsIn(ms, { webhookEvery, idleShare = 0 }) {
    let starts = 0;
    for (const end = time.now + ms; time.now < end; time.now++, time.idle += idleShare) {
      if (time.now % webhookEvery === 0) burst.noteWebhook(1);
      starts += Number(pace({ running: 1 })) + Number(pace({ running: 1 }));
    }
    return starts;
  }
  expect(startsIn(1000, { webhookEvery: 20 })).toBe(2000);
  startsIn(100, { webhookEvery: 1 });
  expect(startsIn(3200, { webhookEvery: 1 })).toBe(100);
  expect(startsIn(1000, { webhookEvery: 10 })).toBe(10);
  expect(startsIn(1000, { webhookEvery: 1, idleShare: 0.25 })).toBeGreaterThanOrEqual(249);
  startsIn(300, { webhookEvery: 1000 });
  expect(startsIn(100, { webhookEvery: 1000 })).toBe(200);

  time.storageCalls = 100;
  expect(startsIn(1000, { webhookEvery: 1000 })).toBe(10);
  expect(pace({ running: 0 })).toBe(true);
});

test("a webhook goes first only behind another installation's burst", () => {
  const burst = new Burst(() => ({ now: 0, idle: 0 }));
  const send = (id, times) => Array.from({ length: times }, () => burst.noteWebhook(id));
  expect([...send(1, 5), ...send(2, 5)]).not.toContain(true);
  send(1, 50);
  expect([...send(2, 1), ...send(1, 1)]).toEqual([true, false]);
  expect(send(3, 50).at(-1)).toBe(false);
});
