import { HOUR, MINUTE, SECOND } from "../../model/time.ts";

export const DURATION = /^(?:(\d{1,3})h)? ?(?:(\d{1,5})m)? ?(?:(\d{1,6})s)?$/;

export function durationMs(text: string): number {
  const [, hours = 0, minutes = 0, seconds = 0] = DURATION.exec(text) ?? [];
  return Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
}

/** As Zuul writes it: `2h 11m 36s`, `22m 04s`, `7s`. */
export function formatDuration(ms: number): string {
  const parts = [
    [Math.floor(ms / HOUR), "h"],
    [Math.floor((ms % HOUR) / MINUTE), "m"],
    [Math.floor((ms % MINUTE) / SECOND), "s"],
  ] as const;
  const first = parts.findIndex(([count, unit]) => count > 0 || unit === "s");
  return parts
    .slice(first)
    .map(([count, unit], index) => String(count).padStart(index > 0 ? 2 : 1, "0") + unit)
    .join(" ");
}

/** Empty for a job that never started. */
export function timeTaken({
  startedAt,
  finishedAt,
}: {
  startedAt?: number;
  finishedAt?: number;
}): string {
  return startedAt && finishedAt
    ? ` in ${formatDuration(Math.max(finishedAt - startedAt, 0))}`
    : "";
}
