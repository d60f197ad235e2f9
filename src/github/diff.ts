import { type BarePull, type ChangedFile, type Diff, MAX_PATH } from "../model/thread.ts";
import { digest } from "../text/digest.ts";
import { type GitHub, repoParameters } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { queryRepository, type RepoName } from "./repository.ts";

interface DiffEntry {
  filename: string;
  previous_filename?: string;
  status: string;
  sha: string | null;
  additions: number;
  deletions: number;
  patch?: string;
}

interface Comparison {
  base_commit: { sha: string };
  merge_base_commit: { sha: string };
  files?: DiffEntry[];
}

/** A comparison stops at this many files, and does not say that it did. */
const MAX_COMPARED_FILES = 300;
const MAX_PULL_FILES = 3000;

/** `base` is a branch or a commit. */
export async function compare(
  github: GitHub,
  repo: RepoName,
  base: string,
  head: string,
): Promise<Diff> {
  const answer = await github.rest<Comparison>(
    "GET /repos/{owner}/{repo}/compare/{base}...{head}",
    { ...repoParameters(repo), base, head, per_page: 1 },
  );
  const entries = answer.files ?? [];
  return {
    head,
    baseTip: answer.base_commit.sha,
    mergeBase: answer.merge_base_commit.sha,
    ...describe(entries, entries.length < MAX_COMPARED_FILES),
  };
}

/** Completes a comparison that was cut short, as far as GitHub lists a pull request's files. */
export async function completeDiff(
  github: GitHub,
  repo: RepoName,
  pull: BarePull,
  cut: Diff,
): Promise<Diff> {
  if (pull.size.files > MAX_PULL_FILES) return cut;
  // One page past the count that GitHub gave proves that nothing follows.
  const pageCount = Math.min(Math.floor(pull.size.files / 100) + 1, MAX_PULL_FILES / 100);
  const pages = Array.from({ length: pageCount }, (_, index) =>
    github.rest<DiffEntry[]>("GET /repos/{owner}/{repo}/pulls/{number}/files", {
      ...repoParameters(repo),
      number: pull.number,
      per_page: 100,
      page: index + 1,
    }),
  );
  const entries = (await Promise.all(pages)).flat();
  // This list is not tied to a commit, so a push between its pages would go unseen.
  const { pullRequest: now } = await queryRepository<{
    pullRequest: { headRefOid: string; baseRefName: string };
  }>(github, repo, {
    fields: "pullRequest(number: $number) { headRefOid baseRefName }",
    declarations: ", $number: Int!",
    variables: { number: pull.number },
  });
  const blobs = new Map(entries.map((entry) => [entry.filename, entry.sha ?? undefined]));
  const isWhole = blobs.size === pull.size.files && blobs.size < MAX_PULL_FILES;
  const disagrees = isWhole && cut.files.some(({ path, blob }) => blobs.get(path) !== blob);
  if (now.headRefOid !== pull.head.sha || now.baseRefName !== pull.base.ref || disagrees) {
    throw new GitHubError("The pull request changed while its files were listed", 0);
  }
  return { ...cut, ...describe(entries, isWhole) };
}

/** Each folder of each path is looked at for OWNERS, and anyone can choose the paths. */
function isOverlong(path = ""): boolean {
  return path.length > MAX_PATH.characters || path.split("/").length - 1 > MAX_PATH.folders;
}

function describe(
  all: readonly DiffEntry[],
  isListedWhole: boolean,
): Omit<Diff, "head" | "baseTip" | "mergeBase"> {
  const entries = all.filter(
    (one) => !isOverlong(one.filename) && !isOverlong(one.previous_filename),
  );
  const hasOverlongPath = entries.length < all.length;
  const sorted = entries.toSorted((one, other) => (one.filename < other.filename ? -1 : 1));
  return {
    isWhole: isListedWhole && !hasOverlongPath,
    ...(hasOverlongPath && { hasOverlongPath }),
    files: sorted.map(toChangedFile),
    hunksDigest: digest(
      sorted.map((entry) => [entry.filename, entry.previous_filename, entry.status, hunks(entry)]),
    ),
  };
}

function toChangedFile(entry: DiffEntry): ChangedFile {
  const { filename, previous_filename, status, sha, additions, deletions } = entry;
  return {
    path: filename,
    ...(status === "renamed" && { previousPath: previous_filename }),
    status: status === "removed" ? status : /^(added|copied)$/.test(status) ? "added" : "modified",
    blob: sha ?? undefined,
    additions,
    deletions,
  };
}

/** The patch without line numbers, or the blob id where the patch does not tell every byte. */
function hunks({ patch, sha, additions, deletions }: DiffEntry): string | null {
  if (patch === undefined || patch.includes("\uFFFD")) return sha;
  const lines = patch.split("\n");
  if (lines.filter((line) => /^[+-]/.test(line)).length !== additions + deletions) return sha;
  return lines.map((line) => (line.startsWith("@@") ? "@@" : line)).join("\n");
}
