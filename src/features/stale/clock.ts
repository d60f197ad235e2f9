import type { Act, OpenThread } from "../../model/activity.ts";
import { isApp, type Login } from "../../model/people.ts";
import { sameLabel } from "../../model/thread.ts";
import { rulesFor, type StaleSettings } from "./settings.ts";

/** A warning that GitHub shows, and so was really posted. */
export interface Warning {
  at: number;
  /** The period that it promised. Undefined if it did not speak of closing. */
  days: number | undefined;
  hasClosingComment: boolean;
}

export interface Clock {
  /** When a person last did something. */
  activeAt: number;
  labeledAt: number;
  /** The latest one, unless the label was removed or the thread reopened since. */
  warning: Warning | undefined;
}

export const CLOSING_MARKER = "stale-closed";
const WARNING_MARKER = "stale-warning";

export function warningMarker(days: number | "never", head = ""): string {
  return [WARNING_MARKER, days, head].join("/");
}

function latest(acts: readonly Act[]): number {
  return acts.reduce((newest, { at }) => Math.max(newest, at), 0);
}

/** Read from what GitHub shows, so that it needs no webhook and no memory. */
export function readClock(thread: OpenThread, settings: StaleSettings, self: Login): Clock {
  const { acts } = thread;
  const { label } = rulesFor(settings, thread.kind);
  const bots = settings.bots.map((name) => name.toLowerCase().replace(/^@/, ""));
  const onLabel = (kind: Act["kind"]): Act[] =>
    acts.filter((act) => act.kind === kind && sameLabel(act.label ?? "", label));
  const ownComments = acts.filter(({ kind, by }) => kind === "comment" && by === self);
  const byPeople = acts.filter(({ by }) => !isApp(by) && !bots.includes(by));
  const clock = {
    activeAt: Math.max(thread.createdAt, latest(byPeople)),
    labeledAt: latest(onLabel("labeled")),
    warning: undefined,
  };

  const comment = ownComments.findLast(({ marker }) => marker?.startsWith(`${WARNING_MARKER}/`));
  const endings = [...onLabel("unlabeled"), ...acts.filter(({ kind }) => kind === "reopened")];
  if (!comment || latest(endings) > comment.at) return clock;
  const [, days, head] = comment.marker?.split("/") ?? [];
  const hasUnknownPush =
    (thread.head ?? "") !== head && latest(acts.filter(({ kind }) => kind === "push")) < comment.at;
  return {
    ...clock,
    ...(hasUnknownPush && { activeAt: thread.updatedAt }),
    warning: {
      at: comment.at,
      days: Number(days) || undefined,
      hasClosingComment: ownComments
        .slice(ownComments.indexOf(comment))
        .some(({ marker }) => marker === CLOSING_MARKER),
    },
  };
}
