import { type Commit, compareCommits, readCommit, type Signature, writeCommit } from "./commits.ts";
import type { GitStore } from "./store.ts";
import { DIRECTORY, entriesByName, type TreeEntry, writeTree } from "./trees.ts";

const NOBODY: Signature = { name: "nobody", email: "", date: "2000-01-01T00:00:00Z" };

interface Sides {
  base: string | undefined;
  ours: string;
  theirs: string;
}

function same(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}

/** Spares a git process in the usual case, where no file changed on both sides. */
async function mergeDisjoint(git: GitStore, sides: Sides): Promise<TreeEntry[] | undefined> {
  const base = await entriesByName(git, sides.base);
  const ours = await entriesByName(git, sides.ours);
  const theirs = await entriesByName(git, sides.theirs);
  const merged: (TreeEntry | undefined)[] = [];
  for (const path of new Set([...base.keys(), ...ours.keys(), ...theirs.keys()])) {
    const [old, our, their] = [base.get(path), ours.get(path), theirs.get(path)];
    if (same(old, our)) merged.push(their);
    else if (same(old, their)) merged.push(our);
    else if (our?.mode === DIRECTORY && their?.mode === DIRECTORY && old?.mode === DIRECTORY) {
      const inner = await mergeDisjoint(git, { base: old.oid, ours: our.oid, theirs: their.oid });
      if (!inner) return undefined;
      if (inner.length > 0) merged.push({ path, mode: DIRECTORY, oid: writeTree(git, inner) });
    } else return undefined;
  }
  return merged.filter((entry) => entry !== undefined);
}

function mergeTrees(git: GitStore, sides: Sides): Promise<string | undefined> {
  const { base, ours, theirs } = sides;
  return git.remember(`merge ${base} ${ours} ${theirs}`, async () => {
    if (base === ours) return theirs;
    const entries = await mergeDisjoint(git, sides);
    if (entries) return writeTree(git, entries);
    // Before 2.40 git cannot be told the merge base, so it gets a history that has only that one.
    const commit = (tree: string, parents: string[]): string =>
      writeCommit(git, { tree, parents, author: NOBODY, committer: NOBODY, message: "" });
    const root = [commit(base ?? writeTree(git, []), [])];
    const { ok, output } = await git.run([
      "merge-tree",
      "--write-tree",
      commit(ours, root),
      commit(theirs, root),
    ]);
    return ok ? output.toString("latin1", 0, 40) : undefined;
  });
}

/** The tree that merging two commits gives, or undefined if they conflict. */
export async function mergedTree(
  git: GitStore,
  base: string,
  head: string,
): Promise<string | undefined> {
  const { mergeBase } = await compareCommits(git, base, head);
  const [ours, theirs] = [await readCommit(git, base), await readCommit(git, head)];
  return (
    mergeBase && mergeTrees(git, { base: mergeBase.tree, ours: ours.tree, theirs: theirs.tree })
  );
}

/** Replays the head's commits on `onto`. Gives the new head, or undefined on a conflict. */
export async function rebase(
  git: GitStore,
  head: string,
  onto: string,
  committer: Signature,
): Promise<string | undefined> {
  const { ahead } = await compareCommits(git, onto, head);
  let tip: Commit = await readCommit(git, onto);
  for (const commit of ahead.filter(({ parents }) => parents.length === 1)) {
    const parent = await readCommit(git, commit.parents.join());
    const tree = await mergeTrees(git, { base: parent.tree, ours: tip.tree, theirs: commit.tree });
    if (!tree) return undefined;
    tip = await readCommit(
      git,
      writeCommit(git, { ...commit, tree, parents: [tip.oid], committer }),
    );
  }
  return tip.oid;
}
