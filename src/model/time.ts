export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** How long a read may trail a webhook or the App's own write before the read is believed. */
export const MAX_READ_LAG = 30 * SECOND;
