import { proseLines } from "../../commands/parse.ts";
import type { TicketSettings } from "./settings.ts";

export interface References {
  /** In upper case, each once, the title's first. */
  keys: string[];
  isOptedOut: boolean;
}

const KEY = String.raw`(?<![a-z\d])[a-z][a-z\d_]{0,254}-[1-9]\d*(?![a-z\d]|\.\d)`;
const KEYS = String.raw`${KEY}(?:(?:[\s,/&+]|\band\b)+${KEY})*`;
const IN_TITLE = new RegExp(String.raw`${KEYS}\s*[:：]|[[(]\s*${KEYS}\s*[\])]`, "gi");
const OPT_OUT = String.raw`(?:NO-JIRA|NO-ISSUE|UPSTREAM-SYNC)`;
const OPT_OUT_IN_TITLE = new RegExp(String.raw`\b${OPT_OUT}\s*[:：\])]`, "i");
/** A bullet, a heading or emphasis may come first. */
const LINE_START = String.raw`^[\s*_#+-]*`;
const JIRA_LINE = new RegExp(
  String.raw`${LINE_START}Jira(?: (?:issue|ticket|link)s?)?[\s*_]*[:：]`,
  "i",
);
const OPT_OUT_LINE = new RegExp(
  String.raw`${LINE_START}(?:Jira[*_]*:[\s*_]*)?${OPT_OUT}[*_]*\s*(?:[:：]|$)`,
  "i",
);

export function browseUrl({ url = "" }: TicketSettings, key = ""): string {
  return `${url.replace(/(\/browse)?\/*$/, "")}/browse/${key}`;
}

/** Only the configured projects count, so that `utf-8:` is no ticket. */
export function findReferences(
  { title, body }: { title: string; body: string },
  settings: TicketSettings,
): References {
  const lines = proseLines(body);
  const address = browseUrl(settings)
    .replace(/^https?:/, "")
    .toLowerCase();
  const linked = (line: string): string[] =>
    line
      .toLowerCase()
      .split(address)
      .slice(1)
      .map((rest) => /^[\w-]*/.exec(rest)?.[0] ?? "");
  const places = [
    ...(title.match(IN_TITLE) ?? []),
    ...lines.flatMap((line) => (JIRA_LINE.test(line) ? [line] : linked(line))),
  ];
  const projects = settings.projects.map((project) => project.toUpperCase());
  const keys = places
    .flatMap((place) => place.toUpperCase().match(new RegExp(KEY, "gi")) ?? [])
    .filter((key) => projects.includes(key.replace(/-\d+$/, "")));
  return {
    keys: [...new Set(keys)],
    isOptedOut: OPT_OUT_IN_TITLE.test(title) || lines.some((line) => OPT_OUT_LINE.test(line)),
  };
}
