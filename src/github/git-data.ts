import { posix } from "node:path";
import { type GitHub, repoParameters } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { queryEach, type RepoName } from "./repository.ts";

export interface TreeEntry {
  path: string;
  mode: string;
  type: string;
  sha: string;
  /** A blob's, in bytes. */
  size?: number;
}

/** A file's text, or why it was not read. */
export type FileText = string | { unreadable: string };

export interface BlobAnswer {
  oid?: string;
  byteSize: number;
  isTruncated: boolean;
  text: string | null;
}

const MAX_DOWNLOAD_BYTES = 150_000_000;

export const BLOB = "{ ... on Blob { oid byteSize isTruncated text } }";

/** Every entry under a commit or tree. One that GitHub cuts short is read subtree by subtree. */
export async function readTree(github: GitHub, repo: RepoName, sha: string): Promise<TreeEntry[]> {
  const list = (options: { recursive?: 1 }): Promise<{ tree: TreeEntry[]; truncated: boolean }> =>
    github.rest("GET /repos/{owner}/{repo}/git/trees/{sha}", {
      ...repoParameters(repo),
      sha,
      ...options,
    });
  const whole = await list({ recursive: 1 });
  if (!whole.truncated) return whole.tree;
  const top = await list({});
  if (top.truncated) throw new GitHubError(`The folder ${sha} is too large to list`, 422);
  const below = top.tree.map(async (entry) => {
    if (entry.type !== "tree") return [entry];
    const children = await readTree(github, repo, entry.sha);
    return [entry, ...children.map((child) => ({ ...child, path: `${entry.path}/${child.path}` }))];
  });
  return (await Promise.all(below)).flat();
}

/** Each expression is a blob id or `COMMIT:PATH`. Undefined where there is no such file. */
export async function readFiles(
  github: GitHub,
  repo: RepoName,
  expressions: readonly string[],
  { maxBytes, perRequest }: { maxBytes: number; perRequest?: number },
): Promise<(FileText | undefined)[]> {
  const blobs = await queryEach<BlobAnswer | null>(
    github,
    repo,
    expressions,
    (expression) => `object(expression: ${expression}) ${BLOB}`,
    perRequest,
  );
  let downloaded = 0;
  return Promise.all(
    blobs.map(async (blob) => {
      if (!blob?.oid) return undefined;
      const isInline = !blob.isTruncated && blob.text !== null;
      if (isInline || blob.byteSize > maxBytes) return inlineText(blob, maxBytes);
      downloaded += blob.byteSize;
      if (downloaded <= MAX_DOWNLOAD_BYTES) return downloadBlob(github, repo, blob.oid);
      return { unreadable: `the large files together have over ${MAX_DOWNLOAD_BYTES} bytes` };
    }),
  );
}

export function inlineText(blob: BlobAnswer, maxBytes: number): FileText {
  if (blob.byteSize > maxBytes || blob.isTruncated) {
    return { unreadable: `it has ${blob.byteSize} bytes, and the limit is ${maxBytes}` };
  }
  return blob.text ?? { unreadable: "it is not UTF-8 text" };
}

async function downloadBlob(github: GitHub, repo: RepoName, sha: string): Promise<string> {
  // Read here, as Octokit turns a broken download into empty text.
  const body = await github.rest<ReadableStream>("GET /repos/{owner}/{repo}/git/blobs/{sha}", {
    ...repoParameters(repo),
    sha,
    headers: { accept: "application/vnd.github.raw+json" },
    request: { parseSuccessResponseBody: false },
  });
  return new Response(body).text();
}

/** The mode of each path in each commit, null where it is absent. No diff endpoint tells modes. */
export async function readModes(
  github: GitHub,
  repo: RepoName,
  commits: readonly string[],
  paths: readonly string[],
): Promise<(number | null)[][]> {
  const folderOf = (commit: string, path: string): string =>
    `${commit}:${posix.dirname(path).replace(/^\.$/, "")}`;
  const folders = [...new Set(commits.flatMap((sha) => paths.map((path) => folderOf(sha, path))))];
  const trees = await queryEach<{ entries?: { name: string; mode: number }[] } | null>(
    github,
    repo,
    folders,
    (folder) => `object(expression: ${folder}) { ... on Tree { entries { name mode } } }`,
  );
  const entriesIn = new Map(folders.map((folder, index) => [folder, trees[index]?.entries ?? []]));
  return commits.map((sha) =>
    paths.map((path) => {
      const name = posix.basename(path);
      return entriesIn.get(folderOf(sha, path))?.find((entry) => entry.name === name)?.mode ?? null;
    }),
  );
}
