import { randomUUID } from "node:crypto";
import type { WriteResult } from "../../github/writes.ts";
import type { Task, ThreadRecord } from "../../model/record.ts";
import { code, series } from "../../text/markdown.ts";

type OneShot = Extract<Task, { kind: "write" | "label" }>;

/** Queues a reply if GitHub refused a one-shot write, or left part of it undone. */
export function tellIfRefused(record: ThreadRecord, task: OneShot, result: WriteResult): void {
  const cause = causeOf(result);
  if (!cause || isUnmissed(task, result)) return;
  const failure = task.origin
    ? `${task.origin} did not go through.`
    : `I could not ${aimOf(task)}.`;
  const body = `${failure} ${cause}`;
  if (record.outbox.some((other) => other.kind === "reply" && other.body === body)) return;
  record.outbox = [...record.outbox, { kind: "reply", body, id: randomUUID(), attempts: 0 }];
}

function causeOf(result: WriteResult): string | undefined {
  if (result.kind === "refused") return `GitHub said: ${code(result.message)}`;
  if (result.kind !== "done" || !result.dropped?.length) return undefined;
  return (
    `GitHub left out ${series(result.dropped.map(code))}. It takes 10 assignees at most, from ` +
    "organization members, people with write access and people who have commented here."
  );
}

function isUnmissed(task: OneShot, result: WriteResult): boolean {
  if (task.kind === "label") return false;
  const isGone = result.kind === "refused" && result.isGone;
  return task.write.kind === "react" || (isGone && task.write.kind === "delete-comment");
}

function aimOf(task: OneShot): string {
  if (task.kind === "write") return task.write.kind.replace("-", " ");
  return `${task.present ? "add" : "remove"} the label ${code(task.label.name)}`;
}
