import { isRefusal } from "../github/errors.ts";
import {
  allowsMergeCommits,
  createCommit,
  deleteBranch,
  mergeIntoBranch,
  readCommit,
  resetBranch,
} from "../github/merges.ts";
import { HOUR } from "../model/time.ts";
import { put, table } from "../storage/store.ts";
import { inert } from "../text/closing-keywords.ts";
import { digest } from "../text/digest.ts";
import type { QueueRun } from "./run.ts";
import { branchKey, type Member } from "./tables.ts";

/** GitHub starts no `push` workflow for a commit that says this, and most other CI obeys it. */
const SCRATCH_MESSAGE = "[skip ci] Build a merge commit";

/** By branch key: where GitHub lately refused, so that the merge call is used there. */
const refusals = table<string>("fast-forward-refusals");

export async function noteRefusal(run: QueueRun, member: Member, message: string): Promise<void> {
  await run.runtime.store.write([put(refusals, branchKey(member), message, HOUR)]);
}

/** GitHub shows a pull request as merged by a push only if its own head arrives. */
export async function mayFastForward({ runtime }: QueueRun, member: Member): Promise<boolean> {
  if (member.mode !== "gate" || member.method !== "merge") return false;
  return member.mayUseScratchBranch && !(await runtime.store.get(refusals, branchKey(member)));
}

/**
 * The merge commit of the member on `tip`, which is on no branch. GitHub merges only into a branch,
 * so a scratch one exists meanwhile. Undefined if GitHub will not build it.
 */
export async function buildMergeCommit(
  run: QueueRun,
  member: Member,
  tip: string,
): Promise<string | undefined> {
  const { repo, pull, base } = member;
  const github = run.github(member);
  const scratch = `bowsprit-scratch-${digest(base).slice(0, 8)}`;
  try {
    const [isAllowed, { tree }] = await Promise.all([
      allowsMergeCommits(github, repo),
      readCommit(github, repo, tip),
    ]);
    // A push would get round that setting. The merge call is refused, and says why.
    if (!isAllowed) return undefined;
    const start = await createCommit(github, repo, {
      message: SCRATCH_MESSAGE,
      tree: tree.sha,
      parents: [tip],
    });
    await resetBranch(github, repo, scratch, start);
    const request = { base: scratch, head: pull.sha, commit_message: SCRATCH_MESSAGE };
    const merged = await mergeIntoBranch(github, repo, request).catch(async (error: unknown) => {
      await deleteBranch(github, repo, scratch);
      throw error;
    });
    const message = inert(
      `Merge pull request #${pull.number} from ${pull.author}/${pull.headRef}\n\n${pull.title}`,
    );
    const [commit] = await Promise.all([
      // Anyone with write access could have pushed to the scratch branch in between.
      merged?.parent === start
        ? createCommit(github, repo, { message, tree: merged.tree, parents: [tip, pull.sha] })
        : undefined,
      deleteBranch(github, repo, scratch),
    ]);
    return commit;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (error.status !== 409) await noteRefusal(run, member, error.message);
    return undefined;
  }
}
