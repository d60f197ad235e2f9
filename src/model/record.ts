import type { CheckResults } from "./checks.ts";
import type { Stamp } from "./events.ts";
import type { Transition } from "./history.ts";
import type { Login } from "./people.ts";
import { DAY } from "./time.ts";
import type { Label, Write } from "./writes.ts";

/** A closed thread's record expires. Nothing that old starts anything, so no command runs twice. */
export const CLOSED_RECORD_TTL = 365 * DAY;

export interface OwnComment {
  nodeId: string;
  /** The hidden last line that tells which of the App's comments this is. */
  marker: string;
  bodyDigest: string;
  createdAt: number;
}

export interface OwnCheck {
  nodeId: string;
  name: string;
  sha: string;
  reportDigest: string;
  isFinished: boolean;
}

/** One of the App's own writes. A read made soon after may not show it yet. */
export interface Written<Value> {
  /** Undefined when the answer was lost, so that the write may or may not have happened. */
  value: Value | undefined;
  at: number;
}

/** `origin` is Markdown that addresses whoever asked and names their command. */
export type Work =
  | { kind: "write"; write: Write; origin?: string }
  | { kind: "label"; label: Label; present: boolean; origin?: string }
  | { kind: "reply"; body: string; toOutsider?: Login }
  | { kind: "effect"; feature: string; effect: unknown };

/** One-shot work, stored before it is tried and removed once it is done. */
export type Task = Work & { id: string; attempts: number; notBefore?: number };

export interface Content {
  id: string;
  sha: string;
  mergeBase: string;
  hunksDigest: string;
}

/** The newest item that an earlier read reached, per list. */
export type Bookmarks = Partial<
  Record<"comments" | "reviews" | "timelineItems", { id: string; at: number }>
>;

/** Everything about a thread that GitHub cannot tell. */
export interface ThreadRecord {
  heads: Transition[];
  bases: Transition[];
  contents: Content[];
  /** Ids of the events that were acted on. */
  handled: string[];
  /** How many have left `handled`. No event up to that time is acted on. */
  forgotten?: { count: number; until: number };
  /** How many leave it next, and a time that none of them is after. */
  forgetsNext?: { count: number; until: number };
  /** The latest inbox entries that were used up, so that a repeated delivery costs nothing. */
  deliveries: string[];
  bookmarks: Bookmarks;
  /** When the latest read was asked for, by the App's clock. */
  readAt?: number;
  /** Someone has acted on it outside shadow mode. */
  isTouched: boolean;
  /** Whose standing each read refreshes: the author and everyone whose word counted. */
  participants: Login[];
  /** What CI webhooks said, until reads are sure to show it. */
  reported: CheckResults & { at: number };
  features: Record<string, unknown>;
  outbox: Task[];
  written: {
    labels: Record<string, Written<boolean>>;
    checks: Record<string, Written<OwnCheck>>;
    /** By node id. Null once deleted. */
    comments: Record<string, Written<OwnComment | null>>;
    /** By marker: comments whose posting was begun and not confirmed. */
    posting: Record<string, number>;
  };
}

export function emptyRecord(): ThreadRecord {
  return {
    heads: [],
    bases: [],
    contents: [],
    handled: [],
    deliveries: [],
    bookmarks: {},
    isTouched: false,
    participants: [],
    reported: { checks: [], workflowRuns: [], at: 0 },
    features: {},
    outbox: [],
    written: { labels: {}, checks: {}, comments: {}, posting: {} },
  };
}

/** A command and what came of it. */
export interface AuditEntry extends Stamp {
  command: string;
  outcome: "done" | "refused";
  /** Markdown. */
  detail?: string;
  sha?: string;
}
