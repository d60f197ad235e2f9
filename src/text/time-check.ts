let check: (() => void) | undefined;

/**
 * Called before each match of a user's pattern. One match is quick, but a repository chooses both
 * the patterns and the paths. The service makes this throw once they have kept it busy for long.
 */
export function checkTime(): void {
  check?.();
}

export function setTimeCheck(given: () => void): void {
  check = given;
}
