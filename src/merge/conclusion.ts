import type { Exit } from "../features/merge/types.ts";
import { isRefusal } from "../github/errors.ts";
import { commitsAhead, readMergedInto, readCommit } from "../github/merges.ts";
import { fullName } from "../model/thread.ts";
import { MAX_READ_LAG } from "../model/time.ts";
import { code, link, series } from "../text/markdown.ts";
import { setTip } from "./branches.ts";
import type { Stop } from "./clearance.ts";
import { entangledHeads } from "./entanglement.ts";
import type { QueueRun } from "./run.ts";
import { absorb, resizeWindow } from "./speculation.ts";
import { branchKey, type Item, type Member } from "./tables.ts";

type Landed = Member & { landing: { onto: string; result: string } };

export function hasLanded(member: Member): member is Landed {
  return member.landing?.result !== undefined;
}

/** Ends a landing: all of the item has merged, or `stop` says why not. */
export async function conclude(run: QueueRun, item: Item, stop: Stop | undefined): Promise<void> {
  const landed = item.members.filter(hasLanded);
  if (stop?.kind === "moved" && landed.length === 0) {
    for (const member of item.members) delete member.landing;
    delete item.delay;
    return;
  }
  const strays: Landed[] = [];
  for (const member of landed) {
    if (!(await takeOver(run, member))) strays.push(member);
  }
  if (!stop && item.test) resizeWindow(run.row, item, (size) => size + 1);
  const partial = stop && landed.length > 0 ? partialWarning(item, stop) : undefined;
  if (partial || strays.length > 0) {
    const pulls = item.members.map(({ ref }) => ref);
    run.runtime.log.warn({ pulls }, partial ? "A cycle landed in part" : "Merged on another base");
  }
  await run.dismiss(item, (member) => {
    const mismatch = strays.length > 0 && hasLanded(member) && mismatchWarning(member, strays);
    const announcement = [partial, mismatch].filter(Boolean).join("\n\n") || undefined;
    return { ...exitOf(member, stop), announcement };
  });
}

/** Makes the merge the queue's new tip. False if it did not land where it was meant to. */
async function takeOver(run: QueueRun, member: Landed): Promise<boolean> {
  const { onto, result } = member.landing;
  const [isExact, entangled] = await Promise.all([
    isOnExpectedBase(run, member),
    entangledHeads(run, member),
  ]);
  run.row.lastLanding = { branch: branchKey(member), sha: result };
  if (!isExact) return false;
  absorb(run.row, branchKey(member), { onto, head: member.pull.sha, result }, entangled);
  setTip(run, branchKey(member), result);
  return true;
}

function exitOf(member: Member, stop: Stop | undefined): Exit {
  if (hasLanded(member)) return { kind: "landed" };
  const isRefused = stop?.member === member && (stop.kind === "refused" || stop.kind === "wait");
  return isRefused ? { kind: "refused", reason: stop.reason } : { kind: "changed" };
}

async function isOnExpectedBase(run: QueueRun, member: Landed): Promise<boolean> {
  const { repo, pull, method, landing } = member;
  const github = run.github(member);
  if (landing.result === landing.commit) return true;
  try {
    if ((await readMergedInto(github, repo, pull.number)) !== member.base) return false;
    if (method !== "rebase") {
      return (await readCommit(github, repo, landing.result)).parents[0]?.sha === landing.onto;
    }
    const [arrived, proposed] = await Promise.all([
      commitsAhead(github, repo, landing.onto, landing.result),
      commitsAhead(github, repo, landing.onto, pull.sha),
    ]);
    return arrived.ahead_by <= proposed.commits.filter(({ parents }) => parents.length < 2).length;
  } catch (error) {
    // A commit that was just made can be missing from a read, so that is tried again for a while.
    if (!isRefusal(error) || run.runtime.now() - (landing.calledAt ?? 0) < MAX_READ_LAG)
      throw error;
    return false;
  }
}

function names(members: readonly Member[]): string {
  return series(
    members.map(({ repo, pull }) =>
      link(code(`${fullName(repo)}#${pull.number}`), `${repo.url}/pull/${pull.number}`),
    ),
  );
}

/** A cycle was checked as one, so a member that strayed leaves all of it unchecked. */
function mismatchWarning(member: Landed, strays: readonly Landed[]): string {
  const { base, landing } = member;
  const cause = strays.includes(member)
    ? `It was meant to land on ${landing.onto} of ${code(base)}, but the branch moved, or the ` +
      "PR's base changed, between Bowsprit's last read and the merge."
    : `It merged together with ${names(strays)}, whose base changed at the last moment.`;
  return `**This PR was merged on a base that nobody checked it against.** ${cause} Check that ${landing.result} works.`;
}

function partialWarning({ members }: Item, { member: culprit, reason }: Stop): string {
  return [
    "## ⚠️ PRs that need each other have landed only in part",
    `- Merged: ${names(members.filter(hasLanded))}\n` +
      `- **Not merged:** ${names(members.filter((member) => !hasLanded(member)))}`,
    `It stopped at ${names([culprit])}. ${reason}`,
    "The branches may be broken until the rest lands. Bowsprit merges it as soon as it can.",
  ].join("\n\n");
}
