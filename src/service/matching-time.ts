import { SECOND } from "../model/time.ts";

const MAX_MATCHING_TIME = 2 * SECOND;

/**
 * For `setTimeCheck`: throws when code has matched patterns for too long without an `await`. The
 * run then fails with its gate shut, so no verdict depends on the machine's speed.
 */
export function limitMatchingTime(limitMs = MAX_MATCHING_TIME): () => void {
  let start: { at: number; cpu: NodeJS.CpuUsage } | undefined;
  return () => {
    if (!start) {
      start = { at: performance.now(), cpu: process.cpuUsage() };
      queueMicrotask(() => (start = undefined));
    }
    // Waiting for a busy machine does not count.
    const isOver =
      performance.now() - start.at > limitMs && process.cpuUsage(start.cpu).user / 1000 > limitMs;
    if (!isOver) return;
    start = undefined;
    throw new Error(
      `The patterns in the config, OWNERS or .gitattributes took over ${limitMs / SECOND} s to match. Use fewer or simpler ones.`,
    );
  };
}
