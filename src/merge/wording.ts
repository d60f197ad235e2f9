import { buildPath } from "../model/builds.ts";
import { code, link, plural, series } from "../text/markdown.ts";
import type { QueueRun } from "./run.ts";
import type { Item, Member, Test } from "./tables.ts";

/** Further back, each merge would cost a write on every waiting pull request. */
const MAX_POSITION_SHOWN = 50;

export function jobLinks(
  run: QueueRun,
  jobs: readonly { name: string; buildId: string }[],
): string {
  const { publicUrl } = run.runtime.settings;
  return series(jobs.map(({ name, buildId }) => link(code(name), publicUrl + buildPath(buildId))));
}

function waitsFor(run: QueueRun, { test, delay }: Item, ahead: number): string {
  const others = ahead === 1 ? "the PR ahead of it" : `the ${plural(ahead, "PR")} ahead of it`;
  if (!test) return "Its jobs start when there is room in the window.";
  if (test.verdict === "running") return `It waits for ${jobLinks(run, test.jobs)}.`;
  if (test.verdict === "failed") {
    return `${jobLinks(run, test.jobs)} failed. It waits to see whether ${others} caused that.`;
  }
  return `Its jobs have passed. ${ahead > 0 ? `It waits for ${others}.` : (delay?.reason ?? "")}`;
}

export function placeNote(run: QueueRun, item: Item, index: number): string {
  if (index >= MAX_POSITION_SHOWN) {
    return `**In the merge queue**, behind at least ${MAX_POSITION_SHOWN} others.`;
  }
  return `**Position ${index + 1} in the merge queue.** ${waitsFor(run, item, index)}`.trim();
}

/** The failure belongs to the members whose jobs failed. Their partners just wait for them. */
export function failureOf(run: QueueRun, { jobs }: Test, member: Member): string | undefined {
  const own = jobs.filter(
    ({ ref }) => ref.repoId === member.ref.repoId && ref.number === member.ref.number,
  );
  if (own.length === 0) return undefined;
  return `${jobLinks(run, own)} failed in the merge queue, on top of the latest ${code(member.base)}.`;
}

export function failureExit(reason: string): {
  kind: "failed";
  reason: string;
  announcement: string;
} {
  const announcement = `**Removed from the merge queue.** ${reason} Push a fix, or comment \`/requeue\` to try again.`;
  return { kind: "failed", reason, announcement };
}
