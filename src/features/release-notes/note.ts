/** A comment is matched too, so that a template's example inside one is passed over. */
const COMMENT_OR_BLOCK =
  /<!--[^]*?(?:-->|$)|(?<![`~])(?<fence>`{3,9}|~{3,9}) ?release-notes?(?![\w-])(?<text>[^]*?)(?<end>\k<fence>|$)/gi;
const COMMENT = /<!--[^]*?(?:-->|$)/g;

export type NoteKind = "missing" | "none" | "note" | "action-required";

interface Block {
  /** With its fences. */
  source: string;
  start: number;
  text: string;
  isClosed: boolean;
}

/** The first `release-note` block. As in Prow, it may be written on one line. */
export function findBlock(markdown: string): Block | undefined {
  for (const { 0: source, index: start, groups } of markdown.matchAll(COMMENT_OR_BLOCK)) {
    if (groups?.text === undefined) continue;
    return {
      source,
      start,
      text: groups.text.replace(COMMENT, "").trim(),
      isClosed: groups.end !== "",
    };
  }
  return undefined;
}

export function noteKind(markdown: string): NoteKind {
  const text = findBlock(markdown)?.text;
  if (!text) return "missing";
  if (/^[^\p{L}\p{N}]*(none|no|n\/a)[^\p{L}\p{N}]*$/iu.test(text)) return "none";
  return /action required/i.test(text) ? "action-required" : "note";
}

/** The description with another block in place of its own, or after its end. */
export function withBlock(markdown: string, { source }: Block): string {
  const old = findBlock(markdown);
  if (!old) return `${markdown.trimEnd()}\n\n${source}`.trimStart();
  return markdown.slice(0, old.start) + source + markdown.slice(old.start + old.source.length);
}
