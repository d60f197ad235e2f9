import type { GitHub } from "../../github/client.ts";
import { compare, completeDiff } from "../../github/diff.ts";
import { readModes } from "../../github/git-data.ts";
import type { Content } from "../../model/record.ts";
import { type BarePull, changedPaths, type Diff, type RepoRef } from "../../model/thread.ts";
import { DAY } from "../../model/time.ts";
import { put, type Store, type Table, table } from "../../storage/store.ts";
import { digest } from "../../text/digest.ts";
import type { Lookup } from "./people.ts";

const DIFF_TTL = 30 * DAY;

function diffs(repoId: number): Table<Diff> {
  return table("diffs", repoId);
}

export function storedDiff(
  store: Store,
  repoId: number,
  sha: string,
  base: string,
): Promise<Diff | undefined> {
  return store.get(diffs(repoId), `${sha}:${base}`);
}

/** The diff of any head that the pull request has had. It may be cut short. */
export async function diffOf(
  { store, github, repo }: { store: Store; github: GitHub; repo: RepoRef },
  sha: string,
  base: string,
): Promise<Diff> {
  const known = await storedDiff(store, repo.id, sha, base);
  if (known) return known;
  const diff = await compare(github, repo, base, sha);
  await store.write([put(diffs(repo.id), `${sha}:${base}`, diff, DIFF_TTL)]);
  return diff;
}

export async function currentDiff(lookup: Lookup, pull: BarePull): Promise<Diff> {
  const { runtime, github, repo, isFinal } = lookup;
  const known = await storedDiff(runtime.store, repo.id, pull.head.sha, pull.base.ref);
  // A base that only moves on leaves the diff as it was, which GitHub's own totals confirm.
  const isCurrent = known?.baseTip === pull.base.tip || (!isFinal && known && hasSize(known, pull));
  if (isCurrent && (known?.isWhole || known?.hasOverlongPath)) return known;
  const compared =
    known && isCurrent ? known : await compare(github, repo, pull.base.tip, pull.head.sha);
  const diff = compared.isWhole ? compared : await completeDiff(github, repo, pull, compared);
  if (diff !== known) {
    const id = `${pull.head.sha}:${pull.base.ref}`;
    await runtime.store.write([put(diffs(repo.id), id, diff, DIFF_TTL)]);
  }
  return diff;
}

function hasSize({ files }: Diff, { size }: BarePull): boolean {
  const total = (side: "additions" | "deletions"): number =>
    files.reduce((sum, file) => sum + file[side], 0);
  return (
    files.length === size.files &&
    total("additions") === size.additions &&
    total("deletions") === size.deletions
  );
}

/** Names the diff's content, adding to `contents`. Modes are read only when all else is equal. */
export async function contentOf(
  { github, repo }: Lookup,
  diff: Diff,
  contents: Content[],
): Promise<string> {
  const { head: sha, mergeBase, hunksDigest } = diff;
  if (!diff.isWhole) return sha;
  const alike = contents.filter((content) => content.hunksDigest === hunksDigest);
  const same = alike.find((content) => content.sha === sha);
  if (same) return same.id;
  let id = digest([sha, hunksDigest]);
  const earlier = alike.at(-1);
  if (earlier) {
    const commits = [earlier.mergeBase, earlier.sha, mergeBase, sha];
    const modes = await readModes(github, repo, commits, changedPaths(diff));
    if (digest(modes.slice(0, 2)) === digest(modes.slice(2))) id = earlier.id;
  }
  contents.push({ id, sha, mergeBase, hunksDigest });
  return id;
}
