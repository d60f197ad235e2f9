import type { Login, People } from "../model/people.ts";
import type { Thread } from "../model/thread.ts";
import { TRUSTED } from "./wording.ts";

export const AUTHOR_OR_TRUSTED = `${TRUSTED}, and the author`;

export function isAuthorOrTrusted(
  { people, thread }: { people: People; thread: Thread },
  login: Login,
): boolean {
  return login === thread.author || people.isTrusted(login);
}

export function onlyAuthorOrTrusted(action: string): string {
  return `Only ${AUTHOR_OR_TRUSTED.toLowerCase()}, can ${action}.`;
}
