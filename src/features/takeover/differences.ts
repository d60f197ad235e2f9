import type { Decision } from "../../model/decision.ts";
import { hasLabel, type Pull } from "../../model/thread.ts";
import { code } from "../../text/markdown.ts";

/** One thing on which Bowsprit, in shadow mode, and the bot in charge disagree. Markdown. */
export interface Difference {
  subject: string;
  present: string;
  bowsprit: string;
  why: string;
}

export interface PullDifferences {
  number: number;
  title: string;
  url: string;
  differences: Difference[];
}

/** The labels that decide a merge or a test, with the kinds of blocker that explain each. */
const COMPARED = new Map([
  ["approved", /^(approval|unowned|broken-|too-large|issue)/],
  ["lgtm", /^lgtm$/],
  ["do-not-merge/hold", /^hold$/],
  ["do-not-merge/work-in-progress", /^(wip|draft)$/],
  ["needs-ok-to-test", /^ok-to-test$/],
]);

/** `pull` is as GitHub has it, so its labels and its `tide` status are the present bot's word. */
export function findDifferences(pull: Pull, { labels, blockers }: Decision): PullDifferences {
  const reasons = (kinds: RegExp): string =>
    blockers
      .flatMap(({ kind, reason }) => (kinds.test(kind) ? reason : []))
      .slice(0, 5)
      .join(" ");
  const differences = labels.flatMap(({ name, present }): Difference[] => {
    const kinds = COMPARED.get(name);
    if (!kinds || present === hasLabel(pull, name)) return [];
    const [theirs, ours] = present ? ["not set", "set"] : ["set", "not set"];
    return [{ subject: code(name), present: theirs, bowsprit: ours, why: reasons(kinds) }];
  });
  const tide = pull.checks.find(({ id }) => id === "status:tide");
  if (tide && (tide.state === "passed") !== (blockers.length === 0)) {
    const [theirs, ours] = blockers.length > 0 ? ["ready", "waits"] : ["waits", "ready"];
    differences.push({ subject: "Merging", present: theirs, bowsprit: ours, why: reasons(/./) });
  }
  return { number: pull.number, title: pull.title, url: pull.url, differences };
}
