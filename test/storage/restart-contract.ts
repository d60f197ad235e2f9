import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { openStorage } from "../../src/storage/index.ts";
import { put } from "../../src/storage/store.ts";
import { silentLog } from "../support/storage.ts";
import { done, gate, startStuckProcess, until } from "./helpers.ts";

/** What must hold from one process to the next. `emptyPlace` is new for each test. */
export function restartContract(emptyPlace: () => Promise<{ dataDir: string; redisUrl?: string }>) {
  test("kill -9 loses no write and no wake, and the running key runs again", async () => {
    const place = await emptyPlace();
    const victim = startStuckProcess(place);
    await victim.stuck;
    await victim.kill();

    const storage = await openStorage({ ...place, log: silentLog });
    try {
      expect(await storage.store.get("crash", "last")).toBe("words");
      const runs: string[] = [];
      const queue = storage.queue("crash");
      queue.work(async (key) => (runs.push(key), done), 2);
      await until(async () => runs.length === 3 && (await storage.idle()));
      expect(runs.toSorted()).toEqual(["delayed", "running", "waiting"]);
      await queue.wake("running");
      await until(() => runs.length === 4);
    } finally {
      await storage.close();
    }
  });

  test("closing lets a run finish, and newer data is then refused", async () => {
    const options = { ...(await emptyPlace()), log: silentLog };
    const storage = await openStorage(options);
    const queue = storage.queue("drain");
    const started = gate();
    const runs: string[] = [];
    await queue.wake("running");
    await queue.wake("waiting");
    queue.work(async (key) => {
      started.open();
      await once(queue.draining, "abort");
      await sleep(100);
      await storage.store.write([put("storage", "format", 2)]);
      runs.push(key);
      return done;
    }, 1);
    await started.opened;
    await storage.close();

    expect(runs).toEqual(["running"]);
    expect(await storage.ready()).toBe(false);
    await expect(queue.wake("late")).rejects.toThrow("The queue is closed.");
    await expect(openStorage(options)).rejects.toThrow(/format 2, written by a newer Bowsprit/);
  });
}
