import { html } from "hono/html";
import type { PullDifferences } from "../../features/takeover/differences.ts";
import { pullPath } from "../../model/paths.ts";
import { fullName } from "../../model/thread.ts";
import { plural } from "../../text/markdown.ts";
import type { ShadowComparison } from "../load/shadow.ts";
import { heading, type Page } from "./layout.ts";
import {
  type Content,
  card,
  empty,
  entry,
  icon,
  inline,
  pager,
  rows,
  type Visit,
} from "./parts.ts";

function pullEntry(
  { repo }: ShadowComparison,
  { number, title, differences }: PullDifferences,
): Content {
  const lines = differences.map(
    ({ subject, present, bowsprit, why }) =>
      html`<div>${inline(subject)}: now <b>${present}</b>, with Bowsprit <b>${bowsprit}</b>. ${inline(why)}</div>`,
  );
  return entry(
    icon("wait"),
    html`<a class="title" href="${pullPath(repo, number)}">${title}</a> #${number}`,
    lines,
  );
}

export function shadowPage(comparison: ShadowComparison, visit: Visit): Page {
  const { repo, disagreements, pulls } = comparison;
  const none = repo.isShadow
    ? empty(
        "No differences",
        html`<code>bowsprit refresh ${fullName(repo)}</code> has Bowsprit look at the older pull requests too.`,
      )
    : empty("Not in shadow mode", "Bowsprit is in charge here, so there is nothing to compare.");
  const list =
    pulls.items.length > 0 ? rows(pulls.items.map((pull) => pullEntry(comparison, pull))) : none;
  const tally = `Bowsprit and the present bot differ on ${disagreements} of the ${plural(repo.openPulls, "open pull request")} that it has looked at.`;
  const body = html`${heading("Shadow mode", repo.isShadow && tally)}${card("Differences", [list, pager(visit, "before", pulls.next)])}`;
  return {
    title: `Shadow mode in ${fullName(repo)}`,
    body,
    within: { repo, tab: "" },
    isLive: true,
  };
}
