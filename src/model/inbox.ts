import type { CheckResults } from "./checks.ts";
import type { LabelChange, ThreadEvent } from "./events.ts";
import type { Move } from "./history.ts";
import type { Login } from "./people.ts";
import type { OwnComment } from "./record.ts";
import type { BarePull } from "./thread.ts";

export type WatchedFields = Partial<Pick<BarePull, "state" | "isDraft" | "title" | "body">>;

/** What a signed webhook, or the App itself, has to tell the next run for a thread. */
export type Fact =
  | { kind: "event"; event: Exclude<ThreadEvent, LabelChange> }
  | { kind: "head"; move: Move; base: string; author: Login }
  | { kind: "base"; move: Move }
  /** The change itself comes from the timeline. This only says that a read must show it. */
  | { kind: "label"; change: Omit<LabelChange, "kind" | "id"> }
  | { kind: "changed"; at: number; fields: WatchedFields }
  | { kind: "comment-deleted"; eventId: string; nodeId: string }
  | { kind: "own-comment"; comment: OwnComment }
  | { kind: "own-comment-edited"; nodeId: string }
  /** Another pull request with the same head, and so the same checks, was decided anew. */
  | { kind: "twin-changed" }
  | { kind: "results"; results: CheckResults }
  /** News for one feature, such as a job's end. */
  | { kind: "signal"; feature: string; signal: unknown }
  /** Read and decide again. */
  | { kind: "refresh" };

export interface InboxEntry {
  facts: Fact[];
  /** By the App's clock. */
  receivedAt: number;
}

/** Whether the fact is complete by itself, so that the last read can be used again. */
export function isSelfContained(fact: Fact): boolean {
  return fact.kind === "results" || fact.kind === "signal" || fact.kind === "own-comment";
}
