const ATTRIBUTE = String.raw`\s+[a-z_:][\w:.-]*(?:\s*=\s*(?:[^\s"'=<>\x60]+|'[^']*'|"[^"]*"))?`;
const TAG = String.raw`<(?<closing>/?)(?<tag>[a-z][a-z\d-]*)(?:${ATTRIBUTE})*\s*/?>`;
/** An escaped character, a run of backticks, the start of a comment, or an HTML tag. */
const MARKUP = new RegExp(String.raw`\\[\\\x60<]|\x60+|<!--|${TAG}`, "gi");
const QUOTING_TAGS = new Set(["pre", "code", "blockquote"]);

/**
 * Follows code spans, HTML comments and quoting tags through a document's blocks, in one pass.
 * markdown-it's inline tokens cannot do this: they have no line numbers, and end with their block.
 */
export class InlineScanner {
  #inComment = false;
  readonly #openTags = new Map<string, number>();
  #lines: (string | undefined)[] = [];

  /** The block's lines without HTML comments; `undefined` for each that starts inside markup. */
  scan(block: string): (string | undefined)[] {
    this.#lines = [this.#inComment || this.#inQuotingTag() ? undefined : ""];
    const endOfCodeSpan = codeSpanFinder(block);
    let position = this.#inComment ? this.#skipComment(block, 0) : 0;
    while (position < block.length) {
      MARKUP.lastIndex = position;
      const match = MARKUP.exec(block);
      this.#append(block.slice(position, match?.index), this.#inQuotingTag());
      if (!match) break;
      if (match[0] === "<!--") {
        // The closing dashes may be the opening ones: `<!-->` is a whole comment.
        position = this.#skipComment(block, match.index + "<!".length);
        continue;
      }
      position = match.index + match[0].length;
      if (match[0].startsWith("`")) position = endOfCodeSpan(position, match[0].length);
      this.#append(block.slice(match.index, position), true);
      this.#countTag(match.groups?.tag?.toLowerCase(), match.groups?.closing === "/");
    }
    return this.#lines;
  }

  #append(text: string, hidesNewLines: boolean): void {
    const [first = "", ...others] = text.split("\n");
    const current = this.#lines.pop();
    this.#lines.push(current === undefined ? undefined : current + first);
    for (const line of others) this.#lines.push(hidesNewLines ? undefined : line);
  }

  #skipComment(block: string, start: number): number {
    const close = block.indexOf("-->", start);
    this.#inComment = close === -1;
    const end = this.#inComment ? block.length : close + "-->".length;
    this.#append(block.slice(start, end).replace(/[^\n]+/g, ""), true);
    return end;
  }

  #countTag(tag: string | undefined, closing: boolean): void {
    if (!tag || !QUOTING_TAGS.has(tag)) return;
    const depth = (this.#openTags.get(tag) ?? 0) + (closing ? -1 : 1);
    if (depth > 0) this.#openTags.set(tag, depth);
    else this.#openTags.delete(tag);
  }

  #inQuotingTag(): boolean {
    return this.#openTags.size > 0;
  }
}

/** A span ends at the next run of as many backticks. With none, its opening run is plain text. */
function codeSpanFinder(block: string): (start: number, backticks: number) => number {
  const endsByLength = new Map<number, number[]>();
  for (const run of [...block.matchAll(/`+/g)].reverse()) {
    endsByLength.getOrInsert(run[0].length, []).push(run.index + run[0].length);
  }
  return (start, backticks) => {
    const ends = endsByLength.get(backticks) ?? [];
    let end = ends.pop();
    while (end !== undefined && end <= start) end = ends.pop();
    return end ?? start;
  };
}
