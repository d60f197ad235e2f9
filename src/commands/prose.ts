import MarkdownIt from "markdown-it";
import { InlineScanner } from "./inline.ts";

export interface ProseLine {
  /** Counted from 0. */
  number: number;
  /** The line without its HTML comments. */
  text: string;
  source: string;
}

// Only the block structure is needed. With no table rule, a line typed under a table stays a line.
const blockParser = new MarkdownIt("commonmark");
blockParser.core.ruler.enableOnly(["normalize", "block"]);
// Markdown draws a line typed right under a quotation into it, but its writer did not. Ending the
// quotation there also spares markdown-it a look ahead that takes quadratic time.
blockParser.block.ruler.push("end_of_quotation", (_state, _start, _end, probing) => probing, {
  alt: ["blockquote"],
});

/** The lines that are the writer's own words: not code, a quotation or an HTML comment. */
export function readProse(markdown: string): ProseLine[] {
  const document = markdown.replace(/^\ufeff/, "");
  const sources = document.split(/\r\n?|\n/);
  const scanner = new InlineScanner();
  const prose: ProseLine[] = [];
  let quoteDepth = 0;
  for (const { type, map } of blockParser.parse(document, {})) {
    if (type === "blockquote_open") quoteDepth++;
    if (type === "blockquote_close") quoteDepth--;
    if (!map || (type !== "inline" && type !== "html_block")) continue;
    for (const [offset, text] of scanner.scan(sources.slice(...map).join("\n")).entries()) {
      const number = map[0] + offset;
      if (quoteDepth > 0 || !text?.trim()) continue;
      if (startsEarlierEmail(sources, number)) return prose;
      prose.push({ number, text, source: sources[number] ?? "" });
    }
  }
  return prose;
}

/** Some mail programs, Outlook among them, append the message being answered with no `>`. */
function startsEarlierEmail(sources: readonly string[], number: number): boolean {
  const [line = "", next = "", afterNext = ""] = sources.slice(number, number + 3);
  if (/^-{2,} ?(Original|Forwarded) Message ?-{2,}/i.test(line)) return true;
  if (!line.includes("@")) return false;
  if (/^\**From:/.test(line)) return /^\**(Sent|Date|Reply-To|To):/.test(next);
  return /^On .* wrote:\s*$/.test(line) && /^\s*[^\s>]/.test(next.trim() || afterNext);
}
