import { DAY } from "../../../model/time.ts";
import { table } from "../../../storage/store.ts";
import type { Published } from "../types.ts";

/** By thread key. */
export const published = table<Published>("depended-on");
export const PUBLISHED_TTL = 180 * DAY;
