import { posix } from "node:path";
import { mergeIntoBranch } from "../behaviour/merges.ts";
import { z } from "zod";
import { type Commit, compareCommits } from "../git/commits.ts";
import { diff } from "../git/diff.ts";
import {
  DIRECTORY,
  entryType,
  findEntry,
  readTree,
  SYMLINK,
  type TreeEntry,
  writeTree,
} from "../git/trees.ts";
import type { Json } from "../json/accounts.ts";
import { commitJson, encodePath, fileJson } from "../json/git.ts";
import { ApiError, found } from "../state/errors.ts";
import { findCommit, requireCommit } from "../state/queries.ts";
import { base64Lines, rawReply } from "./git.ts";
import { createdReply, noContent, page, type RepoCall, repoRoute } from "./route.ts";

const MAX_COMPARED_FILES = 300;
const MAX_COMPARED_COMMITS = 250;
const MAX_INLINE_BYTES = 1 << 20;
const MAX_DIRECTORY_ENTRIES = 1000;

function relation(ahead: number, behind: number): string {
  if (ahead > 0) return behind > 0 ? "diverged" : "ahead";
  return behind > 0 ? "behind" : "identical";
}

async function compare(call: RepoCall): Promise<Json> {
  const { repo, view, query } = call;
  const range = call.param("basehead");
  const [baseName = "", headName = ""] = range.split("...");
  const [base, head] = [
    found(await findCommit(repo, baseName, view)),
    found(await findCommit(repo, headName, view)),
  ];
  const { mergeBase, ahead, behind } = await compareCommits(repo.git, base.oid, head.oid);
  if (!mergeBase)
    throw new ApiError(404, `No common ancestor between ${baseName} and ${headName}.`);
  const commits =
    (query("page") ?? query("per_page")) ? page(call, ahead) : ahead.slice(-MAX_COMPARED_COMMITS);
  // Nothing in the answer says that the files were cut short.
  const files =
    Number(query("page") ?? 1) > 1 ? undefined : await diff(repo.git, mergeBase.oid, head.oid);
  const htmlUrl = `${repo.htmlUrl}/compare/${encodePath(range)}`;
  return {
    url: `${repo.apiUrl}/compare/${encodePath(range)}`,
    html_url: htmlUrl,
    permalink_url: htmlUrl,
    diff_url: `${htmlUrl}.diff`,
    patch_url: `${htmlUrl}.patch`,
    base_commit: commitJson(repo, base),
    merge_base_commit: commitJson(repo, mergeBase),
    status: relation(ahead.length, behind),
    ahead_by: ahead.length,
    behind_by: behind,
    total_commits: ahead.length,
    commits: commits.map((commit) => commitJson(repo, commit)),
    files: files?.slice(0, MAX_COMPARED_FILES).map((file) => fileJson(repo, head.oid, file)),
  };
}

async function entryJson(
  { repo }: RepoCall,
  commit: Commit,
  path: string,
  entry: TreeEntry,
): Promise<Json> {
  const kind = entryType(entry);
  const self = `${repo.apiUrl}/contents/${encodePath(path)}?ref=${commit.oid}`;
  const git = `${repo.apiUrl}/git/${kind}s/${entry.oid}`;
  const html = `${repo.htmlUrl}/${kind}/${commit.oid}/${encodePath(path)}`;
  return {
    type: { [DIRECTORY]: "dir", [SYMLINK]: "symlink" }[entry.mode] ?? "file",
    name: entry.path,
    path,
    sha: entry.oid,
    size: kind === "blob" ? (await repo.git.load(entry.oid, "blob")).length : 0,
    url: self,
    git_url: git,
    html_url: html,
    download_url: null,
    _links: { self, git, html },
  };
}

async function contents(call: RepoCall): Promise<object> {
  const { git } = call.repo;
  const path = call.param("path");
  const ref = call.query("ref") ?? "HEAD";
  const commit = found(
    await findCommit(call.repo, ref, call.view),
    `No commit found for the ref ${ref}`,
  );
  let entry = found(await findEntry(git, commit.tree, path));
  if (entry.mode === DIRECTORY) {
    const children = (await readTree(git, entry.oid)).slice(0, MAX_DIRECTORY_ENTRIES);
    return Promise.all(
      children.map((child) => entryJson(call, commit, posix.join(path, child.path), child)),
    );
  }
  if (entryType(entry) === "commit")
    return { ...(await entryJson(call, commit, path, entry)), type: "submodule" };
  if (entry.mode === SYMLINK) {
    const target = (await git.load(entry.oid, "blob")).toString();
    const linked = await findEntry(git, commit.tree, posix.join(posix.dirname(path), target));
    if (!linked?.mode.startsWith("100"))
      return { ...(await entryJson(call, commit, path, entry)), target };
    entry = { ...linked, path: entry.path };
  }
  const data = await git.load(entry.oid, "blob");
  const inline =
    data.length > MAX_INLINE_BYTES ? { content: "", encoding: "none" } : base64Lines(data);
  return rawReply(call, data) ?? { ...(await entryJson(call, commit, path, entry)), ...inline };
}

export const contentRoutes = [
  repoRoute("GET /commits/{ref}", "contents:read", async (call) => {
    const { repo } = call;
    const commit = await requireCommit(repo, call.param("ref"), call.view);
    const files = await diff(repo.git, commit.parents[0] ?? writeTree(repo.git, []), commit.oid);
    return {
      ...commitJson(repo, commit),
      files: files.slice(0, MAX_COMPARED_FILES).map((file) => fileJson(repo, commit.oid, file)),
    };
  }),
  repoRoute("GET /compare/{basehead+}", "contents:read", compare),
  repoRoute("GET /contents/{path+}", "contents:read", contents),
  repoRoute("POST /merges", "contents:read", async ({ caller, repo, body }) => {
    const { base, head, commit_message } = await body(
      z.object({ base: z.string(), head: z.string(), commit_message: z.string().optional() }),
    );
    const commit = await mergeIntoBranch(caller, repo, base, head, commit_message);
    return commit ? createdReply(commitJson(repo, commit)) : noContent();
  }),
];
