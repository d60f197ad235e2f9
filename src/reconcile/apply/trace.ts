import type { Decision } from "../../model/decision.ts";
import { SECOND } from "../../model/time.ts";
import type { Situation } from "../read/snapshot.ts";
import type { Runtime } from "../runtime.ts";

/** Tells the operator what a run made of its deliveries. Users' text stays out of the log. */
export function traceRun(
  { log, metrics, now }: Runtime,
  { intake, snapshot }: Situation,
  { audit, blockers }: Decision,
): void {
  for (const { outcome } of audit) metrics.commands.inc({ outcome });
  for (const { event, delivery } of intake.events) {
    if (delivery && audit.some(({ id }) => id === event.id)) {
      metrics.commandLatency.observe((now() - delivery.receivedAt) / SECOND);
    }
  }
  if (intake.consumed.length + audit.length === 0) return;
  const line = {
    url: snapshot.thread.url,
    deliveries: intake.consumed.map(({ id }) => id),
    commands: audit.map(({ id, by, outcome }) => ({ id, by, outcome })),
    blockers: blockers.map(({ kind }) => kind),
  };
  log.info(line, snapshot.isShadow ? "Decided in shadow mode" : "Decided");
}
