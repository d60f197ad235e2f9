import { HOUR, MINUTE, SECOND } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { put, remove } from "../storage/store.ts";
import { CATCH_UP_QUEUE, INSTALLATION_QUEUE, installations, milestones } from "./tables.ts";

const TICK = 5 * SECOND;
/** With the wait for a tick, a look comes every 15 to 20 s. */
export const SHORTEST_GAP = 15 * SECOND;
/** Where one delivery has just failed, more will, so every tick looks for this long. */
const WARY_FOR = 40 * SECOND;
export const SWEEP_EVERY = 5 * MINUTE;
const DISCOVER_EVERY = HOUR;

/** Looks for failed deliveries at once, and sweeps at the first look after that. */
export async function startTimer({ store, queue, now }: Runtime): Promise<void> {
  const schedule = async (): Promise<void> => queue(CATCH_UP_QUEUE).every("timer", TICK);
  await store
    .write([
      put(milestones, "looked", now()),
      remove(milestones, "swept"),
      remove(milestones, "discovered"),
    ])
    .finally(schedule);
  await queue(CATCH_UP_QUEUE).wake("deliveries");
}

/** Costs no request itself. */
export async function tick(runtime: Runtime): Promise<RunOutcome> {
  const { store, queue } = runtime;
  const now = runtime.now();
  const names = ["looked", "missed", "swept", "discovered"];
  const [looked = 0, missed = 0, swept = 0, discovered = 0] = await store.getMany(
    milestones,
    names,
  );
  if (now - looked < SHORTEST_GAP && now - missed >= WARY_FOR) return { kind: "done" };
  await queue(CATCH_UP_QUEUE).wake("deliveries");
  if (now - swept >= SWEEP_EVERY) {
    for (const { id } of await store.list(installations))
      await queue(INSTALLATION_QUEUE).wake(`sweep/${id}`, { background: true });
    await store.write([put(milestones, "swept", now)]);
  }
  if (now - discovered >= DISCOVER_EVERY) {
    await queue(INSTALLATION_QUEUE).wake("discover");
    await queue(INSTALLATION_QUEUE).wake("erase", { background: true });
    await store.write([put(milestones, "discovered", now)]);
  }
  return { kind: "done" };
}
