import { HOUR, MINUTE, SECOND } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { put, remove } from "../storage/store.ts";
import { CATCH_UP_QUEUE, INSTALLATION_QUEUE, installations, milestones } from "./tables.ts";

const TICK = 5 * SECOND;
/** While webhooks arrive, few are being lost, so a look can wait for this much silence. */
const SILENCE = 8 * SECOND;
export const SHORTEST_GAP = 15 * SECOND;
const LONGEST_GAP = 40 * SECOND;
export const SWEEP_EVERY = 5 * MINUTE;
const DISCOVER_EVERY = HOUR;

/** Looks for failed deliveries at once, and sweeps at the first look after that. */
export async function startTimer({ store, queue, now }: Runtime): Promise<void> {
  const schedule = async (): Promise<void> => queue(CATCH_UP_QUEUE).every("timer", TICK);
  await store
    .write([
      put(milestones, "heard", now()),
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
  const names = ["heard", "looked", "missed", "swept", "discovered"];
  const [heard = 0, looked = 0, missed = 0, swept = 0, discovered = 0] = await store.getMany(
    milestones,
    names,
  );
  const isDue = now - looked >= (now - heard >= SILENCE ? SHORTEST_GAP : LONGEST_GAP);
  // Where one delivery has just failed, more will.
  if (!isDue && now - missed >= LONGEST_GAP) return { kind: "done" };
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
