import { shorten } from "../text/markdown.ts";
import { digest } from "../text/digest.ts";
import type { OwnComment } from "./record.ts";
import { MAX_COMMENT_LENGTH } from "./writes.ts";

export function withMarker(body: string, marker: string): string {
  const ending = `\n\n<!-- bowsprit:${marker} -->`;
  return shorten(body, MAX_COMMENT_LENGTH - ending.length) + ending;
}

/** Only for comments that the App wrote. Writers can edit those, so a marker grants nothing. */
export function toOwnComment(
  nodeId: string,
  body: string,
  createdAt: number,
): OwnComment | undefined {
  const marker = /<!-- bowsprit:(\S+) -->\s*$/.exec(body)?.[1];
  return marker ? { nodeId, marker, bodyDigest: digest(body), createdAt } : undefined;
}
