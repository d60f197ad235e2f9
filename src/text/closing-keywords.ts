const CLOSING_KEYWORD =
  /\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?=:?\s*(?:#\d|gh-\d|[\w.-]+\/[\w.-]+#\d|https?:\/\/\S+\/(?:issues|pull)\/\d))/gi;

/** `fixes #12` becomes `fixes issue #12`, which closes nothing when it reaches a commit message. */
export function withoutClosing(text: string): string {
  return text.replace(CLOSING_KEYWORD, "$1 issue");
}
