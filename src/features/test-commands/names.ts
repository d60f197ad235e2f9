import type { CommandLine } from "../../commands/parse.ts";

export interface Names<Found> {
  found: Found[];
  /** A word that names nothing, but stands where a name would. */
  unknown: string | undefined;
  reason: string;
}

/** Names are read up to the first word that is none. The rest is the reason. */
export function readNames<Found>(
  { words, rest }: Pick<CommandLine, "words" | "rest">,
  find: (typed: string) => Found[],
): Names<Found> {
  const whole = find(rest);
  if (whole.length > 0) return { found: whole, unknown: undefined, reason: "" };
  const finds = words.map(find);
  const end = finds.findIndex(({ length }) => length === 0);
  if (end < 0) return { found: finds.flat(), unknown: undefined, reason: "" };
  const isMeantAsName = end === 0 || end === words.length - 1 || Boolean(finds[end + 1]?.length);
  return {
    found: finds.slice(0, end).flat(),
    unknown: isMeantAsName ? words[end] : undefined,
    reason: words.slice(end).join(" "),
  };
}
