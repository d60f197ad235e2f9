import type { Login } from "../model/people.ts";
import { fileUrl, type Repo } from "../model/thread.ts";
import { code, link, series } from "../text/markdown.ts";
import type { FileProblem } from "../text/yaml.ts";

export const TRUSTED = "Organization members and collaborators";

/** Names people without notifying them. */
export function named(logins: readonly Login[], conjunction = "and"): string {
  return series(logins.map(code), conjunction);
}

/** A problem in another repository's file names that repository before a colon, and has no link. */
export function problemLine(repo: Repo, ref: string, { file, line, cause }: FileProblem): string {
  const place = code(`${file}:${line}`);
  return `${file.includes(":") ? place : link(place, fileUrl(repo, ref, file, line))}: ${code(cause)}`;
}

export function bullets(lines: readonly string[], most = 50): string {
  const left = lines.length - most;
  return [...lines.slice(0, most), ...(left > 0 ? [`and ${left} more`] : [])]
    .map((line) => `- ${line}`)
    .join("\n");
}

export function testCommand(name: string): string {
  return code(`/test ${asWord(name)}`);
}

/** A name as it has to be typed after a command. */
export function asWord(name: string): string {
  return /[\s,]/.test(name) ? `"${name}"` : name;
}
