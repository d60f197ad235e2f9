import type { Stamp } from "../../model/events.ts";
import type { Parts } from "../../model/feature.ts";

/** Someone's wish for a backport. */
export interface Order extends Stamp {
  branch: string;
}

export type Result =
  | { kind: "opened"; number: number }
  | { kind: "conflict"; paths: string[] }
  | { kind: "already-applied" | "unknown-branch" | "branch-taken" | "dropped" }
  | { kind: "failed"; cause: string };

export interface CherryPickState {
  /** The latest word about each branch. */
  orders: (Order & { status: "waiting" | "started" | "finished" | "cancelled" })[];
  lastCancelOfAll?: Stamp;
}

export type CherryPick = Parts<{
  state: CherryPickState;
  /** Those of the names in new commands that are branches. */
  data: string[];
  effect: Order;
  signal: { order: Order; result: Result };
}>;
