import { proseLines } from "../../commands/parse.ts";
import { shorten } from "../../text/markdown.ts";

export interface PullName {
  owner: string;
  name: string;
  number: number;
}

/** `target` is missing when the line names nothing that can be a pull request here. */
export interface Reference {
  line: string;
  target?: PullName;
}

/** After a bullet, a task box or emphasis. Without a colon, only a reference makes it one. */
const KEYWORD =
  /^(?:[-*+]\s+|\d+[.)]\s+)?(?:\[[ x]\]\s+)?[*_]{0,2}depends[-_ ]?on(?![a-z])[*_]{0,2}\s*(:)?[*_]{0,2}/i;
const MARKDOWN_LINK = /\[[^[\]]*\]\((https?:\/\/[^\s()]+)(?:\s[^()]*)?\)/g;
const SHORT_FORM = /^(?:(?:([\w.-]+)\/)?([\w.-]+))?[#=](\d{1,9})$/;
const PULL_PATH = /^\/([\w.-]+)\/([\w.-]+)\/pulls?\/(\d{1,9})(?:\/|$)/;
const NOTHING = /^\W*(?:(?:none|nothing|n\/?a)\W*)?$/i;
const MAX_SHOWN_LENGTH = 300;

/** The `Depends-On` lines of a description. `home` is the repository that it was written in. */
export function parseDependsOn(
  description: string,
  home: Omit<PullName, "number"> & { url: string },
): Reference[] {
  if (!/depends/i.test(description)) return [];
  const lines = proseLines(description).map((line) => line.trim());
  return lines.flatMap((line, index): Reference[] => {
    const keyword = KEYWORD.exec(line);
    if (!keyword) return [];
    const rest = line.slice(keyword[0].length);
    const values = rest.trim() ? [rest] : listAfter(lines, index);
    return values.flatMap((value): Reference[] => {
      const whole = value === rest ? line : `${shorten(line, MAX_SHOWN_LENGTH)} ${value}`;
      const shown = shorten(whole, MAX_SHOWN_LENGTH);
      const found = referencesIn(value, home).map((target) => ({ line: shown, target }));
      return found.length > 0 || !keyword[1] || NOTHING.test(value) ? found : [{ line: shown }];
    });
  });
}

/** What follows a keyword that stands alone: a list, or lines that start with a reference. */
function listAfter(lines: readonly string[], index: number): string[] {
  const values: string[] = [];
  for (let next = index + 1; next < lines.length; next++) {
    const line = lines[next] ?? "";
    if (KEYWORD.test(line)) break;
    if (/^([-*+]\s|\d+[.)]\s|https?:|[\w./-]*#\d)/.test(line)) values.push(line);
    else if (line !== "" || values.length > 0) break;
  }
  return values;
}

/** Words that look like a reference. Undefined stands for one that leads somewhere else. */
function referencesIn(
  text: string,
  home: Parameters<typeof parseDependsOn>[1],
): (PullName | undefined)[] {
  const words = text.replace(MARKDOWN_LINK, " $1 ").split(/[\s,;<>()`*]+/);
  return words.filter(Boolean).flatMap((typed, position): (PullName | undefined)[] => {
    const word = typed.slice(0, 500).replace(/[.:!]+$/, "");
    const short = SHORT_FORM.exec(word);
    // `repo=12` is a known short form, but later in a line it is more likely a setting.
    if (short && (position === 0 || word.includes("#")))
      return [
        { owner: short[1] ?? home.owner, name: short[2] ?? home.name, number: Number(short[3]) },
      ];
    const address = /^https?:\/\//i.test(word)
      ? word
      : word.includes("/pull/")
        ? `https://${word}`
        : "";
    if (!URL.canParse(address)) return [];
    const { host, pathname } = new URL(address);
    const [, owner, name, number] = PULL_PATH.exec(pathname) ?? [];
    const isHere = host.replace(/^www\./, "") === new URL(home.url).host;
    return [isHere && owner && name ? { owner, name, number: Number(number) } : undefined];
  });
}
