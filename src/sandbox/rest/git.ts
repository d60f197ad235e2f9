import { z } from "zod";
import { describePush, pushRef } from "../behaviour/pushes.ts";
import { readCommit, writeCommit } from "../git/commits.ts";
import type { ObjectType } from "../git/store.ts";
import {
  editTree,
  entryType,
  findEntry,
  readTree,
  type TreeEdit,
  walkTree,
  writeTree,
} from "../git/trees.ts";
import type { Json } from "../json/accounts.ts";
import { gitCommitJson, gitNodeId, refJson, signatureOf } from "../json/git.ts";
import { ApiError, found } from "../state/errors.ts";
import { present } from "../state/history.ts";
import { findCommit } from "../state/queries.ts";
import type { Repo } from "../state/types.ts";
import { type Call, createdReply, noContent, type RepoCall, repoRoute } from "./route.ts";

const MAX_TREE_ENTRIES = 100_000;
const MAX_TREE_BYTES = 7_000_000;
/** What an entry takes in a git tree besides its path. GitHub does not say how it counts. */
const ENTRY_BYTES = 28;

const treeRequest = z.object({
  base_tree: z.string().optional(),
  tree: z.array(
    z.object({
      path: z
        .string()
        .refine(
          (path) => !/(^|\/)(\.{0,2}|\.git)(\/|$)|\0/.test(path),
          "contains a malformed path component",
        ),
      mode: z.enum(["100644", "100755", "040000", "160000", "120000"]),
      sha: z
        .string()
        .regex(/^[0-9a-f]{40}$/)
        .nullish(),
      content: z.string().optional(),
    }),
  ),
});
const signature = z
  .object({
    name: z.string(),
    email: z.string(),
    date: z.iso.datetime({ offset: true }).optional(),
  })
  .optional();
const commitRequest = z.object({
  message: z.string(),
  tree: z.string(),
  parents: z.array(z.string()).default([]),
  author: signature,
  committer: signature,
});

export function rawReply({ context }: Call, data: Buffer): Response | undefined {
  if (!context.req.header("accept")?.includes(".raw")) return undefined;
  return new Response(data, {
    headers: { "content-type": "application/vnd.github.raw; charset=utf-8" },
  });
}

export function base64Lines(data: Buffer): Json {
  return { encoding: "base64", content: data.toString("base64").replace(/.{1,60}/g, "$&\n") };
}

async function requireObject({ git }: Repo, oid: string, type: ObjectType): Promise<void> {
  if ((await git.read(oid))?.type !== type)
    throw new ApiError(422, `${oid} is not a valid ${type}`);
}

/** Takes a tree's id, or a commit by any name, with or without `:path`. */
async function resolveTree({ repo, view }: RepoCall, name: string): Promise<string | undefined> {
  const [revision = "", path = ""] = name.split(/:(.*)/);
  const root = (await findCommit(repo, revision, view))?.tree ?? revision;
  if ((await repo.git.read(root))?.type !== "tree") return undefined;
  const entry = await findEntry(repo.git, root, path);
  return entry && entryType(entry) === "tree" ? entry.oid : undefined;
}

async function treeJson({ git, apiUrl }: Repo, oid: string, recursive: boolean): Promise<Json> {
  const entries = await (recursive ? walkTree(git, oid) : readTree(git, oid));
  let bytes = 0;
  const listed = entries
    .slice(0, MAX_TREE_ENTRIES)
    .filter(({ path }) => (bytes += path.length + ENTRY_BYTES) <= MAX_TREE_BYTES);
  const blobs = new Set(
    listed.filter((entry) => entryType(entry) === "blob").map((entry) => entry.oid),
  );
  const sizes = new Map(
    await Promise.all(
      [...blobs].map(async (blob) => [blob, (await git.load(blob, "blob")).length] as const),
    ),
  );
  const tree = listed.map((entry) => {
    const type = entryType(entry);
    const url = type === "commit" ? undefined : `${apiUrl}/git/${type}s/${entry.oid}`;
    return {
      path: entry.path,
      mode: entry.mode,
      type,
      sha: entry.oid,
      size: sizes.get(entry.oid),
      url,
    };
  });
  return {
    sha: oid,
    url: `${apiUrl}/git/trees/${oid}`,
    tree,
    truncated: listed.length < entries.length,
  };
}

async function createTree(call: RepoCall): Promise<Response> {
  const { repo } = call;
  const request = await call.body(treeRequest);
  const base = request.base_tree && (await resolveTree(call, request.base_tree));
  if (request.base_tree && !base) throw new ApiError(422, "base_tree is not a valid tree oid");
  const edits: TreeEdit[] = [];
  for (const { path, mode, sha, content } of request.tree) {
    if ((sha === undefined) === (content === undefined))
      throw new ApiError(422, "Must supply either tree.sha or tree.content");
    if (sha && entryType({ mode }) !== "commit")
      await requireObject(repo, sha, entryType({ mode }));
    edits.push({
      path,
      mode,
      oid: content === undefined ? (sha ?? null) : repo.git.write("blob", Buffer.from(content)),
    });
  }
  return createdReply(
    await treeJson(repo, (await editTree(repo.git, base, edits)) ?? writeTree(repo.git, []), false),
  );
}

async function createCommit({ repo, caller, body }: RepoCall): Promise<Response> {
  const request = await body(commitRequest);
  await requireObject(repo, request.tree, "tree");
  for (const parent of request.parents) await requireObject(repo, parent, "commit");
  const author = { ...signatureOf(caller.account), ...request.author };
  const oid = writeCommit(repo.git, {
    ...request,
    author,
    committer: { ...author, ...request.committer },
  });
  return createdReply(gitCommitJson(repo, await readCommit(repo.git, oid)));
}

function moveRef(
  { caller, repo }: RepoCall,
  name: string,
  oid: string | undefined,
  how: "create" | "advance" | "force",
): Promise<void> {
  return repo.git.exclusive(async () => {
    const exists = present.see(repo.refs.get(name)) !== undefined;
    if (exists === (how === "create"))
      throw new ApiError(422, exists ? "Reference already exists" : "Reference does not exist");
    if (oid !== undefined && !(await repo.git.read(oid)))
      throw new ApiError(422, "Object does not exist");
    const push = await describePush(repo, name, oid);
    if (push.forced && how === "advance") throw new ApiError(422, "Update is not a fast forward");
    await pushRef(caller, push);
  });
}

export const gitRoutes = [
  repoRoute("GET /git/blobs/{file_sha}", "contents:read", async (call) => {
    const { repo } = call;
    const sha = call.param("file_sha");
    const object = await repo.git.read(sha);
    const { data } = found(object?.type === "blob" ? object : undefined);
    const url = `${repo.apiUrl}/git/blobs/${sha}`;
    return (
      rawReply(call, data) ?? {
        sha,
        node_id: gitNodeId("B", repo, sha),
        url,
        size: data.length,
        ...base64Lines(data),
      }
    );
  }),
  repoRoute("POST /git/blobs", "contents:write", async ({ repo, body }) => {
    const { content, encoding } = await body(
      z.object({ content: z.string(), encoding: z.enum(["utf-8", "base64"]).optional() }),
    );
    const sha = repo.git.write("blob", Buffer.from(content, encoding));
    return createdReply({ sha, url: `${repo.apiUrl}/git/blobs/${sha}` });
  }),
  repoRoute("GET /git/trees/{tree_sha+}", "contents:read", async (call) =>
    treeJson(
      call.repo,
      found(await resolveTree(call, call.param("tree_sha"))),
      call.query("recursive") !== undefined,
    ),
  ),
  repoRoute("POST /git/trees", "contents:write", createTree),
  repoRoute("GET /git/commits/{commit_sha}", "contents:read", async ({ repo, param }) => {
    const commit = await findCommit(repo, param("commit_sha"));
    return gitCommitJson(repo, found(commit?.oid === param("commit_sha") ? commit : undefined));
  }),
  repoRoute("POST /git/commits", "contents:write", createCommit),
  repoRoute("GET /git/ref/{ref+}", "contents:read", ({ repo, view, param }) =>
    refJson(repo, found(view.see(repo.refs.get(`refs/${param("ref")}`)))),
  ),
  repoRoute("POST /git/refs", "contents:write", async (call) => {
    const { ref: name, sha: oid } = await call.body(z.object({ ref: z.string(), sha: z.string() }));
    await moveRef(call, name, oid, "create");
    return createdReply(refJson(call.repo, { name, oid }));
  }),
  repoRoute("PATCH /git/refs/{ref+}", "contents:write", async (call) => {
    const { sha: oid, force } = await call.body(
      z.object({ sha: z.string(), force: z.boolean().optional() }),
    );
    const name = `refs/${call.param("ref")}`;
    await moveRef(call, name, oid, force ? "force" : "advance");
    return refJson(call.repo, { name, oid });
  }),
  repoRoute("DELETE /git/refs/{ref+}", "contents:write", async (call) => {
    await moveRef(call, `refs/${call.param("ref")}`, undefined, "force");
    return noContent();
  }),
];
