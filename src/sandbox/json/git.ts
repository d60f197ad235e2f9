import type { Commit, Signature } from "../git/commits.ts";
import type { FileChange } from "../git/diff.ts";
import type { Account, Ref, Repo } from "../state/types.ts";
import { type Json, userJson } from "./accounts.ts";

const EMAIL_DOMAIN = "@users.noreply.github.com";
const UNSIGNED = {
  verified: false,
  reason: "unsigned",
  signature: null,
  payload: null,
  verified_at: null,
};

export function signatureOf({ login, world }: Account): Signature {
  return { name: login, email: login + EMAIL_DOMAIN, date: world.clock.timestamp() };
}

export function accountOf(repo: Repo, { email }: Signature): Account | undefined {
  return email.endsWith(EMAIL_DOMAIN)
    ? repo.world.findAccount(email.slice(0, -EMAIL_DOMAIN.length))
    : undefined;
}

export function gitNodeId(prefix: string, repo: Repo, name: string): string {
  return `${prefix}_${Buffer.from(`${repo.id}:${name}`).toString("base64url")}`;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

function commitLink(repo: Repo, collection: string, sha: string): Json {
  return {
    sha,
    url: `${repo.apiUrl}/${collection}/${sha}`,
    html_url: `${repo.htmlUrl}/commit/${sha}`,
  };
}

function commitContent(repo: Repo, { author, committer, message, tree }: Commit): Json {
  return {
    author,
    committer,
    message,
    tree: { sha: tree, url: `${repo.apiUrl}/git/trees/${tree}` },
    verification: UNSIGNED,
  };
}

export function gitCommitJson(repo: Repo, commit: Commit): Json {
  return {
    ...commitLink(repo, "git/commits", commit.oid),
    ...commitContent(repo, commit),
    node_id: gitNodeId("C", repo, commit.oid),
    parents: commit.parents.map((parent) => commitLink(repo, "git/commits", parent)),
  };
}

export function commitJson(repo: Repo, commit: Commit): Json {
  const [author, committer] = [commit.author, commit.committer].map((signature) =>
    accountOf(repo, signature),
  );
  return {
    ...commitLink(repo, "commits", commit.oid),
    node_id: gitNodeId("C", repo, commit.oid),
    comments_url: `${repo.apiUrl}/commits/${commit.oid}/comments`,
    commit: {
      ...commitContent(repo, commit),
      url: `${repo.apiUrl}/git/commits/${commit.oid}`,
      comment_count: 0,
    },
    author: author ? userJson(author) : null,
    committer: committer ? userJson(committer) : null,
    parents: commit.parents.map((parent) => commitLink(repo, "commits", parent)),
  };
}

export function simpleCommitJson({ oid, tree, message, author, committer }: Commit): Json {
  return {
    id: oid,
    tree_id: tree,
    message,
    timestamp: committer.date,
    author: { name: author.name, email: author.email },
    committer: { name: committer.name, email: committer.email },
  };
}

export function fileJson(repo: Repo, head: string, file: FileChange): Json {
  const path = encodePath(file.path);
  return {
    sha: file.oid,
    filename: file.path,
    previous_filename: file.previousPath,
    status: file.status,
    additions: file.additions,
    deletions: file.deletions,
    changes: file.additions + file.deletions,
    patch: file.patch,
    blob_url: `${repo.htmlUrl}/blob/${head}/${path}`,
    raw_url: `${repo.htmlUrl}/raw/${head}/${path}`,
    contents_url: `${repo.apiUrl}/contents/${path}?ref=${head}`,
  };
}

export function refJson(repo: Repo, { name, oid }: Ref): Json {
  return {
    ref: name,
    node_id: gitNodeId("REF", repo, name),
    url: `${repo.apiUrl}/git/${encodePath(name)}`,
    object: { type: "commit", sha: oid, url: `${repo.apiUrl}/git/commits/${oid}` },
  };
}
