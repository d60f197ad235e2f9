import { z } from "zod";
import type { Ended } from "./executors/executor.ts";

export const MAX_BODY_BYTES = 256 * 1024;
export const MAX_LOG_TAIL = 64 * 1024;
const MAX_OUTPUT_BYTES = 8 * 1024;
const MAX_DETAIL = 1000;

const RESULTS = {
  success: "SUCCESS",
  failure: "FAILURE",
  cancelled: "CANCELED",
  error: "ERROR",
  infrastructure: "LOST",
} as const;

const logUrl = z
  .url({ protocol: /^https?$/ })
  .max(2000)
  // It becomes a link's target in Markdown.
  .transform((url) => new URL(url).href.replaceAll("(", "%28").replaceAll(")", "%29"))
  .optional();

export const startBody = z.object({ logUrl });

export const resultBody = z
  .object({
    result: z.enum(Object.keys(RESULTS) as (keyof typeof RESULTS)[]),
    detail: z.string().max(MAX_DETAIL).optional(),
    log: z.string().optional(),
    logUrl,
  })
  .transform(
    ({ result, log, ...rest }): Ended => ({
      kind: "ended",
      result: RESULTS[result],
      logTail: log?.slice(-MAX_LOG_TAIL),
      ...rest,
    }),
  );

export const handoverBody = z.strictObject({
  outputs: z
    .record(z.string().regex(/^[A-Za-z][\w.-]*$/), z.string())
    .refine((outputs) => Buffer.byteLength(JSON.stringify(outputs)) <= MAX_OUTPUT_BYTES, {
      error: `A job's outputs can have ${MAX_OUTPUT_BYTES} bytes as JSON`,
    })
    .default({}),
  pause: z.boolean().default(false),
});
