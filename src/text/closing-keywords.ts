const CLOSING_KEYWORD =
  /\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s*(?:#\d|gh-\d|[\w.-]+\/[\w.-]+#\d|https?:\/\/\S+\/(?:issues|pull)\/\d))/gi;

/** `fixes #12` becomes `fixes issue #12`, which closes nothing when it reaches a commit message. */
export function withoutClosing(text: string): string {
  return text.replace(CLOSING_KEYWORD, "$1 issue");
}

/** For titles and commit messages, which have no code spans: a zero-width space breaks each mention. */
export function inert(text: string): string {
  return withoutClosing(text).replace(/(?<![a-z\d])@/gi, "@\u200b");
}
