import type { Login } from "./people.ts";

/** Who did something, and when by GitHub's clock, which counts whole seconds. */
export interface Stamp {
  /** The same whether a webhook or a read brought it: `comment:12`, `review:7`. */
  id: string;
  by: Login;
  at: number;
  url?: string;
}

/** Text that may hold commands. A review's verdict counts before the commands in its body. */
export interface Said extends Stamp {
  kind: "comment" | "description" | "inline" | "review";
  nodeId: string;
  body: string;
  /** The commit that a review or an inline comment was made on. */
  commit?: string;
  verdict?: "approve" | "request-changes";
}

export interface Dismissal extends Stamp {
  kind: "dismissal";
  reviewId: string;
}

export interface LabelChange extends Stamp {
  kind: "label";
  name: string;
  present: boolean;
}

/** Someone pressed the re-run button of one of the App's checks. */
export interface RerunButton extends Stamp {
  kind: "rerun-button";
  /** Unset for "Re-run all checks". */
  checkName?: string;
  sha: string;
}

export type ThreadEvent = Said | Dismissal | LabelChange | RerunButton;

export function stampOf({ id, by, at, url }: Stamp): Stamp {
  return { id, by, at, url };
}

export function commentSerial(eventId: string): number | undefined {
  return eventId.startsWith("comment:") ? Number(eventId.slice("comment:".length)) : undefined;
}

/** Zero when GitHub's record does not tell which came first. */
export function compareStamps(one: Stamp, other: Stamp): number {
  const [first, second] = [commentSerial(one.id), commentSerial(other.id)];
  return one.at - other.at || (first && second ? first - second : 0);
}

/** Whether an event being handled now replaces one handled earlier. A late webhook does not. */
export function supersedes(event: Stamp, handledEarlier: Stamp | undefined): boolean {
  return !handledEarlier || compareStamps(event, handledEarlier) >= 0;
}

/** Keeps each person's latest word. A list, because a login such as `constructor` is no safe key. */
export function withLastWord<Word extends Stamp>(words: readonly Word[], word: Word): Word[] {
  const earlier = words.find(({ by }) => by === word.by);
  if (!supersedes(word, earlier)) return [...words];
  return [...words.filter((other) => other !== earlier), word];
}
