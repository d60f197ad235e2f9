import type { Work } from "../../model/record.ts";
import { HOUR, MINUTE } from "../../model/time.ts";
import { table, update } from "../../storage/store.ts";
import type { Runtime } from "../runtime.ts";

/** By installation id or other lane: when each comment of the last minute was posted. */
const recentComments = table<number[]>("comment-times");

/** Takes a turn to post a comment and returns 0, or returns how long to wait for one. */
export async function takeCommentTurn(runtime: Runtime, installationId: number): Promise<number> {
  const { commentsPerMinute } = runtime.settings;
  if (commentsPerMinute === undefined) return 0;
  return takeTurn(runtime, String(installationId), commentsPerMinute);
}

/** The same, for comments that have a rate of their own. */
export async function takeTurn(runtime: Runtime, lane: string, perMinute: number): Promise<number> {
  const now = runtime.now();
  let wait = 0;
  await update(runtime.store, recentComments, lane, (times = []) => {
    const recent = times.filter((time) => time > now - MINUTE);
    wait = recent.length < perMinute ? 0 : Math.min(...recent) + MINUTE - now;
    return wait > 0 ? recent : [...recent, now];
  });
  return wait;
}

/** GitHub takes 500 new comments an hour from an installation, and as many from a spammer. */
const MAX_REPLIES_TO_OUTSIDER = 20;
const LAST_REPLY = `\n\nThat makes ${MAX_REPLIES_TO_OUTSIDER} replies to you within an hour, so I will be silent for a while. Your commands still count.`;

/** Leaves out the replies to an outsider who has had their share. The audit trail still has them. */
export async function withinReplyLimit(
  { settings, store, now }: Runtime,
  installationId: number,
  all: readonly Work[],
): Promise<Work[]> {
  const kept: Work[] = [];
  for (const work of all) {
    if (work.kind !== "reply" || !work.toOutsider || settings.commentsPerMinute === undefined) {
      kept.push(work);
      continue;
    }
    let left = 0;
    const take = (times: number[] = []): number[] => {
      const recent = times.filter((time) => time > now() - HOUR);
      left = MAX_REPLIES_TO_OUTSIDER - recent.length;
      return left > 0 ? [...recent, now()] : recent;
    };
    await update(store, recentComments, `${installationId}/to/${work.toOutsider}`, take, HOUR);
    if (left > 0) kept.push({ ...work, body: work.body + (left === 1 ? LAST_REPLY : "") });
  }
  return kept;
}
