import type { CommandLine } from "../../commands/parse.ts";
import type { Login } from "../../model/people.ts";

/** GitHub's limit on assignees. */
export const MAX_NAMES = 10;

const NAME = /^[a-z\d][\w-]{0,38}(\/[\w.-]{1,100})?$/;

/**
 * The logins and `org/team`s that a command names, or its writer if it names nobody. Once a name
 * has an `@`, words without one are the reason: most short words are somebody's login.
 */
export function namesIn({ words, by }: CommandLine & { by: Login }): string[] {
  const mentions = words.flatMap((word) =>
    word.startsWith("@") ? word.slice(1).replace(/[?)]{1,3}$/, "") : [],
  );
  const names = (mentions.length > 0 ? mentions : words).filter((word) => !/^cancel$/i.test(word));
  const logins = names.map((name) =>
    mentions.length === 0 && /^me$/i.test(name) ? by : name.toLowerCase(),
  );
  return logins.length > 0 ? [...new Set(logins)] : [by];
}

export function isName(name: string): boolean {
  return NAME.test(name);
}

export function isTeam(name: string): boolean {
  return name.includes("/");
}

export function slugOf(team: string): string {
  return team.slice(team.indexOf("/") + 1);
}
