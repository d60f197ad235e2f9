import { commitsAhead, readMergedInto } from "../github/merges.ts";
import type { Login } from "../model/people.ts";
import { threadKey } from "../reconcile/tables.ts";
import type { Clearance } from "./clearance.ts";
import { hasLanded } from "./conclusion.ts";
import { earlierOnBranch } from "./line.ts";
import type { QueueRun } from "./run.ts";
import { type Item, lastCallers, type Member } from "./tables.ts";

/** The commit that an earlier call made without the App hearing of it. */
export async function findLostMerge(
  run: QueueRun,
  clearance: Clearance,
): Promise<string | undefined> {
  const { member } = clearance;
  const commit = member.landing?.commit;
  // A fast-forward takes effect even if the pull request has changed since, and then stays open.
  if (commit && (await holds(run, member, member.base, commit))) return commit;
  const merged = "pull" in clearance ? clearance.pull.merged : undefined;
  return merged?.sha && (await isOwnMerge(run, member, merged.by)) ? merged.sha : undefined;
}

/** While this queue was in doubt, the pull request may have gone on to another branch's. */
async function isOwnMerge(
  { runtime, key }: QueueRun,
  { ref }: Member,
  by: Login | undefined,
): Promise<boolean> {
  const caller = (await runtime.store.get(lastCallers, threadKey(ref))) ?? key;
  return caller === key && by === (await runtime.app.login());
}

/** Whether an earlier member has brought this one's commits along. GitHub would refuse its call. */
export async function isCarried(run: QueueRun, item: Item, member: Member): Promise<boolean> {
  for (const earlier of earlierOnBranch(item, member).filter(hasLanded)) {
    const { method, pull, landing, repo } = earlier;
    if (method !== "merge" || !(await holds(run, member, pull.sha, member.pull.sha))) continue;
    if (landing.result === landing.commit) return true;
    // The merge call follows a pull request to a new base.
    if ((await readMergedInto(run.github(earlier), repo, pull.number)) === member.base) return true;
  }
  return false;
}

async function holds(
  run: QueueRun,
  { repo }: Member,
  ref: string,
  commit: string,
): Promise<boolean> {
  return (await commitsAhead(run.github({ repo }), repo, ref, commit)).ahead_by === 0;
}
