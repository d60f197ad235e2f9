import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import type { Storage } from "../../src/storage/index.ts";
import type { RunOutcome } from "../../src/storage/queue.ts";
import { done, gate, until } from "./helpers.ts";

const HOUR = 3_600_000;
const EMPTY = { waiting: 0, active: 0, delayed: 0, oldestWaitingMs: 0 };

/** What every adapter's queue must do. */
export function queueContract(storage: () => Storage) {
  let queues = 0;
  const settle = () => until(() => storage().idle());

  function setUp() {
    const queue = storage().queue(`contract-${++queues}`);
    const runs: string[] = [];
    const work = (run = async (_key: string): Promise<RunOutcome> => done, concurrency = 1) =>
      queue.work((key) => {
        runs.push(key);
        return run(key);
      }, concurrency);
    return { queue, runs, work };
  }

  test("wakes before a run share it, and nothing is left behind", async () => {
    const { queue, runs, work } = setUp();
    for (const key of ["pr:1:o/r#1", "b", "pr:1:o/r#1", "7", "b"]) await queue.wake(key);
    await sleep(5);
    const depth = await queue.depth();
    expect(depth.waiting).toBe(3);
    expect(depth.oldestWaitingMs).toBeGreaterThan(0);
    expect(await storage().idle()).toBe(false);
    work();
    await settle();
    expect(runs).toEqual(["pr:1:o/r#1", "b", "7"]);
    expect(await queue.depth()).toEqual(EMPTY);
  });

  test("wakes during a run cause one more, after it, while other keys go on", async () => {
    const { queue, runs, work } = setUp();
    const { open, opened } = gate();
    work(async (key) => (key === "a" ? opened.then(() => done) : done), 4);
    await queue.wake("a");
    await until(() => runs.length === 1);
    for (const key of ["a", "a", "a", "b"]) await queue.wake(key);
    await until(() => runs.includes("b"));
    expect(runs).toEqual(["a", "b"]);
    open();
    await settle();
    expect(runs).toEqual(["a", "b", "a"]);
  });

  test("in a storm, no key overlaps itself and each sees its last wake", async () => {
    const { queue, work } = setUp();
    const woken: Record<string, number> = {};
    const seen: Record<string, number | undefined> = {};
    const running = new Set<string>();
    let overlaps = 0;
    work(async (key) => {
      if (running.has(key)) overlaps++;
      running.add(key);
      seen[key] = woken[key];
      await sleep(1);
      running.delete(key);
      return done;
    }, 4);
    for (let turn = 0; turn < 200; turn++) {
      const key = `key${(turn * turn) % 11}`;
      woken[key] = turn;
      await queue.wake(key, { background: turn % 3 === 0 });
    }
    await settle();
    expect({ seen, overlaps }).toEqual({ seen: woken, overlaps: 0 });
  });

  test("background keys go last, unless an ordinary wake overtakes", async () => {
    const { queue, runs, work } = setUp();
    for (const key of ["slow", "slow", "urgent"]) await queue.wake(key, { background: true });
    for (const key of ["first", "urgent"]) await queue.wake(key);
    await queue.wake("first", { background: true });
    work();
    await settle();
    expect(runs).toEqual(["first", "urgent", "slow"]);
  });

  test("keys that do not end leave room for others, up to the concurrency", async () => {
    const { queue, runs, work } = setUp();
    const { open, opened } = gate();
    await Promise.all(Array.from({ length: 70 }, (_, index) => queue.wake(`key${index}`)));
    work(() => opened.then(() => done), 60);
    await until(() => runs.length >= 60);
    expect((await queue.depth()).waiting).toBe(10);
    open();
    await settle();
    expect(runs).toHaveLength(70);
  });

  test("a key can go before those that wait", async () => {
    const { queue, runs, work } = setUp();
    for (const key of ["a", "b", "c"]) await queue.wake(key, { first: key === "c" });
    work();
    await settle();
    expect(runs).toEqual(["c", "a", "b"]);
  });

  test("a postponed run comes back as what it was", async () => {
    const { queue } = setUp();
    const causes: boolean[] = [];
    queue.work(async (_key, { isBackground }) => {
      return causes.push(isBackground) === 1 ? { kind: "postponed", afterMs: 0 } : done;
    }, 1);
    await queue.wake("a", { background: true });
    await until(() => causes.length === 2);
    await queue.wake("a");
    await until(() => causes.length === 3);
    expect(causes).toEqual([true, true, false]);
  });

  test("a delayed wake holds back neither an immediate nor an earlier one", async () => {
    const { queue, runs, work } = setUp();
    work();
    await queue.wake("a", { delayMs: HOUR });
    await queue.wake("a");
    await settle();
    expect(runs).toEqual(["a"]);
    await queue.wake("a", { delayMs: 20 });
    await until(() => runs.length === 2);
    await settle();
    expect(await queue.depth()).toEqual({ ...EMPTY, delayed: 1 });
  });

  test("a run follows the latest deadline too", async () => {
    const { queue, work } = setUp();
    let lastRun = 0;
    work(async () => {
      lastRun = Date.now();
      return done;
    });
    const deadline = Date.now() + 200;
    for (const delayMs of [20, 200, 90]) await queue.wake("a", { delayMs });
    await until(async () => (await queue.depth()).delayed === 0);
    await settle();
    expect(lastRun).toBeGreaterThanOrEqual(deadline);
  });

  test("repeated delayed wakes share a timer", async () => {
    const { queue } = setUp();
    await Promise.all(Array.from({ length: 200 }, () => queue.wake("a", { delayMs: HOUR })));
    expect([1, 2]).toContain((await queue.depth()).delayed);
  });

  test("`again` repeats a run, holds back no wake, and keeps one timer", async () => {
    const { queue, runs, work } = setUp();
    work(async () => ({ kind: "again", afterMs: runs.length < 3 ? 10 : runs.length * HOUR }));
    await queue.wake("a");
    await until(() => runs.length === 3);
    await queue.wake("a");
    await settle();
    expect(runs).toHaveLength(4);
    expect(await queue.depth()).toEqual({ ...EMPTY, delayed: 1 });
  });

  test("a run that throws is repeated after longer and longer waits", async () => {
    const { queue, work } = setUp();
    const times: number[] = [];
    work(async () => {
      if (times.push(Date.now()) < 3) throw new Error("502");
      return done;
    });
    await queue.wake("a");
    await until(() => times.length === 3);
    const [first = 0, second = 0, third = 0] = times;
    expect(second - first).toBeGreaterThanOrEqual(500);
    expect(third - second).toBeGreaterThanOrEqual(1000);
    await settle();
    expect(await queue.depth()).toEqual(EMPTY);
  });

  test("a schedule repeats, and setting it again replaces it", async () => {
    const { queue, runs, work } = setUp();
    work();
    await queue.every("sweep:a:b:c:d:e", 30);
    await until(() => runs.length >= 3);
    await queue.every("sweep:a:b:c:d:e", HOUR);
    await queue.every("sweep:a:b:c:d:e", HOUR);
    await settle();
    expect(new Set(runs)).toEqual(new Set(["sweep:a:b:c:d:e"]));
    expect((await queue.depth()).delayed).toBe(1);
  });
}
