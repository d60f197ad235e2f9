import type { Conversation } from "../../github/thread/conversation.ts";
import {
  type Move,
  type Reading,
  type Transition,
  withMove,
  withReading,
} from "../../model/history.ts";
import type { BarePull } from "../../model/thread.ts";
import { factsOf, type Stored } from "./stored.ts";

export interface Branches {
  heads: Transition[];
  bases: Transition[];
  /** The read shows an earlier head or base than a webhook told of. */
  isBehind: boolean;
}

const MAX_TRANSITIONS = 250;

/** Brings the history of heads and bases up to date with the inbox and the read. */
export function followBranches(
  { record, inbox }: Stored,
  pull: BarePull,
  conversation: Conversation,
  { now, shown }: Pick<Reading, "now" | "shown">,
): Branches {
  const follow = (history: Transition[], moves: Move[]): Transition[] =>
    moves.reduce((known, move) => withMove(known, move, now), history).slice(-MAX_TRANSITIONS);
  const pushes = [...factsOf(inbox, "head").map(({ move }) => move), ...conversation.headMoves];
  const retargets = [...conversation.baseMoves, ...factsOf(inbox, "base").map(({ move }) => move)];
  // The timeline holds every change of base, so the first base needs no webhook.
  const opening: Move = {
    id: "opened",
    source: "timeline",
    value: retargets[0]?.before ?? pull.base.ref,
    at: pull.createdAt,
    isOpening: true,
  };
  const heads = follow(record.heads, pushes);
  const bases = follow(record.bases, record.bases.length > 0 ? retargets : [opening, ...retargets]);

  const reading = { updatedAt: pull.updatedAt, now };
  const readHeads = withReading(heads, { ...reading, value: pull.head.sha, shown });
  const results = [
    ...pull.checks,
    ...pull.workflowRuns.map(({ id, at }) => ({ id: `run:${id}`, at })),
  ];
  const readBases = withReading(bases, {
    ...reading,
    value: pull.base.ref,
    shown: [...shown, ...results],
  });
  return readHeads && readBases
    ? { heads: readHeads, bases: readBases, isBehind: false }
    : { heads, bases, isBehind: true };
}
