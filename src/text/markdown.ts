const MAX_QUOTED_LENGTH = 300;

/**
 * The one way to repeat a user's text. On a single line inside a code span it cannot mention
 * anyone, link an issue, open HTML or start a line with another bot's command.
 */
export function code(text: string): string {
  const line = shorten(text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ").trim(), MAX_QUOTED_LENGTH);
  const longestRun = Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  const padding = longestRun > 0 || line === "" ? " " : "";
  return `${fence}${padding}${line}${padding}${fence}`;
}

/** Several lines of a user's text. Indented, because Prow obeys commands even inside a fence. */
export function codeBlock(text: string, language = ""): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  const lines = [fence + language, ...text.trimEnd().split(/\r\n?|\n/), fence];
  return lines.map((line) => ` ${line}`).join("\n");
}

export function link(markdown: string, url: string): string {
  if (!/^https?:\/\//.test(url)) return markdown;
  const escaped = url.replace(/[\s()<>|`\\]/g, (character) =>
    "()".includes(character)
      ? `%${character.charCodeAt(0).toString(16)}`
      : encodeURIComponent(character),
  );
  return `[${markdown}](${escaped})`;
}

export function markdownTable(header: readonly string[], rows: readonly string[][]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

/** "a, b and c", or "a, b and 7 more" past `most`. */
export function series(items: readonly string[], conjunction = "and", most = 10): string {
  const shown =
    items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  if (shown.length <= 1) return shown.join("");
  return `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}
