import { isRefusal } from "../github/errors.ts";
import { readTip } from "../github/merges.ts";
import { MAX_READ_LAG, MINUTE } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { put, remove, requireRow, table } from "../storage/store.ts";
import type { QueueRun } from "./run.ts";
import { branchKey, type Item } from "./tables.ts";

/** A tip is read again this often, in case a push's webhook was lost. */
export const TIP_POLL = 2 * MINUTE;
const LOCK_TTL = 2 * MINUTE;

/** By branch key and commit: what a branch has just left behind, and a lagging read still shows. */
const formerTips = table<true>("former-tips");

/** By branch key: the queue that is landing there. A cycle lands on other queues' branches too. */
const landingLocks = table<string>("landing-locks");

export async function noteMove(
  { store }: Runtime,
  branch: string,
  { before, after }: { before: string; after?: string },
): Promise<void> {
  await store.write([
    put(formerTips, `${branch} ${before}`, true, MAX_READ_LAG),
    ...(after ? [remove(formerTips, `${branch} ${after}`)] : []),
  ]);
}

export async function isFormerTip(
  { store }: Runtime,
  branch: string,
  sha: string,
): Promise<boolean> {
  return (await store.get(formerTips, `${branch} ${sha}`)) ?? false;
}

export function setTip({ row, runtime }: QueueRun, branch: string, sha: string): void {
  const others = row.tips.filter((tip) => tip.branch !== branch);
  row.tips = [...others, { branch, sha, readAt: runtime.now() }];
}

/** Learns the tip of every branch in the line. Returns false while GitHub's reads lag. */
export async function followTips(run: QueueRun): Promise<boolean> {
  const { runtime, row } = run;
  const wanted = new Map(
    row.items.flatMap(({ members }) => members).map((member) => [branchKey(member), member]),
  );
  row.tips = row.tips.filter(({ branch }) => wanted.has(branch));
  const areCurrent = [...wanted].map(async ([branch, member]) => {
    const known = row.tips.find((tip) => tip.branch === branch);
    const isRecent = known && runtime.now() - known.readAt < TIP_POLL;
    if (isRecent && !(await isFormerTip(runtime, branch, known.sha))) return true;
    const sha = await readTip(run.github(member), member.repo, member.base).catch(undefinedIfGone);
    if (sha === undefined) row.tips = row.tips.filter((tip) => tip.branch !== branch);
    else if (await isFormerTip(runtime, branch, sha)) return false;
    else setTip(run, branch, sha);
    return true;
  });
  return (await Promise.all(areCurrent)).every(Boolean);
}

function undefinedIfGone(error: unknown): undefined {
  if (!isRefusal(error)) throw error;
  return undefined;
}

/** Keeps other queues from landing on the item's branches. False if one is doing so now. */
export async function lockBranches(
  { runtime: { store }, key }: QueueRun,
  item: Item,
): Promise<boolean> {
  const branches = branchesOf(item);
  const holders = await store.getMany(landingLocks, branches);
  if (holders.some((holder = key) => holder !== key)) return false;
  return store.write([
    ...branches.map((branch, index) => requireRow(landingLocks, branch, holders[index])),
    ...branches.map((branch) => put(landingLocks, branch, key, LOCK_TTL)),
  ]);
}

export async function unlockBranches({ runtime, key }: QueueRun, item: Item): Promise<void> {
  await runtime.store.write(
    branchesOf(item).flatMap((branch) => [
      requireRow(landingLocks, branch, key),
      remove(landingLocks, branch),
    ]),
  );
}

function branchesOf({ members }: Item): string[] {
  return [...new Set(members.map(branchKey))];
}
