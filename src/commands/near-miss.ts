import { distance } from "fastest-levenshtein";

const PROW_COMMANDS = `
  approve area assign auto-cc bark buildify cc check-cla check-dco check-required-labels
  cherry-pick cherrypick close committee good-first-issue help hold honk joke kind label language
  lgtm lifecycle link-issue lint meow meowvie milestone ok-to-test override override-cancel
  override-sticky pin-issue pony priority project refresh release-note release-note-edit
  release-note-none reopen retest retest-required retitle shrug sig skip stage status test
  test-manual-required this-is-fine transfer transfer-issue triage trick-or-treat verify-owners wg
  woof`;
const OTHER_BOTS_COMMANDS = `
  agentic_review ask azp backport benchmark bugzilla build cancel claude codex copilot
  copilot-review deploy describe fix format gcbrun gemini improve jira merge packit payload
  payload-job payload-aggregate pipeline pj-rehearse preview publish rebase rehearse release rerun
  reset retry revert review run sign signed test-subset testwith update validate-backports
  verified verify`;
const REAL_COMMANDS = new Set(`${PROW_COMMANDS} ${OTHER_BOTS_COMMANDS}`.trim().split(/\s+/));

/** One edit away from a name shorter than this is some other word. */
const SHORTEST_HINTED_NAME = 4;

/** The known command that `name` is probably a slip for. Another bot's command gets no hint. */
export function nearMiss(name: string, known: readonly string[]): string | undefined {
  if (known.includes(name) || REAL_COMMANDS.has(name.replace(/^(remove-|un)/, ""))) {
    return undefined;
  }
  const typed = letters(name);
  const candidates = known.filter(({ length }) => length >= SHORTEST_HINTED_NAME);
  return (
    candidates.find((command) => letters(command) === typed.replace(/(ed|ing)$/, "")) ??
    candidates.find((command) => isOneSlip(typed, letters(command)))
  );
}

/** One letter wrong, missing or added, or two neighbours swapped. */
export function isOneSlip(typed: string, meant: string): boolean {
  if (Math.abs(typed.length - meant.length) > 1) return false;
  if (distance(typed, meant) <= 1) return true;
  const at = typed.split("").findIndex((letter, index) => letter !== meant[index]);
  return meant === typed.slice(0, at) + typed.charAt(at + 1) + typed[at] + typed.slice(at + 2);
}

function letters(name: string): string {
  return name.replace(/[-_]/g, "");
}
