import type { Login } from "./people.ts";
import { MAX_READ_LAG, MINUTE, SECOND } from "./time.ts";

/** One report that a pull request's head commit, or its base branch, became `value`. */
export interface Move {
  /** The delivery or the timeline item that told of it. */
  id: string;
  source: "webhook" | "timeline";
  value: string;
  before?: string;
  at: number;
  by?: Login;
  isOpening?: boolean;
}

export interface Transition extends Omit<Move, "id" | "source"> {
  /** Empty when only a read revealed it. Then `at` is just the latest it can have been. */
  reports: Partial<Record<Move["source"], string>>;
  /** By the App's clock. */
  learnedAt: number;
  /** What the first read that showed it also showed, and so may be older. Unset until then. */
  seenWith?: string[];
}

/** Something whose place among the transitions is asked. */
export interface Moment {
  id: string;
  at: number;
  /** False when no read shows it, as for a deleted comment. Then only its time can place it. */
  isVisible: boolean;
}

/** Going back to an earlier value shows in the timeline, so a signed move is believed for long. */
const MAX_PUSH_LAG = 10 * MINUTE;
const SAME_MOVE_WITHIN = 10 * SECOND;

function isTimed(transition: Transition): boolean {
  return Object.keys(transition.reports).length > 0;
}

/** Adds a move in its place, however late it comes and however often it is reported. */
export function withMove(history: readonly Transition[], move: Move, now: number): Transition[] {
  const { id, source, ...facts } = move;
  if (history.some(({ reports }) => reports[source] === id)) return [...history];
  const known = history.find(
    (transition) =>
      transition.value === move.value &&
      !transition.reports[source] &&
      (isTimed(transition) ? isSameMove(transition, move) : move.at <= transition.at),
  );
  const reports = { ...known?.reports, [source]: id };
  if (known && isTimed(known)) {
    const merged = { ...known, reports, ...(move.isOpening && { isOpening: true }) };
    return history.map((transition) => (transition === known ? merged : transition));
  }
  const added: Transition = { learnedAt: now, ...known, ...facts, reports };
  const others = history.filter((transition) => transition !== known);
  const place = others.findIndex((transition) => precedes(added, transition));
  return others.toSpliced(place < 0 ? others.length : place, 0, added);
}

/** A first head that was dated without the opening's webhook is that opening, once it comes. */
function isSameMove(known: Transition, move: Move): boolean {
  if (Boolean(known.isOpening) === Boolean(move.isOpening))
    return Math.abs(known.at - move.at) <= SAME_MOVE_WITHIN;
  return known.at === move.at && !known.before && !move.before;
}

function precedes(added: Transition, other: Transition): boolean {
  if (added.isOpening || other.isOpening) return Boolean(added.isOpening);
  if (added.at !== other.at) return added.at < other.at;
  if (added.before === other.value) return false;
  return other.before === added.value || (!isTimed(other) && other.value !== added.value);
}

export interface Reading {
  value: string;
  updatedAt: number;
  now: number;
  /** What the read shows that has not been placed yet. */
  shown: readonly Omit<Moment, "isVisible">[];
}

/** Ends the history in what a read shows, or returns undefined if that read is behind it. */
export function withReading(
  told: readonly Transition[],
  { value, updatedAt, now, shown }: Reading,
): Transition[] | undefined {
  const history = withLatest(told, value);
  const last = history.at(-1);
  if (last?.value === value) {
    const seenWith = last.seenWith ?? shown.filter(({ at }) => at >= last.at).map(({ id }) => id);
    return history.with(-1, { ...last, seenWith });
  }
  const patience = last?.reports.webhook ? MAX_PUSH_LAG : MAX_READ_LAG;
  if (last && now - last.learnedAt < patience) {
    const isOld = history.some((known) => known.value === value || known.before === value);
    if (isOld || updatedAt < last.at) return undefined;
  }
  const at = Math.max(updatedAt, last?.at ?? 0, ...shown.map((moment) => moment.at));
  const seenWith = shown.map(({ id }) => id);
  return [...history, { value, at, reports: {}, learnedAt: now, seenWith }];
}

/** Moves of one second can arrive in any order. The one that nothing followed was the last. */
function withLatest(history: readonly Transition[], value: string): readonly Transition[] {
  const ties = history.filter(({ at }) => at === history.at(-1)?.at);
  const count = (key: "value" | "before"): number =>
    ties.filter((tie) => tie[key] === value).length;
  const latest = ties.findLast((tie) => tie.value === value && !tie.isOpening);
  if (!latest || count("value") <= count("before")) return history;
  return [...history.filter((transition) => transition !== latest), latest];
}

/** When the App last learned that a move's report is missing, or 0. */
export function latestGap(history: readonly Transition[]): number {
  const gaps = history.filter(
    (transition, index) =>
      !isTimed(transition) ||
      (index === 0 && !transition.isOpening) ||
      (transition.before && transition.before !== history[index - 1]?.value),
  );
  return Math.max(0, ...gaps.map(({ learnedAt }) => learnedAt));
}

/** Two proofs count: a later second, or a read that showed the transition without the moment. */
export function provenAfter(moment: Moment, transition: Transition): boolean {
  if (transition.isOpening || moment.at > transition.at) return true;
  if (moment.at < transition.at || !moment.isVisible) return false;
  return transition.seenWith !== undefined && !transition.seenWith.includes(moment.id);
}

/** The transition in force at a moment, or undefined when that cannot be proved. */
export function transitionAt(
  history: readonly Transition[],
  moment: Moment,
): Transition | undefined {
  for (const [index, transition] of [...history.entries()].reverse()) {
    if (provenAfter(moment, transition)) return transition;
    if (!isTimed(transition) || moment.at >= transition.at) return undefined;
    // A push whose webhook was lost lies between the two, at an unknown time.
    if (transition.before && transition.before !== history[index - 1]?.value) return undefined;
  }
  return undefined;
}
