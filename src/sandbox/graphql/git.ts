import { type Commit, readCommit, type Signature, subject } from "../git/commits.ts";
import { entryType, findEntry, isBinary, readTree, type TreeEntry } from "../git/trees.ts";
import { accountOf, gitNodeId } from "../json/git.ts";
import { demand } from "../state/access.ts";
import { findCommit, pullsOf, resolveName, rulesFor } from "../state/queries.ts";
import type { BranchRule, Ref, Repo } from "../state/types.ts";
import { commitCheckFields } from "./checks.ts";
import {
  connection,
  type Fields,
  own,
  type Paging,
  type Query,
  rows,
  type Types,
} from "./resolver.ts";

interface GitNode {
  type: string;
  repo: Repo;
  oid: string;
}

type RepoRef = Ref & { repo: Repo };

const MAX_TEXT_BYTES = 512_000;
const TYPE_NAMES = { blob: "Blob", tree: "Tree", commit: "Commit", tag: "Tag" };

export function commitNode(repo: Repo, oid: string): GitNode {
  return { type: "Commit", repo, oid };
}

export function findRef(repo: Repo, name: string, { caller, view }: Query): RepoRef | undefined {
  demand(caller, repo, "contents:read");
  const ref = view.see(repo.refs.get(name));
  return ref && { ...ref, repo };
}

/** Takes an object id, a ref, or `REVISION:path`. What is absent is null, with no error. */
export async function findObject(
  repo: Repo,
  expression: string,
  { caller, view }: Query,
): Promise<GitNode | undefined> {
  demand(caller, repo, "contents:read");
  const [revision = "", path] = expression.split(/:(.*)/s);
  let oid: string | undefined = resolveName(repo, revision, view);
  if (path !== undefined) {
    const isTree = (await repo.git.read(oid))?.type === "tree";
    const tree = isTree ? oid : (await findCommit(repo, oid))?.tree;
    oid = tree && (await findEntry(repo.git, tree, path))?.oid;
  }
  const object = oid === undefined ? undefined : await repo.git.read(oid);
  return oid && object ? { type: TYPE_NAMES[object.type], repo, oid } : undefined;
}

const gitObject: Fields<GitNode> = {
  ...own("oid"),
  id: ({ type, repo, oid }) => gitNodeId(type.charAt(0), repo, oid),
  abbreviatedOid: ({ oid }) => oid.slice(0, 7),
  repository: ({ repo }) => repo,
};

function ofBlob(read: (data: Buffer) => unknown): Fields<GitNode>[string] {
  return async ({ repo, oid }) => read(await repo.git.load(oid, "blob"));
}

const blob: Fields<GitNode> = {
  ...gitObject,
  byteSize: ofBlob((data) => data.length),
  isBinary: ofBlob(isBinary),
  isTruncated: ofBlob((data) => !isBinary(data) && data.length > MAX_TEXT_BYTES),
  text: ofBlob((data) => (isBinary(data) ? null : data.toString("utf8", 0, MAX_TEXT_BYTES))),
};

const tree: Fields<GitNode> = {
  ...gitObject,
  entries: async ({ repo, oid }) =>
    (await readTree(repo.git, oid)).map((entry) => ({ ...entry, repo })),
};

const treeEntry: Fields<TreeEntry & { repo: Repo }> = {
  ...own("oid"),
  name: ({ path }) => path,
  mode: ({ mode }) => Number.parseInt(mode, 8),
  type: entryType,
  object: ({ repo, oid }, _, query) => findObject(repo, oid, query),
};

function ofCommit(
  read: (commit: Commit, repo: Repo, args: Paging) => unknown,
): Fields<GitNode>[string] {
  return async ({ repo, oid }, args: Paging) => read(await readCommit(repo.git, oid), repo, args);
}

function gitActor(repo: Repo, signature: Signature): object {
  return { ...signature, user: accountOf(repo, signature) };
}

const commit: Fields<GitNode> = {
  ...gitObject,
  ...commitCheckFields,
  url: ({ repo, oid }) => `${repo.htmlUrl}/commit/${oid}`,
  message: ofCommit(({ message }) => message),
  messageHeadline: ofCommit(subject),
  author: ofCommit(({ author }, repo) => gitActor(repo, author)),
  committer: ofCommit(({ committer }, repo) => gitActor(repo, committer)),
  authoredDate: ofCommit(({ author }) => author.date),
  committedDate: ofCommit(({ committer }) => committer.date),
  tree: ofCommit((read, repo) => ({ type: "Tree", repo, oid: read.tree })),
  parents: ofCommit(({ parents }, repo, args) =>
    connection(
      parents.map((parent) => commitNode(repo, parent)),
      args,
    ),
  ),
  associatedPullRequests({ repo, oid }, args: Paging, { view }) {
    const pulls = pullsOf(repo, view)
      .filter(({ state, merge }) => state === "open" || merge)
      .filter(
        ({ commits, merge }) => merge?.oid === oid || commits.some((listed) => listed.oid === oid),
      );
    return rows(pulls, args);
  },
};

function rulesOn({ repo, name }: RepoRef, kind: BranchRule["kind"]): BranchRule[] {
  return rulesFor(repo, name.replace("refs/heads/", "")).filter((rule) => rule.kind === kind);
}

function describeRuleset({
  requiredChecks,
  strict,
  requirePullRequest,
  requiredApprovals,
}: BranchRule): object[] {
  const checks = {
    type: "RequiredStatusChecksParameters",
    requiredStatusChecks: requiredChecks.map(({ context, integrationId = null }) => ({
      context,
      integrationId,
    })),
    strictRequiredStatusChecksPolicy: strict,
  };
  const reviews = {
    type: "PullRequestParameters",
    requiredApprovingReviewCount: requiredApprovals,
  };
  return [
    { type: "DELETION", parameters: null },
    { type: "NON_FAST_FORWARD", parameters: null },
    ...(requiredChecks.length > 0 ? [{ type: "REQUIRED_STATUS_CHECKS", parameters: checks }] : []),
    ...(requirePullRequest ? [{ type: "PULL_REQUEST", parameters: reviews }] : []),
  ];
}

const ref: Fields<RepoRef> = {
  id: ({ repo, name }) => gitNodeId("REF", repo, name),
  name: ({ name }) => name.split("/").slice(2).join("/"),
  prefix: ({ name }) => `${name.split("/", 2).join("/")}/`,
  repository: ({ repo }) => repo,
  target: ({ repo, oid }, _, query) => findObject(repo, oid, query),
  rules: (source, args: Paging) =>
    connection(rulesOn(source, "ruleset").flatMap(describeRuleset), args),
  refUpdateRule(source) {
    const [rule] = rulesOn(source, "classic");
    return (
      rule && {
        pattern: rule.branch,
        requiredStatusCheckContexts: rule.requiredChecks.map(({ context }) => context),
        requiredApprovingReviewCount: rule.requiredApprovals,
        allowsDeletions: false,
        allowsForcePushes: false,
      }
    );
  },
};

export const gitTypes: Types = {
  Blob: blob,
  Tree: tree,
  TreeEntry: treeEntry,
  Commit: commit,
  Tag: gitObject,
  Ref: ref,
};
