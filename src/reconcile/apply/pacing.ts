import { MINUTE } from "../../model/time.ts";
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
