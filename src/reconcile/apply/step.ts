import type { WriteResult } from "../../github/writes.ts";
import type { Task, ThreadRecord, Written } from "../../model/record.ts";
import type { NewComment, Write } from "../../model/writes.ts";

/** One write. Its intent is in the record before it is sent, and `settle` notes what came of it. */
export interface Step {
  write: Write | NewComment;
  settle: (result: WriteResult, now: number) => void;
}

/** Sending it again would not change the outcome. */
export function isFinal({ kind }: WriteResult): boolean {
  return kind === "done" || kind === "refused";
}

export function finishTask(record: ThreadRecord, task: Task): void {
  record.outbox = record.outbox.filter(({ id }) => id !== task.id);
}

/** Marks an entry as in doubt, and returns what records the write's result there. */
export function beginWrite<Value>(
  entries: Record<string, Written<Value>>,
  key: string,
  now: number,
  valueOnceDone: (id: string | undefined) => Value,
): Step["settle"] {
  entries[key] = { value: undefined, at: now };
  return (result, at) => {
    entries[key] = { value: result.kind === "done" ? valueOnceDone(result.id) : undefined, at };
  };
}
