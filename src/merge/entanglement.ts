import { GitHubError } from "../github/errors.ts";
import { commitsAhead } from "../github/merges.ts";
import { DAY } from "../model/time.ts";
import { put, table } from "../storage/store.ts";
import type { QueueRun } from "./run.ts";
import { branchKey, type Member } from "./tables.ts";

/** By branch key and head: the commits that the head brings to the branch. */
const proposedCommits = table<string[]>("proposed-commits");

/**
 * The heads under test that share a commit with `landed`, if that was squashed or rebased. Git no
 * longer knows that commit to be on the branch, so they would merge otherwise than they were tested.
 */
export async function entangledHeads(
  run: QueueRun,
  landed: Member & { landing: { onto: string } },
): Promise<string[]> {
  const others = run.row.items
    .flatMap(({ test, members }) => (test && !members.includes(landed) ? members : []))
    .filter((member) => branchKey(member) === branchKey(landed));
  if (landed.method === "merge" || others.length === 0) return [];
  const [own, ...theirs] = await Promise.all(
    [landed, ...others].map((member) => commitsOf(run, member, landed.landing.onto)),
  );
  return others
    .filter((_, index) => !own || (theirs[index]?.some((sha) => own.includes(sha)) ?? true))
    .map(({ pull }) => pull.sha);
}

/** Undefined if GitHub does not list them all. */
async function commitsOf(
  run: QueueRun,
  member: Member,
  base: string,
): Promise<string[] | undefined> {
  const { store } = run.runtime;
  const id = `${branchKey(member)} ${member.pull.sha}`;
  const known = await store.get(proposedCommits, id);
  if (known) return known;
  try {
    const ahead = await commitsAhead(run.github(member), member.repo, base, member.pull.sha);
    if (ahead.commits.length < ahead.ahead_by) return undefined;
    const commits = ahead.commits.map(({ sha }) => sha);
    await store.write([put(proposedCommits, id, commits, DAY)]);
    return commits;
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    return undefined;
  }
}
