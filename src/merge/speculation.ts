import { startBuildset } from "../jobs/index.ts";
import type { Refs } from "../model/builds.ts";
import { threadKey } from "../reconcile/tables.ts";
import { digest } from "../text/digest.ts";
import type { Ready } from "./line.ts";
import { ABSENT, type Outcome, readOutcomes, usableId } from "./outcomes.ts";
import type { QueueRun } from "./run.ts";
import {
  branchKey,
  type Checkout,
  type Item,
  MERGE_QUEUE,
  type Member,
  type QueueRow,
  type Test,
} from "./tables.ts";

export function windowOf(row: QueueRow, { members }: Item): number {
  const [{ window }] = members as [Member];
  return Math.min(Math.max(row.window ?? window.start, window.floor), window.ceiling);
}

export function resizeWindow(row: QueueRow, item: Item, next: (size: number) => number): void {
  row.window = next(windowOf(row, item));
}

/** A head that has landed is now part of the tip, so the states that held it are still the same. */
export function absorb(
  { items }: QueueRow,
  branch: string,
  { onto, head, result }: { onto: string; head: string; result: string },
  entangled: readonly string[],
): void {
  for (const test of items.flatMap((item) => item.test ?? [])) {
    test.checkouts = test.checkouts.flatMap((checkout) => {
      const [first, ...heads] = checkout.heads;
      if (checkout.branch !== branch || checkout.tip !== onto || first !== head) return checkout;
      if (heads.some((other) => entangled.includes(other))) return checkout;
      return heads.length > 0 ? { branch, tip: result, heads } : [];
    });
  }
}

/** Has each item in the window tested on the tips plus all that is ahead of it and not failing. */
export async function speculate(run: QueueRun, ready: Ready): Promise<void> {
  const { runtime, row } = run;
  const running = row.items.flatMap(({ test }) =>
    test?.verdict === "running" ? test.buildsets.map(({ id }) => id) : [],
  );
  const outcomes = await readOutcomes(runtime.store, running);
  const ahead: Member[] = [];
  for (const [position, item] of row.items.entries()) {
    // One that is inside keeps its place when the window narrows.
    if (!item.test && position >= windowOf(row, item)) {
      for (const behind of row.items.slice(position)) {
        await run.stopTest(behind, "Others have moved ahead of it");
        delete behind.test;
      }
      return;
    }
    const state = [...ahead.filter((other) => maySee(item, other)), ...item.members];
    const isCurrent =
      item.test?.jobsDigest === jobsDigestOf(item) &&
      digest(item.test.checkouts) === digest(checkoutsOf(row, state));
    if (!item.test || !isCurrent || !takeResults(item.test, outcomes)) {
      await run.stopTest(item, "What it is tested with has changed");
      item.test = await startTest(run, item, state, ready);
      delete item.delay;
      await run.save();
    }
    if (item.test.verdict !== "failed") ahead.push(...item.members);
  }
}

function jobsDigestOf({ members }: Item): string {
  return digest(members.map(({ jobsDigest }) => jobsDigest));
}

/** A private repository's changes never reach the jobs of a public one, or of another owner. */
function isVisibleTo({ repo }: Member, { repo: other }: Member): boolean {
  return !other.isPrivate || (repo.isPrivate && repo.installationId === other.installationId);
}

function maySee({ members }: Item, other: Member): boolean {
  return members.some((member) => isVisibleTo(member, other));
}

function refsOf({ tips }: QueueRow, state: readonly Member[]): Map<string, Refs> {
  const all = new Map<string, Refs>();
  for (const member of state) {
    const key = branchKey(member);
    const sha = tips.find(({ branch }) => branch === key)?.sha ?? "";
    const pulls = [...(all.get(key)?.pulls ?? []), member.pull];
    all.set(key, { repo: member.repo, base: { ref: member.base, sha }, pulls });
  }
  return all;
}

function checkoutsOf(row: QueueRow, state: readonly Member[]): Checkout[] {
  return [...refsOf(row, state)]
    .map(([branch, { base, pulls }]) => ({
      branch,
      tip: base.sha,
      heads: pulls.map(({ sha }) => sha),
    }))
    .sort((one, other) => (one.branch < other.branch ? -1 : 1));
}

/** What a shared queue has merged elsewhere is part of the state too, and this tip does not show it. */
function hasPassedAlone({ lastLanding }: QueueRow, member: Member, { base }: Refs): boolean {
  return member.passedOn === base.sha && (!lastLanding || lastLanding.branch === branchKey(member));
}

async function startTest(
  run: QueueRun,
  item: Item,
  state: readonly Member[],
  ready: Ready,
): Promise<Test> {
  const { runtime, row, key } = run;
  const checkouts = checkoutsOf(row, state);
  const buildsets: Test["buildsets"] = [];
  for (const member of item.members) {
    const { ref, pull, jobsDigest } = member;
    const jobs = ready.get(threadKey(ref))?.jobs ?? [];
    const all = refsOf(
      row,
      state.filter((other) => isVisibleTo(member, other)),
    );
    const refs = all.get(branchKey(member)) as Refs;
    if (jobs.length === 0 || (state.length === 1 && hasPassedAlone(row, member, refs))) continue;
    const name = digest([key, ref, checkouts, jobsDigest, row.lastLanding]);
    const id = await usableId(runtime.store, `gate-${name}`);
    await startBuildset(runtime, {
      id,
      pipeline: "gate",
      subject: { ...ref, sha: pull.sha },
      refs,
      extraRefs: [...all.values()].filter((other) => other !== refs),
      jobs,
      cause: "merge queue",
      watchers: [{ queue: MERGE_QUEUE, key }],
    });
    buildsets.push({ id, ref });
  }
  const jobsDigest = jobsDigestOf(item);
  const test: Test = { checkouts, jobsDigest, buildsets, verdict: "running", jobs: [] };
  const ids = buildsets.map(({ id }) => id);
  takeResults(test, await readOutcomes(runtime.store, ids));
  return test;
}

/** Returns false if the test has to be run again. */
function takeResults(test: Test, known: ReadonlyMap<string, Outcome>): boolean {
  if (test.verdict !== "running") return true;
  const outcomes = test.buildsets.map(({ id, ref }) => ({ ref, ...(known.get(id) ?? ABSENT) }));
  const has = (wanted: Outcome["verdict"]): boolean =>
    outcomes.some(({ verdict }) => verdict === wanted);
  if ((has("void") || has("absent")) && !has("failed")) return false;
  test.verdict = has("failed") ? "failed" : has("running") ? "running" : "passed";
  test.jobs = outcomes
    .filter(({ verdict }) => verdict === test.verdict)
    .flatMap(({ ref, builds }) => builds.map(({ job, id }) => ({ ref, name: job, buildId: id })));
  return true;
}
