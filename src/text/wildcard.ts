import { checkTime } from "./time-check.ts";

/** `*` stands for any text, and nothing else is special: check names are full of punctuation. */
export function matchesWildcard(pattern: string, text: string): boolean {
  checkTime();
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return pattern === text;
  let position = first.length;
  for (const part of rest) {
    position = text.indexOf(part, position);
    if (position < 0) return false;
    position += part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
}
