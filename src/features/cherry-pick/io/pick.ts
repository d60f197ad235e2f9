import type { MergedPull } from "../../../github/backports.ts";
import type { Result } from "../types.ts";
import { CannotPick, type Clone } from "./clone.ts";

interface Commit {
  sha: string;
  parent: string;
  author: { name: string; email: string; date: string };
  message: string;
}

/** What a merge brought to the base branch. */
export interface Change {
  /** An ancestor of `to`. */
  from: string;
  to: string;
  /** Oldest first, without merges. */
  commits: Commit[];
}

type Applied = { kind: "clean"; tree: string } | Extract<Result, { kind: "conflict" }>;

const MAX_REPLAYED_COMMITS = 100;

/** GitHub does not say how a pull request was merged, so this reads it from the history. */
export async function findChange(clone: Clone, pull: MergedPull): Promise<Change> {
  const { head, mergeCommit } = pull;
  const [from, to] = (await isAncestor(clone, head, mergeCommit))
    ? await rangeOfKeptCommits(clone, pull)
    : [await startOfRewrittenCommits(clone, pull), mergeCommit];
  const commits = await log(clone, "--no-merges", "--topo-order", `${from}..${to}`);
  return { from, to, commits: commits.reverse() };
}

async function isAncestor(clone: Clone, one: string, other: string): Promise<boolean> {
  const { exitCode } = await clone.run(["merge-base", "--is-ancestor", one, other], {
    accept: [1],
  });
  return exitCode === 0;
}

/** After a merge commit, which may be one of a batch, or a fast-forward to the head itself. */
async function rangeOfKeptCommits(clone: Clone, pull: MergedPull): Promise<[string, string]> {
  const { head, mergeCommit, baseCommit } = pull;
  const line = await clone.lines(
    "rev-list",
    "--first-parent",
    "--parents",
    `${head}..${mergeCommit}`,
  );
  for (const [merge = "", before = "", ...merged] of line.map((entry) => entry.split(" "))) {
    if (merged.join() === head) return [before, merge];
  }
  await clone.fetch([baseCommit]);
  const start = await clone.output("merge-base", baseCommit, head);
  if (start === head)
    throw new CannotPick("The history does not show which commits were this PR's");
  return [start, head];
}

/** A rebase keeps each commit's author, date and message. A squash is one commit. */
async function startOfRewrittenCommits(clone: Clone, pull: MergedPull): Promise<string> {
  const { head, mergeCommit, baseCommit } = pull;
  const identity = ({ author, message }: Commit): string => JSON.stringify([author, message]);
  const originals = (await log(clone, "--no-merges", `${mergeCommit}..${head}`)).map(identity);
  const most = `--max-count=${originals.length}`;
  let count = 0;
  for (const commit of await log(clone, "--first-parent", most, mergeCommit)) {
    // A stacked PR still holds the commits of the one below it, whose copies the base had before.
    const wasThere = count > 0 && commit.sha === baseCommit;
    if (wasThere || !originals.includes(identity(commit))) break;
    count++;
  }
  return clone.output("rev-parse", `${mergeCommit}~${Math.max(count, 1)}`);
}

async function log(clone: Clone, ...range: string[]): Promise<Commit[]> {
  const format = "--format=%H%n%P%n%an%n%ae%n%ad%n%B";
  const entries = (await clone.output("log", "-z", "--date=raw", format, ...range)).split("\0");
  return entries.filter(Boolean).map((entry) => {
    const [sha = "", parent = "", name = "", email = "", date = "", ...lines] = entry.split("\n");
    return { sha, parent, author: { name, email, date }, message: lines.join("\n").trim() };
  });
}

/**
 * The change as a whole decides what the target gets. Its commits are kept if picking them one by
 * one gives the same files, which it may not when merges of the base lie between them.
 */
export async function pick(
  clone: Clone,
  change: Change,
  target: string,
  subject: string,
): Promise<{ kind: "picked"; sha: string } | Result> {
  if (await isAncestor(clone, change.to, target)) return { kind: "already-applied" };
  const whole = await apply(clone, change.from, change.to, target);
  if (whole.kind === "conflict") return whole;
  if (whole.tree === (await treeOf(clone, target))) return { kind: "already-applied" };
  const replayed = await replay(clone, change.commits, target);
  if (replayed && (await treeOf(clone, replayed)) === whole.tree) {
    return { kind: "picked", sha: replayed };
  }
  const signOffs = change.commits.flatMap(
    ({ message }) => message.match(/^Signed-off-by:.*/gim) ?? [],
  );
  const message = `${subject}\n\n${[...new Set(signOffs)].join("\n")}`.trim();
  const squashed = { sha: change.to, author: change.commits[0]?.author, message };
  return { kind: "picked", sha: await copyCommit(clone, squashed, whole.tree, target) };
}

async function replay(
  clone: Clone,
  commits: readonly Commit[],
  target: string,
): Promise<string | undefined> {
  if (commits.length > MAX_REPLAYED_COMMITS || commits.some(({ parent }) => !parent))
    return undefined;
  let tip = target;
  for (const commit of commits) {
    const applied = await apply(clone, commit.parent, commit.sha, tip);
    if (applied.kind === "conflict") return undefined;
    if (applied.tree === (await treeOf(clone, tip))) continue;
    tip = await copyCommit(clone, commit, applied.tree, tip);
  }
  return tip;
}

/** A cherry-pick with no work tree: `onto`'s files, as a child of `from`, are merged with `to`. */
async function apply(clone: Clone, from: string, to: string, onto: string): Promise<Applied> {
  const standIn = await clone.output("commit-tree", "-m", "stand-in", "-p", from, `${onto}^{tree}`);
  const { exitCode, output } = await clone.run(
    ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", standIn, to],
    { accept: [1] },
  );
  const [tree, ...paths] = output.split("\0").filter(Boolean);
  if (!tree) throw new Error("git merge-tree gave no result");
  // Where a file meets a folder, git names the file after the side that it came from.
  const named = paths.map((path) => path.replace(/~[0-9a-f]{40,}$/, ""));
  return exitCode === 0
    ? { kind: "clean", tree }
    : { kind: "conflict", paths: [...new Set(named)] };
}

function treeOf(clone: Clone, commit: string): Promise<string> {
  return clone.output("rev-parse", `${commit}^{tree}`);
}

async function copyCommit(
  clone: Clone,
  { sha, author, message }: Pick<Commit, "sha" | "message"> & Partial<Commit>,
  tree: string,
  parent: string,
): Promise<string> {
  // As with `git cherry-pick -x`, the line joins a closing block of trailers.
  const gap = /\n\n(?:[\w-]+: .*\n)*[\w-]+: .*$/.test(message) ? "\n" : "\n\n";
  const { output } = await clone.run(["commit-tree", "-p", parent, tree], {
    input: `${message}${gap}(cherry picked from commit ${sha})\n`,
    env: author && {
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      GIT_AUTHOR_DATE: `@${author.date}`,
    },
  });
  return output;
}
