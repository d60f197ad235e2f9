import { buildPath } from "../model/builds.ts";
import { code, link, plural, series } from "../text/markdown.ts";
import type { Item, Member, Test } from "./tables.ts";

/** Further back, each merge would cost a write on every waiting pull request. */
const MAX_POSITION_SHOWN = 50;

export function jobLink(name: string, buildId: string, pagesUrl: string | undefined): string {
  return pagesUrl ? link(code(name), pagesUrl + buildPath(buildId)) : code(name);
}

function jobLinks(jobs: Test["jobs"], members: readonly Member[]): string {
  return series(
    jobs.map(({ ref, name, buildId }) =>
      jobLink(name, buildId, members.find(({ repo }) => repo.id === ref.repoId)?.pagesUrl),
    ),
  );
}

function waitsFor({ members, test, delay }: Item, ahead: number): string {
  const others = ahead === 1 ? "the PR ahead of it" : `the ${plural(ahead, "PR")} ahead of it`;
  if (!test) return "Its jobs start when there is room in the window.";
  if (test.verdict === "running") return `It waits for ${jobLinks(test.jobs, members)}.`;
  if (test.verdict === "failed") {
    return `${jobLinks(test.jobs, members)} failed. It waits to see whether ${others} caused that.`;
  }
  return `Its jobs have passed. ${ahead > 0 ? `It waits for ${others}.` : (delay?.reason ?? "")}`;
}

export function placeNote(item: Item, index: number): string {
  if (index >= MAX_POSITION_SHOWN) {
    return `**In the merge queue**, behind at least ${MAX_POSITION_SHOWN} others.`;
  }
  return `**Position ${index + 1} in the merge queue.** ${waitsFor(item, index)}`.trim();
}

/** The failure belongs to the members whose jobs failed. Their partners just wait for them. */
export function failureOf({ jobs }: Test, member: Member): string | undefined {
  const own = jobs.filter(
    ({ ref }) => ref.repoId === member.ref.repoId && ref.number === member.ref.number,
  );
  if (own.length === 0) return undefined;
  return `${jobLinks(own, [member])} failed in the merge queue, on top of the latest ${code(member.base)}.`;
}

export function failureExit(reason: string): {
  kind: "failed";
  reason: string;
  announcement: string;
} {
  const announcement = `**Removed from the merge queue.** ${reason} Push a fix, or comment \`/requeue\` to try again.`;
  return { kind: "failed", reason, announcement };
}
