import { STALE_QUEUE } from "../../src/features/stale/io/index.ts";
import { DAY } from "../../src/model/time.ts";

/** Lets days pass, then sweeps the repository, as the schedule would. */
export async function sweepAfter(bot, repo, days) {
  await bot.settle();
  bot.advance(days * DAY);
  const { id } = await repo.rest("GET ");
  await bot.runtime.queue(STALE_QUEUE).wake(`sweep/${id}`);
  await bot.settle();
}

/** Its state, the stale labels that it has, and how many warnings. */
export async function staleness(thread) {
  const labels = (await thread.labels()).filter((name) => name.includes("stale"));
  const warnings = await thread.comments("stale-warning");
  return [(await thread.handle.get()).state, ...labels, warnings.length].join(" ");
}
