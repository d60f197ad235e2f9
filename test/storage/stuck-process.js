// Stores some work, starts a run that never ends, and waits to be killed.
import { pino } from "pino";
import { openStorage } from "#built/storage/index.js";
import { put } from "#built/storage/store.js";

const log = pino({ level: "silent" });
const storage = await openStorage({ ...JSON.parse(process.argv[2]), log });
const queue = storage.queue("crash");

await queue.wake("running");
queue.work(async () => {
  await queue.wake("waiting");
  await queue.wake("delayed", { delayMs: 300 });
  await storage.store.write([put("crash", "last", "words")]);
  process.send("stuck");
  await new Promise(() => {});
}, 1);

process.on("disconnect", () => process.exit());
