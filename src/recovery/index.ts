import type { Runtime } from "../reconcile/runtime.ts";
import { workQueue } from "../reconcile/workers.ts";
import type { RunOutcome } from "../storage/queue.ts";
import { catchUp } from "./deliveries.ts";
import { erase } from "./erase.ts";
import { discover, sync } from "./installations.ts";
import { sweep } from "./sweep.ts";
import { CATCH_UP_QUEUE, INSTALLATION_QUEUE } from "./tables.ts";
import { startTimer, tick } from "./timer.ts";

export async function startRecovering(runtime: Runtime): Promise<void> {
  workQueue(runtime, CATCH_UP_QUEUE, 2, (scoped, key) =>
    key === "timer" ? tick(scoped) : catchUp(scoped),
  );
  workQueue(runtime, INSTALLATION_QUEUE, 10, runInstallationKey);
  // If the store is away now, the queue sets the schedule once it is back.
  await startTimer(runtime).catch((error: unknown) =>
    runtime.log.warn({ err: error }, "Could not start catching up yet"),
  );
}

function runInstallationKey(runtime: Runtime, key: string): Promise<RunOutcome> {
  const [task, id] = key.split("/");
  if (task === "discover") return discover(runtime);
  if (task === "erase") return erase(runtime);
  return task === "sync" ? sync(runtime, Number(id)) : sweep(runtime, Number(id));
}
