import {
  type MergedPull,
  openPull,
  pullsFromBranch,
  readMergedPull,
} from "../../../github/backports.ts";
import type { GitHub } from "../../../github/client.ts";
import { addAssignee, addLabels } from "../../../github/issue-edits.ts";
import { isApp } from "../../../model/people.ts";
import type { Repo } from "../../../model/thread.ts";
import { DAY } from "../../../model/time.ts";
import { refresh } from "../../../reconcile/inbox.ts";
import type { Runtime } from "../../../reconcile/runtime.ts";
import { put, type Table, table } from "../../../storage/store.ts";
import type { Order, Result } from "../types.ts";
import { backportBranch, backportDescription, backportTitle } from "../wording.ts";
import { withClone } from "./clone.ts";
import { findChange, pick } from "./pick.ts";

export interface Job {
  /** Random, and the same in every attempt. */
  id: string;
  number: number;
  order: Order;
}

interface Attempt {
  runtime: Runtime;
  github: GitHub;
  repo: Repo;
  job: Job;
  original: MergedPull;
  /** The backport's own branch. */
  head: string;
}

const REMEMBER_PUSHES_FOR = 365 * DAY;

/** By commit: the job that pushed it, or was about to. A branch at any other commit is someone's work. */
function ownPushes(repoId: number): Table<string> {
  return table("backport-pushes", repoId);
}

/** Safe to repeat after stopping at any point: each step first looks whether it was done. */
export async function backport(runtime: Runtime, repo: Repo, job: Job): Promise<Result> {
  const github = runtime.app.installation(repo.installationId);
  const { branch: base, by } = job.order;
  const head = backportBranch(job.number, base);
  const original = await readMergedPull(github, repo, job.number);
  const attempt = { runtime, github, repo, job, original, head };

  let number = await findPull(attempt);
  if (number === undefined) {
    const obstacle = await pushBranch(attempt);
    if (obstacle) return obstacle;
    const [title, body] = [backportTitle(original, base), backportDescription(original)];
    number = await openPull(github, repo, { head, base, title, body });
  }
  const kinds = original.labels.filter((name) => /^kind\//i.test(name));
  if (kinds.length > 0) await addLabels(github, repo, number, kinds);
  if (!isApp(by)) await addAssignee(github, repo, number, by);
  // The echoes of those two start no run.
  await refresh(runtime, { repoId: repo.id, number });
  return { kind: "opened", number };
}

/** One that is open, or that an earlier attempt of this job opened and someone has closed since. */
async function findPull({
  runtime,
  github,
  repo,
  job,
  head,
}: Attempt): Promise<number | undefined> {
  const pulls = await pullsFromBranch(github, repo, head, job.order.branch);
  const pushers = await runtime.store.getMany(
    ownPushes(repo.id),
    pulls.map(({ sha }) => sha),
  );
  return pulls.find(({ isOpen }, index) => isOpen || pushers[index] === job.id)?.number;
}

/** Returns what stands in the way, if anything does. */
async function pushBranch(attempt: Attempt): Promise<Result | undefined> {
  const { runtime, github, repo, job, original, head } = attempt;
  const { store } = runtime;
  const [token, login] = await Promise.all([github.token(), runtime.app.login()]);
  return withClone({ id: job.id, url: `${repo.url}.git`, token, login }, async (clone) => {
    const [target, earlier] = await clone.tips([job.order.branch, head]);
    if (!target) return { kind: "unknown-branch" };
    const pusher = earlier && (await store.get(ownPushes(repo.id), earlier));
    if (pusher === job.id) return undefined;
    if (earlier && !pusher) return { kind: "branch-taken" };

    await clone.fetch([target, original.head, original.mergeCommit]);
    const change = await findChange(clone, original);
    const picked = await pick(clone, change, target, backportTitle(original, job.order.branch));
    if (picked.kind !== "picked") return picked;
    await store.write([put(ownPushes(repo.id), picked.sha, job.id, REMEMBER_PUSHES_FOR)]);
    await clone.push(picked.sha, head, earlier);
    return undefined;
  });
}
